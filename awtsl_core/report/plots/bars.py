"""Horizontal bars, for a few series over named rows."""

from collections.abc import Mapping, Sequence

import plotly.graph_objects as go

from awtsl_core.plaintext import for_plotly
from awtsl_core.report.plots.canvas import LEGEND_BELOW, figure, heading, named_ticks


def bars_figure(
    names: Sequence[str],
    series: Mapping[str, tuple[Sequence[float], str]],
    title: str,
    height: int,
    digits: str = ".4~g",
) -> go.Figure:
    """`series` maps a name to its values and colour; `digits` is a d3 number format."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": for_plotly(name),
            "x": [float(value) for value in values],
            "y": list(range(len(names))),
            "marker": {"color": color},
            "hovertemplate": f"%{{x:{digits}}}<extra>{for_plotly(name)}</extra>",
        }
        for name, (values, color) in series.items()
    ]
    return figure(
        traces,
        height,
        annotations=[heading(title, 0.5)],
        xaxis={"tickformat": digits, "automargin": True, "showgrid": True, "fixedrange": True, "nticks": 6},
        yaxis=named_ticks(names) | {"range": [len(names) - 0.5, -0.5], "fixedrange": True},
        showlegend=len(series) > 1,
        legend=LEGEND_BELOW,
    )
