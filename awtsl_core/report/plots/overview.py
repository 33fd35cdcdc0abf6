"""The figures of a result's first screen, without adaptation and with each method."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from awtsl_core.experiments.result import SYNTHETIC, Result
from awtsl_core.experiments.selection import SELECTIONS
from awtsl_core.experiments.task import Task
from awtsl_core.plaintext import for_plotly
from awtsl_core.report.insight.layouts import adapted_layout, shown_rows, unadapted_layout
from awtsl_core.report.plots.bars import bars_figure
from awtsl_core.report.plots.confusion import confusion_figure
from awtsl_core.report.plots.palette import ACCENT, BLUE, CORPORA, GREEN, GREY, RED, label_colors
from awtsl_core.report.plots.scatter import Panel, scatter_figure
from awtsl_core.runtime.jobs import Progress, no_progress

UNADAPTED = "No adaptation"
COLOURINGS = ("emotion", "corpus", "speaker", "right and wrong")


def titles(results: Sequence[Result]) -> list[str]:
    """The unadapted panel's, then each result's; no two alike."""
    names = [UNADAPTED, *(result.method.title for result in results)]
    return [f"{name} ({names[: at + 1].count(name)})" if name in names[:at] else name for at, name in enumerate(names)]


def panel_predictions(results: Sequence[Result]) -> list[np.ndarray]:
    """In the order of `titles`."""
    return [results[0].unadapted_predicted, *(result.predicted for result in results)]


def with_caveats(figure: go.Figure, results: Sequence[Result]) -> go.Figure:
    """Note in the figure what a download of it has to print with it."""
    grave = [text for text in (SELECTIONS["target-labels"], SYNTHETIC) if any(text in one.caveats for one in results)]
    figure.layout.meta = {"caveats": grave}
    return figure


def outcome_figure(results: Sequence[Result], *, recall: bool = False, height: int = 250) -> go.Figure:
    """Confusion matrices; or, for a target with no labels, how many clips were given each emotion."""
    classes = results[0].task.classes
    scores = [results[0].unadapted, *(result.score for result in results)]
    matrices = {title: score.confusion for title, score in zip(titles(results), scores, strict=True) if score}
    if matrices:
        return with_caveats(confusion_figure(matrices, classes, recall=recall, height=height), results)
    series = {
        title: ([int((predicted == label).sum()) for label in classes], color)
        for title, predicted, color in zip(
            titles(results), panel_predictions(results), (GREY, ACCENT, GREEN), strict=False
        )
    }
    return with_caveats(bars_figure(classes, series, "target clips given each emotion", height), results)


def layout_figure(
    results: Sequence[Result],
    colour_by: str = "emotion",
    lit: Sequence[int] | None = None,
    progress: Progress = no_progress,
    height: int = 300,
) -> go.Figure:
    """t-SNE panels. A point's `customdata`, like each of `lit`, is its row in `task.both`."""
    task, rows = results[0].task, shown_rows(results[0].task)
    layouts = [unadapted_layout(results[0], progress), *(adapted_layout(result, progress) for result in results)]
    panels = [
        Panel(f"t-SNE: {title}", points, groups(task, predicted, colour_by)[rows])
        for title, points, predicted in zip(titles(results), layouts, panel_predictions(results), strict=True)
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
    return with_caveats(figure, results)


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
