"""Every still figure of a result, by name, each drawn only when it is called for."""

from collections.abc import Callable, Sequence
from functools import partial

import plotly.graph_objects as go

from awtsl_core.evaluation.result import Result
from awtsl_core.insight.awtsl import flow
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.methods.factorization import Factorization
from awtsl_core.plots import inside
from awtsl_core.plots.curves import curves_figure, iterates
from awtsl_core.plots.overview import layout_figure, outcome_figure, titles, with_caveats

Draw = Callable[[], go.Figure]


def album(results: Sequence[Result]) -> dict[str, Draw]:
    outcome = "Confusion matrices" if results[0].task.labelled else "Predicted emotions"
    pages: dict[str, Draw] = {
        "t-SNE plots": partial(layout_figure, results, height=340),
        outcome: partial(outcome_figure, results, height=320),
    }
    if runs := [(result.method, result.history) for result in results if iterates(result.method)]:
        pages["Convergence curves"] = partial(curves_figure, runs)
    for result, title in zip(results, titles(results)[1:], strict=True):
        pages |= {f"{title}: {name}": draw for name, draw in _insides(result).items()}
    return {name: partial(_draw, draw, results) for name, draw in pages.items()}


def _draw(draw: Draw, results: Sequence[Result]) -> go.Figure:
    return with_caveats(draw(), results)


def _insides(result: Result) -> dict[str, Draw]:
    method = result.method
    pages: dict[str, Draw] = {"distance between the corpora": partial(inside.gap_figure, result)}
    if isinstance(method, AWTSL):
        for way in inside.feature_groupings(result):
            pages[f"P by {way}"] = partial(inside.projection_figure, result, method, way)
        pages["Z by emotion"] = lambda: inside.reconstruction_figure(result, method, flow(result, method))
        pages["W"] = partial(inside.weights_figure, method)
    if isinstance(method, Factorization):
        pages["dictionary"] = partial(inside.dictionary_figure, result, method)
        pages["mean codes"] = partial(inside.mean_codes_figure, method)
    return pages
