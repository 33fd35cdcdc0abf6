"""How labels guide the subspace."""

from typing import cast

import numpy as np

from awtsl_core.experiments.result import Result
from awtsl_core.lessons import voices
from awtsl_core.lessons.lesson import Lesson, View, marked
from awtsl_core.lessons.sweep import HEIGHT, enlarge_points, score_strip, strip, sweep_figure
from awtsl_core.methods.guided import GuidedAWTSL
from awtsl_core.report.insight.awtsl import flow
from awtsl_core.report.insight.layouts import adapted_layout
from awtsl_core.report.plots.palette import curve_colors, label_colors
from awtsl_core.report.plots.scatter import Panel, scatter_figure

_LAMBDAS = (0, 0.03, 0.1, 0.3, 1, 3, 10)
_STOPS = [f"{lam:g}" for lam in _LAMBDAS]


def _study() -> list[Result]:
    results = [voices.run_on_voices("awtsl-guided", "faint noise", params={"lambda": lam}) for lam in _LAMBDAS]
    for result in results:
        adapted_layout(result)
    return results


def _draw(results: list[Result], now: int) -> View:
    task, colors = results[now].task, curve_colors(GuidedAWTSL)
    right = [100 * flow(result, cast("GuidedAWTSL", result.method)).right_share for result in results]
    scores, normalised = list(map(voices.uar, results)), results[now].unadapted
    assert normalised
    cloud = Panel(
        "A map of the subspace: like clips lie together (t-SNE)", adapted_layout(results[now]), task.both("labels")
    )
    is_target = np.arange(len(cloud.points)) >= len(task.source)
    picture = scatter_figure(
        [cloud], is_target, label_colors(task.classes), corpora=("studio", "faint noise"), height=HEIGHT
    )
    strips = [strip("% of Z that joins clips of one emotion", right, colors["labels"], (0, 104)), score_strip(scores)]
    labels = marked(r"\lambda\cdot\text{misfit to the labels}", colors["labels"], "sort by emotion")
    return View(
        rf"\min_{{P,Z,W}}\ {labels}+\beta\cdot\text{{distance in }}Z+\gamma\cdot\text{{features in }}P"
        r"+\tfrac1\alpha\cdot\text{uneven }W",
        enlarge_points(picture, 9),
        sweep_figure(strips, _STOPS, now, "λ"),
        f"**{right[now]:.0f}%** of Z joins clips of one emotion, and the score is **{scores[now]:.0f}**. "
        f"Normalised, with no method, it is {100 * normalised.uar:.0f}.",
    )


GUIDED = Lesson(
    name="guided",
    title="How labels guide the subspace",
    story="Guided AWTSL is this project's extension. It adds the source's labels (λ) to the paper's ideas: few "
    "features (γ), each target clip rebuilt from near source clips (β, in Z), and less trust in odd clips (α, in W). "
    "A target clip takes the emotion of the clips that rebuild it. No target label is read.",
    control="λ",
    stops=_STOPS,
    start=0,
    notice="As λ rises, the subspace sorts both corpora by emotion, so Z finds clips of the right one and "
    "carries their labels across.",
    data=voices.ABOUT,
    study=_study,
    draw=_draw,
)
