"""The first screen's three kinds of plot."""

from collections.abc import Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.experiments.result import Result
from awtsl_core.report.insight.layouts import shown_rows
from awtsl_core.report.plots.curves import curves_figure, iterates
from awtsl_core.report.plots.overview import COLOURINGS, layout_figure, outcome_figure, with_caveats
from pages.widgets.common import charts
from pages.widgets.explore import listening
from pages.widgets.explore.fitting import allow_interruption


class Overview:
    """Laid out before the fit, so that `side` can show its curves as they grow."""

    def __init__(self) -> None:
        left, right = st.columns([7, 3], gap="medium")
        with left:
            self._layouts, self._outcome, self._options = st.empty(), st.empty(), st.container()
        self.side: DeltaGenerator = right.empty()

    def show(self, results: Sequence[Result]) -> None:
        """Quickest first: t-SNE comes last."""
        task = results[0].task
        with self._options:
            with st.container(horizontal=True, vertical_alignment="center"):
                choice: dict[str, Any] = {
                    "required": True,
                    "label_visibility": "collapsed",
                    "persist_state": "session",
                    "size": "small",
                }
                colour_by = st.segmented_control("Colour by", COLOURINGS, default="emotion", key="colour", **choice)
                cells = st.segmented_control(
                    "Cells", ("counts", "recall"), default="counts", key="cells", disabled=not task.labelled, **choice
                )
                st.caption("Click a point or a cell to listen.", width="content")
            _explain(results)
        with self._outcome:
            figure = outcome_figure(results, recall=cells == "recall", height=192)
            if task.labelled:
                charts.show(
                    figure,
                    "Confusion matrices",
                    key=f"confusion{listening.closes()}",
                    on_select=listening.pick_cell,
                    selection_mode="points",
                )
            else:
                charts.show(figure, "Predicted emotions")

        picked = listening.picked(results)
        with self.side.container():
            if picked:
                listening.show(results, picked)
            else:
                _curves(results)
        lit = picked.rows if picked and picked.from_cell else None
        figure = layout_figure(results, colour_by or "emotion", lit, allow_interruption, height=256)
        with self._layouts:
            charts.show(figure, "t-SNE plots", key=f"layouts{listening.closes()}", on_select=listening.pick_points)


def _curves(results: Sequence[Result]) -> None:
    runs = [result for result in results if iterates(result.method)]
    if runs:
        figure = curves_figure([(result.method, result.history) for result in runs], height=455)
        charts.show(with_caveats(figure, runs), "Convergence curves", key="curves")
    for result in results:
        steps = max(map(len, result.history.values()), default=0)
        how = (
            "has no iterations"
            if result.method.stop_reason_ == "solved"
            else f"{result.method.stop_reason_} at {steps}"
        )
        st.caption(f"{result.method.title}: {how}; fitted in {result.fit_seconds:.2f} s.")


def _explain(results: Sequence[Result]) -> None:
    task = results[0].task
    remarks = [
        f"{result.method.title} gives all source clips of an emotion one code, so its classifier sees "
        f"{len(task.classes)} points; for the picture, each source clip is encoded afresh."
        for result in results
        if result.method.ties_source
    ]
    if results[0].experiment.protocol == "holdout":
        remarks.append("The curves and t-SNE are those of the first of the five fits.")
    if (shown := len(shown_rows(task))) < len(task.source) + len(task.target):
        remarks.append(f"t-SNE draws a sample of {shown:,} clips; the scores count all.")
    if not task.labelled:
        remarks.append("Target clips are coloured by their predicted emotion.")
    if remarks:
        st.caption(" ".join(dict.fromkeys(remarks)))
