"""What every figure shares: its frame, and panels side by side."""

import textwrap
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import plotly.graph_objects as go

from awtsl_core.plaintext import for_plotly

Spec = dict[str, Any]

HIDDEN_AXIS: Spec = {"showticklabels": False, "showgrid": False, "zeroline": False, "ticks": "", "showline": False}
LEGEND_BELOW: Spec = {
    "orientation": "h",
    "x": 0.5,
    "xanchor": "center",
    "y": 0,
    "yref": "container",
    "font": {"size": 12},
}
OUTLINE = "rgba(128,128,128,0.28)"

#: For Plotly's tool bar. `DOWNLOADS_SCRIPT` adds SVG and PNG to it.
CONFIG: Spec = {"displaylogo": False, "modeBarButtonsToRemove": ["toImage", "zoomIn2d", "zoomOut2d", "autoScale2d"]}
DOWNLOADS_SCRIPT = (files(__package__) / "downloads.js").read_text("utf-8")


def figure(traces: Sequence[Spec], height: int, **layout: Any) -> go.Figure:
    """Plotly's checks cost more than a fit does, so they are left to the tests. `frames` animate it."""
    frame = {
        "height": height,
        "margin": {"l": 4, "r": 4, "t": 24, "b": 4},
        "template": {"layout": {"hovermode": "closest"}},
        "showlegend": False,
    }
    return go.Figure(
        {"data": list(traces), "frames": layout.pop("frames", []), "layout": frame | layout}, _validate=False
    )


def with_printed_caveats(plot: go.Figure) -> go.Figure:
    """Print the figure's caveats above it, for where no page says them."""
    if lines := [line for text in (plot.layout.meta or {}).get("caveats", ()) for line in textwrap.wrap(text, 130)]:
        room = 16 * len(lines) + 10
        title = {
            "text": "<br>".join(map(for_plotly, lines)),
            "font": {"size": 11},
            "x": 0,
            "y": 1,
            "yanchor": "top",
            "pad": {"t": 14, "l": 4},
        }
        plot.update_layout(title=title, height=plot.layout.height + room, margin={"t": plot.layout.margin.t + room})
    return plot


def spans(count: int, gap: float) -> list[list[float]]:
    """Equal stretches of 0…1 with gaps between them."""
    width = (1 - gap * (count - 1)) / count
    return [[index * (width + gap), min(index * (width + gap) + width, 1)] for index in range(count)]


def on_panel(index: int) -> Spec:
    """The keys that put a trace on a panel, counted from 0."""
    return {"xaxis": f"x{_suffix(index)}", "yaxis": f"y{_suffix(index)}"}


def panel_axes(index: int, x: Spec, y: Spec) -> Spec:
    """The keys that give a layout that panel's axes."""
    suffix = _suffix(index)
    return {f"xaxis{suffix}": {"anchor": f"y{suffix}", **x}, f"yaxis{suffix}": {"anchor": f"x{suffix}", **y}}


def heading(text: str, x: float, y: float = 1, align: str = "center", size: int = 13) -> Spec:
    """Plain text above a panel."""
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": align, "yanchor": "bottom"}
    return {"text": for_plotly(text), "showarrow": False, "font": {"size": size}, **place}


def named_ticks(names: Sequence[str], at: Sequence[float] | None = None) -> Spec:
    """Numbers under the names, so that a label such as "1" or "2020-01" is never taken for a number or a date."""
    texts = [for_plotly(name if len(name) <= 26 else f"{name[:25]}…") for name in names]
    places = list(range(len(names)) if at is None else at)
    return {"tickvals": places, "ticktext": texts, "automargin": True, "showgrid": False, "zeroline": False}


def _suffix(index: int) -> str:
    return str(index + 1) if index else ""
