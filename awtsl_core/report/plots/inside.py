"""Figures of what a method learned."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from awtsl_core.experiments.result import Result
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.methods.awtsl_steps import trusted_dimensions
from awtsl_core.methods.factorization import Factorization
from awtsl_core.methods.guided import GuidedAWTSL
from awtsl_core.plaintext import for_plotly
from awtsl_core.report.insight import awtsl, tsnmf
from awtsl_core.report.insight.distances import gaps
from awtsl_core.report.insight.feature_groups import group_means, groupings
from awtsl_core.report.insight.guided import feature_shares
from awtsl_core.report.plots.bars import bars_figure
from awtsl_core.report.plots.canvas import (
    HIDDEN_AXIS,
    LEGEND_BELOW,
    OUTLINE,
    Spec,
    figure,
    heading,
    named_ticks,
    on_panel,
    panel_axes,
    spans,
)
from awtsl_core.report.plots.palette import ACCENT, CORPORA, GREY, RED, label_colors

_SHADES = [[0, "rgba(59,130,214,0.03)"], [1, "rgba(59,130,214,1)"]]
_SIGNED = [[0, "rgba(213,94,0,1)"], [0.5, "rgba(128,128,128,0.05)"], [1, "rgba(59,130,214,1)"]]
_MOST_CELLS = 120  # along each side of a heat map
_HEIGHT = 320


def gap_figure(result: Result) -> go.Figure:
    stages = gaps(result)
    measures = {
        "MMD between the corpora": ([gap.mmd for gap in stages.values()], ".3f"),
        "A classifier names the corpus (50% is a guess)": ([gap.told_apart for gap in stages.values()], ".0%"),
    }
    traces: list[Spec] = []
    layout: Spec = {"annotations": []}
    for panel, ((title, (values, digits)), across) in enumerate(zip(measures.items(), spans(2, 0.06), strict=True)):
        bars = {"type": "bar", "orientation": "h", "x": values, "marker": {"color": [GREY, GREY, ACCENT]}}
        texts = {"text": [format(value, digits) for value in values], "textposition": "outside", "hoverinfo": "skip"}
        traces.append(bars | texts | on_panel(panel))
        x = HIDDEN_AXIS | {"domain": across, "range": [0, 1.15 * (1 if panel else max(values) or 1)]}
        layout |= panel_axes(panel, x, named_ticks(list(stages)) | {"range": [2.5, -0.5], "showticklabels": not panel})
        layout["annotations"].append(heading(title, across[0], align="left"))
    return figure(traces, 120, **layout)


def feature_groupings(result: Result) -> dict[str, np.ndarray]:
    return groupings(result.task.source.columns, result.task.source.values.shape[1])


def projection_figure(result: Result, method: AWTSL, way: str) -> go.Figure:
    """The mean length of P's rows in each group of features, for one of `feature_groupings`."""
    names, (start, now) = group_means(np.array(awtsl.feature_weights(method)), feature_groupings(result)[way])
    order = np.argsort(-now)
    series = {"at the start (PCA)": (start[order].tolist(), GREY), "now": (now[order].tolist(), ACCENT)}
    return bars_figure([names[at] for at in order], series, f"Mean weight in P, by {way}", _HEIGHT, ".2f")


def label_directions_figure(result: Result, method: GuidedAWTSL, way: str) -> go.Figure:
    """The mean length of P's rows in each group of features, where 1 is that of all features."""
    shares = feature_shares(method)
    names, means = group_means(shares * len(shares), feature_groupings(result)[way])
    order = np.argsort(-means)
    series = {"weight": (means[order].tolist(), ACCENT)}
    return bars_figure([names[at] for at in order], series, f"Mean weight in P, by {way}", _HEIGHT, ".2f")


def trust_figure(result: Result, method: GuidedAWTSL) -> go.Figure:
    """Each emotion's source clips, from the least trusted to the most."""
    labels, colors = result.task.source.labels, label_colors(result.task.source_labels)
    shares = np.linspace(0, 1, 51)
    traces = [
        {"type": "scatter", "mode": "lines", "name": for_plotly(label), "line": {"color": colors[label]}}
        | {"x": shares.tolist(), "y": np.quantile(method.W_[labels == label], shares).tolist(), "hoverinfo": "name+y"}
        for label in result.task.classes
    ]
    axes = {
        "xaxis": _titled("source clips, least trusted first") | {"tickformat": ".0%"},
        "yaxis": _titled("trust") | {"rangemode": "tozero"},
    }
    notes = [heading("W: the trust in each source clip", 0.5)]
    return figure(traces, _HEIGHT, annotations=notes, showlegend=True, legend=LEGEND_BELOW, **axes)


def reconstruction_figure(result: Result, method: AWTSL | GuidedAWTSL, flow: awtsl.Flow) -> go.Figure:
    """Z with both sides ordered by emotion, so that weight on the right emotion lies along the diagonal."""
    by_source, y = _pool_by_label(method.Z_, result.task.source.labels)
    pooled, x = _pool_by_label(by_source.T, flow.target_labels)
    rules = [
        {"type": "line", f"{side}0": edge, f"{side}1": edge, f"{other}0": 0, f"{other}1": 1, f"{other}ref": "paper"}
        | {"line": {"color": OUTLINE, "width": 1}}
        for side, other, blocks in (("x", "y", x), ("y", "x", y))
        for _, edge in blocks.values()
    ]
    across, down = (named_ticks(list(blocks), [sum(span) / 2 for span in blocks.values()]) for blocks in (x, y))
    return _heat_map(
        pooled.T,
        "Z, ordered by emotion",
        across | _titled("target clips"),
        down | _titled("source clips"),
        shapes=rules,
    )


