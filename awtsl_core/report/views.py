"""Which figures a result has. The Inside tab, the figure downloads, the HTML report and Python all read this."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from awtsl_core.experiments.references import NORMALISED
from awtsl_core.experiments.result import Result
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.methods.awtsl_steps import trusted_dimensions
from awtsl_core.methods.factorization import Factorization
from awtsl_core.methods.guided import GuidedAWTSL
from awtsl_core.report.insight import awtsl, tsnmf
from awtsl_core.report.insight.guided import feature_shares, features_needed
from awtsl_core.report.insight.replay import replay
from awtsl_core.report.plots import inside
from awtsl_core.report.plots.animation import animation_figure
from awtsl_core.report.plots.curves import curves_figure, iterates
from awtsl_core.report.plots.overview import layout_figure, outcome_figure, titles, with_caveats
from awtsl_core.runtime.jobs import Progress, no_progress

Draw = Callable[[], go.Figure]


@dataclass(frozen=True)
class Section:
    """One topic of what a method learned. Its figures are drawn only when they are called."""

    title: str
    caption: str = ""
    figures: Mapping[str, Draw] = field(default_factory=dict)
    facts: Sequence[tuple[str, str, str]] = ()  #: a name, a value and a remark
    clips: Sequence[int] = ()  #: source clips that the facts refer to, to listen to


def sections(result: Result, progress: Progress = no_progress) -> Iterator[Section]:
    """What can be shown of the inside of a result's method."""
    yield Section(
        "How far apart are the corpora?", "", {"Distance between the corpora": partial(inside.gap_figure, result)}
    )
    for kind, views in _VIEWS.items():
        if isinstance(result.method, kind):
            yield from views(result, result.method, progress)


def album(results: Sequence[Result]) -> dict[str, Draw]:
    """Every still figure, by name, of one result or of two that differ only in their methods."""
    outcome = "Confusion matrices" if results[0].task.labelled else "Predicted emotions"
    pages: dict[str, Draw] = {
        "t-SNE plots": partial(layout_figure, results, height=340),
        outcome: partial(outcome_figure, results, height=320),
        "t-SNE plots, beside normalised": partial(layout_figure, results, NORMALISED, height=340),
        f"{outcome}, beside normalised": partial(outcome_figure, results, NORMALISED, height=320),
    }
    if runs := [(result.method, result.history) for result in results if iterates(result.method)]:
        pages["Convergence curves"] = partial(curves_figure, runs)
    for result, title in zip(results, titles(results)[1:], strict=True):
        pages |= {f"{title}: {name}": draw for section in sections(result) for name, draw in section.figures.items()}
    return {name: partial(_draw, draw, results) for name, draw in pages.items()}


def animations(result: Result, progress: Progress = no_progress) -> dict[str, Draw]:
    """The fit, iteration by iteration, if it has any."""
    if not iterates(result.method):
        return {}
    return {"Iterations": lambda: with_caveats(animation_figure(result, replay(result, progress)), [result])}


def _draw(draw: Draw, results: Sequence[Result]) -> go.Figure:
    return with_caveats(draw(), results)


def _awtsl(result: Result, method: AWTSL, progress: Progress) -> Iterator[Section]:
    start, now = awtsl.feature_weights(method)
    yield Section(
        "P: which features survive",
        f"{(now >= start / 2).sum():,} of {len(now):,} features keep at least half of their starting weight. "
        f"Raise γ, or the iterations, and fewer do.{_heaviest(result, now)}",
        {
            f"P by {way}": partial(inside.projection_figure, result, method, way)
            for way in inside.feature_groupings(result)
        },
    )
    yield _reconstruction(result, method)
    yield Section(
        "W: which dimensions each target clip trusts",
        "A clip trusts the dimensions in which it is rebuilt well: here about "
        f"{trusted_dimensions(method.W_.T):.0f} of {len(method.W_)}. A higher α spreads its trust evenly.",
        {
            "W": partial(inside.weights_figure, method),
            "How alpha flattens W": partial(inside.flattening_figure, method),
        },
    )


def _guided(result: Result, method: GuidedAWTSL, progress: Progress) -> Iterator[Section]:
    shares = feature_shares(method)
    ways = inside.feature_groupings(result)
    yield Section(
        "P: which features tell the emotions apart",
        f"{features_needed(shares):,} of {len(shares):,} features hold 90% of the weight. Raise γ, and fewer do."
        + _heaviest(result, shares),
        {f"P by {way}": partial(inside.label_directions_figure, result, method, way) for way in ways},
    )
    yield _reconstruction(result, method)
    doubted = [clip for clip in np.argsort(method.W_).tolist() if method.W_[clip] < 0.5]
    yield Section(
        "W: which source clips are trusted",
        "A source clip that sounds unlike the others of its label counts for less. At α = 0 all count alike.",
        {"W": partial(inside.trust_figure, result, method)},
        [("Source clips that count for under half", f"{len(doubted):,} of {len(method.W_):,}", "")],
        doubted,
    )


def _heaviest(result: Result, weights: np.ndarray) -> str:
    """A sentence that names the five heaviest features, if they have names."""
    columns = result.task.source.columns
    return f" The heaviest: {', '.join(columns[at] for at in np.argsort(-weights)[:5])}." if columns else ""


def _reconstruction(result: Result, method: AWTSL | GuidedAWTSL) -> Section:
    title, flow, ns = "Z: which source clips rebuild the target", awtsl.flow(result, method), len(result.task.source)
    if len(flow.unused) == ns:
        return Section(title, "Z = 0, so there is nothing to draw. Lower β to bring source clips back.")
    share = f"Weight on the {'right' if result.task.labelled else 'predicted'} emotion"
    facts = [
        (share, f"{flow.right_share:.0%}", f"Drawing on all source clips alike would give {flow.chance_share:.0%}."),
        ("Source clips left unused", f"{len(flow.unused):,} of {ns:,}", ""),
    ]
    draw = partial(inside.reconstruction_figure, result, method, flow)
    return Section(title, "", {"Z by emotion": draw}, facts, flow.unused.tolist())


def _factorization(result: Result, method: Factorization, progress: Progress) -> Iterator[Section]:
    yield Section("U: the atoms", "", {"Dictionary": partial(inside.dictionary_figure, result, method)})
    figures: dict[str, Draw] = {"Mean codes": partial(inside.mean_codes_figure, method)}
    if "lambda" in method.params_:
        figures["How lambda closes the gap"] = lambda: inside.lambda_figure(method, tsnmf.lambda_path(result, progress))
    yield Section("D: how much of each atom the corpora use", "", figures)


_VIEWS: dict[type, Callable[[Result, Any, Progress], Iterator[Section]]] = {
    AWTSL: _awtsl,
    GuidedAWTSL: _guided,
    Factorization: _factorization,
}
