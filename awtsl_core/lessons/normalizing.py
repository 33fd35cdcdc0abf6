"""What normalisation alone does."""

import numpy as np

from awtsl_core.experiments.result import Result
from awtsl_core.lessons import voices
from awtsl_core.lessons.lesson import Lesson, View, marked
from awtsl_core.lessons.sweep import HEIGHT, enlarge_points, score_strip, strip, sweep_figure
from awtsl_core.methods.linalg import fix_signs
from awtsl_core.report.plots.palette import ORANGE, label_colors
from awtsl_core.report.plots.scatter import Panel, scatter_figure

#: Normalisation → its stop, and whose statistics it takes.
_KINDS = {
    "source": ("source", "the source's"),
    "pooled": ("both", "both corpora's"),
    "corpus": ("own corpus", "its own corpus's"),
    "speaker": ("own speaker", "its own speaker's"),
}
_STOPS = [stop for stop, _ in _KINDS.values()]


def _study() -> list[Result]:
    return [voices.run_on_voices("none", normalize=kind) for kind in _KINDS]


def _draw(results: list[Result], now: int) -> View:
    task, split, (stop, whose) = results[now].task, results[now].split, list(_KINDS.values())[now]
    gaps = [float(np.linalg.norm(one.split.Xs.mean(axis=0) - one.split.Xt.mean(axis=0))) for one in results]
    scores = [voices.uar(one) for one in results]
    X = np.concatenate([split.Xs, split.Xt])
    points = fix_signs(np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[0][:, :2])
    labels = np.concatenate([task.source.labels, task.target.labels])
    cloud = Panel("The two main directions of the features", points, labels)
    is_target, colors = np.arange(len(X)) >= len(split.Xs), label_colors(task.classes)
    picture = scatter_figure([cloud], is_target, colors, corpora=("studio", "telephone"), height=HEIGHT)
    mean = marked(rf"\mu_\text{{{stop}}}", ORANGE, f"{whose} mean")
    strips = [strip("Distance between the corpora's means", gaps, ORANGE), score_strip(scores)]
    return View(
        rf"z=\bigl(x-{mean}\bigr)\,/\,\sigma_\text{{{stop}}}",
        enlarge_points(picture, 8),
        sweep_figure(strips, _STOPS, now, ""),
        f"With {whose} mean and spread taken from each clip, the corpora lie {gaps[now]:.2f} apart and the score is "
        f"**{scores[now]:.0f}**.",
    )


NORMALIZING = Lesson(
    name="normalisation",
    title="What normalisation alone does",
    story="Every feature is standardised before a classifier sees it, but with whose mean and spread? The target is "
    "the noisy telephone. No adaptation method runs here, and no target label is read.",
    control="Mean and spread of",
    stops=_STOPS,
    start=0,
    notice="Giving each corpus its own mean closes the gap and wins back much of the score. Any method must be "
    "judged against that.",
    data=voices.ABOUT,
    study=_study,
    draw=_draw,
)
