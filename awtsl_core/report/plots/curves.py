"""Convergence curves: the objective, each of its terms, and what else the solver watches."""

import math
from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from awtsl_core.methods.base import Method
from awtsl_core.plaintext import for_plotly
from awtsl_core.report.plots.canvas import Spec, figure, heading, on_panel, panel_axes, spans
from awtsl_core.report.plots.palette import curve_colors

History = Mapping[str, Sequence[float]]


def curve_labels(method: Method | type[Method], history: History) -> dict[str, str]:
    """History key → label, for the curves worth drawing: a lone term is the objective again."""
    terms = method.terms if len(method.terms) > 1 else {}
    return {
        key: label for key, label in {"objective": "objective", **terms, **method.monitors}.items() if key in history
    }


def iterates(method: Method) -> bool:
    """Whether a fitted method has curves to draw."""
    return method.stop_reason_ != "solved" and bool(curve_labels(method, method.history_))


def curves_figure(runs: Sequence[tuple[Method | type[Method], History]], height: int = 520) -> go.Figure:
    """A column for each run, and a strip for each curve: the terms differ too much in size to share an axis."""
    traces: list[Spec] = []
    layout: Spec = {"annotations": []}
    for (method, history), across in zip(runs, spans(len(runs), 0.2), strict=True):
        labels, colors = curve_labels(method, history), curve_colors(method)
        for (key, label), down in zip(labels.items(), spans(len(labels), 30 / height)[::-1], strict=True):
            values, last = list(history[key]), down[0] == 0
            logarithmic = key in method.monitors and min(values) > 0 and max(values) > 30 * min(values)
            x: Spec = {"domain": across, "showticklabels": last, "showgrid": False, "zeroline": False}
            x |= {"title": {"text": "iteration", "standoff": 2, "font": {"size": 12}}} if last else {}
            y: Spec = {"domain": down, "nticks": 4, "tickfont": {"size": 10}, "zeroline": False, "automargin": True}
            y |= {"type": "log", "dtick": _decades(values), "tickformat": ".0e"} if logarithmic else {}
            layout |= panel_axes(len(traces), x | {"fixedrange": True}, y | {"fixedrange": True})
            first = key == next(iter(labels)) and len(runs) > 1
            layout["annotations"].append(
                heading(f"{method.title}: {label}" if first else label, across[0], down[1], "left", 12)
            )
            traces.append(
                {
                    "type": "scatter",
                    "mode": "lines" if len(values) > 1 else "markers",
                    "name": for_plotly(label),
                    "x": list(range(1, len(values) + 1)),
                    "y": values,
                    "line": {"color": colors[key], "width": 2},
                    "hovertemplate": "iteration %{x}: %{y:.4g}<extra></extra>",
                    **on_panel(len(traces)),
                }
            )
    return figure(traces, height, margin={"l": 40, "r": 4, "t": 24, "b": 36}, **layout)


def _decades(values: Sequence[float]) -> int:
    """Between ticks, so that a strip has about three."""
    return max(round((math.log10(max(values)) - math.log10(min(values))) / 2.5), 1)
