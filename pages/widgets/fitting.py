"""Fitting in the page's own run, so that the next slider move cancels it."""

import time
from collections.abc import Sequence

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.evaluation.experiment import Experiment
from awtsl_core.evaluation.result import Result
from awtsl_core.evaluation.running import evaluate
from awtsl_core.evaluation.task import Task
from awtsl_core.memo import Memo
from awtsl_core.methods import method_class
from awtsl_core.methods.base import Step
from awtsl_core.plots.curves import curves_figure
from pages.widgets import charts

#: A fit that ends sooner than this is drawn once: redrawing would only slow it.
_REDRAW_SECONDS = 0.4


def _bytes(result: Result) -> float:
    return 2e6 + sum(value.nbytes for value in vars(result.method).values() if isinstance(value, np.ndarray))


_results: Memo[Result] = Memo(200e6, _bytes)


def allow_interruption() -> None:
    """Streamlit stops a run that a newer one has replaced only when that run next calls it."""
    st.session_state.get("experiments")


def fit(task: Task, experiments: Sequence[Experiment], curves: DeltaGenerator | None) -> list[Result]:
    """Each experiment's result. While a solver runs, its curves grow in the placeholder `curves`."""
    drawn = time.monotonic()
    draws = 0

    def solve(experiment: Experiment) -> Result:
        def watch(step: Step) -> None:
            nonlocal drawn, draws
            allow_interruption()
            if curves and time.monotonic() - drawn > _REDRAW_SECONDS and step.iteration > 1:
                draws += 1
                with curves:
                    figure = curves_figure([(method_class(experiment.method), step.history)])
                    charts.show(figure, "Convergence curves so far", key=f"live-curves{draws}")
                drawn = time.monotonic()

        return _results.get((task.fingerprint, experiment), lambda: evaluate(task, experiment, watch))

    return [solve(experiment) for experiment in experiments]
