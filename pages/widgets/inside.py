"""The Inside and Iterations tabs: what a method learned, and how it got there."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from awtsl_core.evaluation.result import Result
from awtsl_core.insight import awtsl, tsnmf
from awtsl_core.insight.replay import replay
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.methods.awtsl_steps import trusted_dimensions
from awtsl_core.methods.factorization import Factorization
from awtsl_core.plaintext import for_markdown
from awtsl_core.plots import inside
from awtsl_core.plots.animation import animation_figure
from awtsl_core.plots.curves import iterates
from awtsl_core.plots.overview import titles, with_caveats
from pages.widgets import charts, listening
from pages.widgets.fitting import allow_interruption


def one_of(results: Sequence[Result]) -> Result:
    """The only result, or the one that the user picks of two."""
    if len(results) == 1:
        return results[0]
    names = titles(results)[1:]
    slot = st.segmented_control(
        "Method",
        (0, 1),
        default=0,
        required=True,
        format_func=names.__getitem__,
        key="which",
        label_visibility="collapsed",
    )
    return results[slot or 0]


def show_inside(results: Sequence[Result]) -> None:
    result = one_of(results)
    method = result.method
    st.markdown(f"**{method.title}.** {for_markdown(method.summary)}")
    if method.reconstruction:
        st.caption("This is a reconstruction from incomplete sources, and may differ from its authors' method.")
    if method.equation:
        st.latex(method.equation)
    st.markdown("##### How far apart are the corpora?", anchors=False)
    _chart(result, inside.gap_figure(result), "Distance between the corpora")
    if isinstance(method, AWTSL):
        _show_projection(result, method)
        _show_reconstruction(result, method)
        _show_weights(result, method)
    if isinstance(method, Factorization):
        _show_dictionary(result, method)


def show_iterations(results: Sequence[Result]) -> None:
    result = one_of(results)
    if not iterates(result.method):
        st.info(f"{result.method.title} is solved in one step, so there is nothing to play.")
        return
    _chart(result, animation_figure(result, replay(result, allow_interruption)), "Iterations")
    tied = " All source clips of an emotion share one point." * result.method.ties_source
    st.caption(f"The frame is fixed: the plane that best separates the source's emotions at the last iteration.{tied}")


def _chart(result: Result, figure: go.Figure, name: str) -> None:
    charts.show(with_caveats(figure, [result]), name)


def _show_projection(result: Result, method: AWTSL) -> None:
    start, now = awtsl.feature_weights(method)
    st.markdown("##### P: which features survive", anchors=False)
    st.caption(
        f"{(now >= start / 2).sum():,} of {len(now):,} features keep at least half of their starting weight. "
        "Raise γ, or the iterations, and fewer do."
    )
    ways = inside.feature_groupings(result)
    for way, column in zip(ways, st.columns(len(ways)), strict=True):
        with column:
            _chart(result, inside.projection_figure(result, method, way), f"P by {way}")
    if columns := result.task.source.columns:
        st.caption(for_markdown(f"The heaviest: {', '.join(columns[at] for at in np.argsort(-now)[:5])}."))


def _show_reconstruction(result: Result, method: AWTSL) -> None:
    st.markdown("##### Z: which source clips rebuild the target", anchors=False)
    flow = awtsl.flow(result, method)
    if len(flow.unused) == len(method.Z_):
        st.caption("Z = 0, so there is nothing to draw. Lower β to bring source clips back.")
        return
    picture, facts = st.columns([3, 2], gap="medium")
    with picture:
        _chart(result, inside.reconstruction_figure(result, method, flow), "Z by emotion")
    with facts:
        emotion = "right" if result.task.labelled else "predicted"
        st.metric(f"Weight on the {emotion} emotion", f"{flow.right_share:.0%}")
        st.caption(f"Drawing on all source clips alike would give {flow.chance_share:.0%}.")
        st.metric("Source clips left unused", f"{len(flow.unused):,} of {len(method.Z_):,}")
        if len(flow.unused) and st.toggle("List and play them"):
            listening.clip_list([result], flow.unused.tolist(), "unused", autoplay=False)


def _show_weights(result: Result, method: AWTSL) -> None:
    st.markdown("##### W: which dimensions each target clip trusts", anchors=False)
    st.caption(
        "A clip trusts the dimensions in which it is rebuilt well: here about "
        f"{trusted_dimensions(method.W_.T):.0f} of {len(method.W_)}. A higher α spreads its trust evenly."
    )
    picture, curve = st.columns([3, 2], gap="medium")
    with picture:
        _chart(result, inside.weights_figure(method), "W")
    with curve:
        _chart(result, inside.flattening_figure(method), "How alpha flattens W")


def _show_dictionary(result: Result, method: Factorization) -> None:
    st.markdown("##### U and D: the atoms, and how much of each the corpora use", anchors=False)
    _chart(result, inside.dictionary_figure(result, method), "Dictionary")
    codes, curve = st.columns([3, 2], gap="medium")
    with codes:
        _chart(result, inside.mean_codes_figure(method), "Mean codes")
    if "lambda" in method.params_:
        with curve:
            path = tsnmf.lambda_path(result, lambda _: allow_interruption())
            _chart(result, inside.lambda_figure(method, path), "How lambda closes the gap")
