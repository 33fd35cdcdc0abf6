"""Fitting in the page's own run, so that the next slider move cancels it."""

import time
from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.running import evaluate
from awtsl_core.experiments.task import Task
from awtsl_core.methods.estimator import Step
from awtsl_core.report.plots.curves import curves_figure
from awtsl_core.runtime.workspace import workspace
from pages.widgets.common import charts

#: A fit that ends sooner than this is drawn once: redrawing would only slow it.
_REDRAW_SECONDS = 0.4


def allow_interruption(done: int = 0, total: int = 0) -> None:
    """A `Progress` that lets the next move cancel the work.

    Streamlit stops a run that a newer one has replaced only when that run next calls it.
    """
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

        return workspace.cache.get(
            ("result", task.fingerprint, experiment.fingerprint), lambda: evaluate(task, experiment, watch)
        )

    return [solve(experiment) for experiment in experiments]
