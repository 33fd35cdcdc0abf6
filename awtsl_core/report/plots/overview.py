"""The figures of a result's first screen, before adaptation and after each method."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from awtsl_core.experiments.references import NORMALISED, SOURCE_ONLY, task_score
from awtsl_core.experiments.result import SYNTHETIC, Result
from awtsl_core.experiments.selection import SELECTIONS
from awtsl_core.experiments.task import Task
from awtsl_core.plaintext import for_plotly
from awtsl_core.report.insight.layouts import adapted_layout, recorded_layout, shown_rows, unadapted_layout
from awtsl_core.report.ladder import is_reference, title_of
from awtsl_core.report.plots.bars import bars_figure
from awtsl_core.report.plots.canvas import Spec
from awtsl_core.report.plots.confusion import confusion_figure
from awtsl_core.report.plots.palette import ACCENT, BLUE, CORPORA, GREEN, GREY, RED, label_colors
from awtsl_core.report.plots.scatter import Panel, scatter_figure
from awtsl_core.runtime.jobs import Progress, no_progress

COLOURINGS = ("emotion", "corpus", "speaker", "right and wrong")


def titles(results: Sequence[Result], before: str = SOURCE_ONLY) -> list[str]:
    """The first panel's, which is the rung `before`, then each result's; no two alike."""
    names = [before, *map(title_of, results)]
    return [f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name for at, name in enumerate(names)]


def panel_predictions(results: Sequence[Result], before: str = SOURCE_ONLY) -> list[np.ndarray]:
    """In the order of `titles`."""
    first = results[0].source_only_predicted if before == SOURCE_ONLY else results[0].unadapted_predicted
    return [first, *(result.predicted for result in results)]


def with_caveats(figure: go.Figure, results: Sequence[Result]) -> go.Figure:
    """Note in the figure what a download of it has to print with it."""
    grave = [text for text in (SELECTIONS["target-labels"], SYNTHETIC) if any(text in one.caveats for one in results)]
    figure.layout.meta = {"caveats": grave}
    return figure


def outcome_figure(
    results: Sequence[Result], before: str = SOURCE_ONLY, *, recall: bool = False, height: int = 250
) -> go.Figure:
    """Confusion matrices; or, for a target with no labels, how many clips were given each emotion."""
    task, classes = results[0].task, results[0].task.classes
    panels = dict(zip(titles(results, before), panel_predictions(results, before), strict=True))
    if task.labelled:
        matrices = {title: task_score(task, predicted).confusion for title, predicted in panels.items()}
        return with_caveats(confusion_figure(matrices, classes, recall=recall, height=height), results)
    series = {
        title: ([int((predicted == label).sum()) for label in classes], color)
        for (title, predicted), color in zip(panels.items(), (GREY, ACCENT, GREEN), strict=False)
    }
    return with_caveats(bars_figure(classes, series, "target clips given each emotion", height), results)


def layout_figure(
    results: Sequence[Result],
    before: str = SOURCE_ONLY,
    colour_by: str = "emotion",
    lit: Sequence[int] | None = None,
    progress: Progress = no_progress,
    height: int = 300,
) -> go.Figure:
    """t-SNE panels. A point's `customdata`, like each of `lit`, is its row in `task.both`."""
    task, rows = results[0].task, shown_rows(results[0].task)
    first = (recorded_layout if before == SOURCE_ONLY else unadapted_layout)(results[0], progress)
    layouts = [first, *(adapted_layout(result, progress) for result in results)]
    headings = [
        "As recorded" if before == SOURCE_ONLY else before,
        *(f"After {one}" for one in titles(results, before)[1:]),
    ]
    headings[1:] = [NORMALISED if is_reference(one) else text for one, text in zip(results, headings[1:], strict=True)]
    panels = [
        Panel(title, points, groups(task, predicted, colour_by)[rows])
        for title, points, predicted in zip(headings, layouts, panel_predictions(results, before), strict=True)
    ]
    colors = {
        "emotion": label_colors(task.source_labels),
        "corpus": CORPORA,
        "speaker": label_colors(sorted(set(panels[0].groups))),
        "right and wrong": {"right": BLUE, "wrong": RED, "not scored": GREY},
    }[colour_by]
    files, labels = task.both("files"), task.both("labels")
    hover = np.array([f"{for_plotly(files[row])}<br>{for_plotly(labels[row] or 'no label')}" for row in rows])
    mask = None if lit is None else np.isin(rows, lit)
    is_target = rows >= len(task.source)
    figure = scatter_figure(panels, is_target, colors, lit=mask, height=height, hovertext=hover, customdata=rows)
    figure.layout.annotations += tuple(_corpus_names(task, first, is_target))
    return with_caveats(figure, results)


def _corpus_names(task: Task, points: np.ndarray, is_target: np.ndarray) -> list[Spec]:
    """Each corpus's name on its cloud in the first panel, if the two lie apart."""
    centres = [np.median(points[side], axis=0) for side in (~is_target, is_target)]
    nearer_target = np.linalg.norm(points - centres[1], axis=1) < np.linalg.norm(points - centres[0], axis=1)
    if min(nearer_target[is_target].mean(), 1 - nearer_target[~is_target].mean()) < 0.8:
        return []
    look = {"showarrow": False, "bgcolor": "rgba(255,255,255,0.85)", "font": {"size": 12, "color": "#18212E"}}
    return [
        {"text": for_plotly(corpus.name[:24]), "x": float(x), "y": float(y), "xref": "x", "yref": "y", **look}
        for corpus, (x, y) in zip((task.source, task.target), centres, strict=True)
    ]


def groups(task: Task, predicted: np.ndarray, colour_by: str = "emotion") -> np.ndarray:
    """Each clip's group, in the order of `task.both`. A clip with no label goes with its predicted emotion."""
    ns, truth = len(task.source), task.target.labels
    sides = np.repeat(list(CORPORA), [ns, len(truth)])
    if colour_by == "corpus":
        return sides
    if colour_by == "speaker":
        return np.array([f"{side} {name}".strip() for side, name in zip(sides, task.both("speakers"), strict=True)])
    if colour_by == "right and wrong":
        verdicts = np.where(truth == "", "not scored", np.where(truth == predicted, "right", "wrong"))
        return np.concatenate([np.full(ns, "not scored"), verdicts])
    return np.concatenate([task.source.labels, np.where(truth == "", predicted, truth)])