def weights_figure(method: AWTSL) -> go.Figure:
    clips = np.unique(np.linspace(0, method.W_.shape[1] - 1, _MOST_CELLS).astype(int))
    some = "" if len(clips) == method.W_.shape[1] else f"{len(clips)} of the "
    x = _titled(f"{some}target clips") | {"showticklabels": False}
    return _heat_map(
        method.W_[:, clips],
        "W: the trust that each clip puts in each dimension",
        x,
        _titled("dimension"),
        3 / len(method.W_),
    )


def flattening_figure(method: AWTSL) -> go.Figure:
    alphas = np.geomspace(1e-5, 1e2, 22).tolist()
    curve = dict(zip(alphas, awtsl.flattening(method, alphas), strict=True))
    return _path_figure(curve, method.alpha, trusted_dimensions(method.W_.T), "α", "Dimensions that a clip trusts")


def dictionary_figure(result: Result, method: Factorization) -> go.Figure:
    names, means = group_means(
        method.atoms_ - method.atoms_.mean(axis=0), next(iter(feature_groupings(result).values()))
    )
    title = "The dictionary: blue is above the mean atom, red below"
    return _heat_map(means.T, title, _titled("atom"), named_ticks(names), signed=True)


def mean_codes_figure(method: Factorization) -> go.Figure:
    codes = tsnmf.mean_codes(method)
    order = np.argsort(-codes[0])
    traces = [
        {"type": "scatter", "mode": "markers", "name": corpus, "y": values[order].tolist(), "x0": 1}
        | {"marker": {"color": color, "symbol": symbol, "size": 7}}
        for (corpus, color), values, symbol in zip(CORPORA.items(), codes, ("circle-open", "diamond"), strict=True)
    ]
    notes = [heading("Each corpus's mean code", 0.5)]
    axes = {"xaxis": _titled("atoms, by the source's mean"), "yaxis": {"automargin": True}}
    return figure(traces, _HEIGHT, annotations=notes, showlegend=True, legend=LEGEND_BELOW, **axes)


def lambda_figure(method: Factorization, path: Mapping[float, float]) -> go.Figure:
    now = method.history_["mmd"][-1] ** 0.5
    return _path_figure(path, float(method.params_["lambda"]), now, "λ", "Distance between the mean codes")


def _path_figure(curve: Mapping[float, float], weight: float, value: float, symbol: str, title: str) -> go.Figure:
    line: Spec = {
        "type": "scatter",
        "mode": "lines",
        "x": list(curve),
        "y": list(curve.values()),
        "line": {"color": ACCENT},
    }
    now: Spec = {"type": "scatter", "mode": "markers+text", "x": [weight], "y": [value], "text": ["now"]}
    now |= {"textposition": "top right", "marker": {"color": RED, "size": 10}, "cliponaxis": False}
    hover = {"hovertemplate": f"{symbol} = %{{x:.3~g}}: %{{y:.3~g}}<extra></extra>"}
    x = _titled(symbol) | {"type": "log", "dtick": 1, "exponentformat": "power"}
    y = {"automargin": True, "rangemode": "tozero"}
    return figure([line | hover, now | hover], _HEIGHT, annotations=[heading(title, 0.5)], xaxis=x, yaxis=y)


def _heat_map(
    values: np.ndarray, title: str, x: Spec, y: Spec, top: float = 0, *, signed: bool = False, **layout: Any
) -> go.Figure:
    top = top or float(np.quantile(np.abs(values), 0.99)) or float(np.abs(values).max()) or 1
    shades = {"colorscale": _SIGNED if signed else _SHADES, "zmin": -top * signed, "zmax": top, "showscale": False}
    trace = {"type": "heatmap", "z": values.astype(np.float32), **shades, "hovertemplate": "%{z:.2g}<extra></extra>"}
    plain = {"showgrid": False, "zeroline": False}
    return figure(
        [trace],
        _HEIGHT,
        annotations=[heading(title, 0.5)],
        xaxis=x | plain,
        yaxis=y | plain | {"autorange": "reversed"},
        **layout,
    )


def _pool_by_label(values: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, dict[str, tuple[float, float]]]:
    """Rows ordered by label and averaged down to about `_MOST_CELLS`, with the stretch that each label takes."""
    pooled: list[np.ndarray] = []
    blocks = {}
    for label in np.unique(labels):
        rows, start = np.flatnonzero(labels == label), len(pooled)
        pieces = min(max(round(_MOST_CELLS * len(rows) / len(labels)), 1), len(rows))
        pooled += [values[piece].mean(axis=0) for piece in np.array_split(rows, pieces)]
        blocks[str(label)] = start - 0.5, len(pooled) - 0.5
    return np.array(pooled), blocks


def _titled(text: str) -> Spec:
    return {"title": {"text": for_plotly(text), "standoff": 4, "font": {"size": 12}}, "automargin": True}
