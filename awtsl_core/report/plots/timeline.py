"""Figures of labels: a recording's timeline, and one clip's probabilities."""

import numpy as np
import plotly.graph_objects as go

from awtsl_core.labelling.labels import MEANINGLESS, Labels
from awtsl_core.plaintext import for_plotly
from awtsl_core.report.label_files import timeline
from awtsl_core.report.plots.canvas import HIDDEN_AXIS, figure, named_ticks
from awtsl_core.report.plots.palette import ACCENT, GREY, label_colors


def timeline_figure(labels: Labels, recording: str = "", current: int | None = None) -> go.Figure:
    """A lane for each emotion. A bar's `customdata` is [its row], and a faint bar is a doubtful one."""
    rows, starts, ends = map(np.array, zip(*timeline(labels, recording), strict=True))
    lanes, shown, confidence = [*labels.classes, "unsure"], labels.shown[rows].tolist(), labels.confidence[rows]
    colors = label_colors(labels.classes) | {"unsure": GREY}
    look = {"color": [colors[label] for label in shown], "opacity": (0.35 + 0.65 * confidence).round(2).tolist()}
    trace = {
        "type": "bar",
        "orientation": "h",
        "base": starts.tolist(),
        "x": (ends - starts).tolist(),
        "y": [lanes.index(label) for label in shown],
        "marker": look | {"line": {"color": ACCENT, "width": (3 * (rows == current)).tolist()}},
        "customdata": rows[:, None].tolist(),
        "hovertext": [
            f"{clock(at)} {for_plotly(label)}, {sure:.0%}"
            for at, label, sure in zip(starts, shown, confidence, strict=True)
        ],
        "hoverinfo": "text",
    }
    x = {"range": [0, 1.01 * ends[-1]], "ticksuffix": " s", "automargin": True, "showgrid": True}
    y = named_ticks(lanes) | {"range": [len(lanes) - 0.5, -0.5], "fixedrange": True}
    meta = {"caveats": [MEANINGLESS] * (MEANINGLESS in labels.notes)}
    return figure([trace], 50 + 19 * len(lanes), xaxis=x, yaxis=y, barmode="overlay", bargap=0.15, meta=meta)


def probabilities_figure(labels: Labels, row: int) -> go.Figure:
    shares, colors = labels.settled[row], label_colors(labels.classes)
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": shares.tolist(),
        "y": list(range(len(shares))),
        "hoverinfo": "skip",
    }
    trace |= {
        "marker": {"color": list(colors.values())},
        "text": [f"{share:.0%}" for share in shares],
        "textposition": "outside",
    }
    y = named_ticks(labels.classes) | {"range": [len(shares) - 0.5, -0.5], "fixedrange": True}
    x, margin = HIDDEN_AXIS | {"range": [0, 1.18], "fixedrange": True}, dict.fromkeys("lrtb", 2)
    return figure([trace], 12 + 24 * len(shares), xaxis=x, yaxis=y, margin=margin)


def clock(seconds: float) -> str:
    return f"{int(seconds // 60)}:{seconds % 60:04.1f}"
