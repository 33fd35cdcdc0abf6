"""The Tune page's parts: what to search, and how the search is going."""

from collections.abc import Mapping

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.result import SYNTHETIC
from awtsl_core.experiments.selection import SELECTIONS, selected_by
from awtsl_core.methods.params import Value
from awtsl_core.plaintext import for_markdown
from awtsl_core.report.ladder import Rung, ladder
from awtsl_core.report.plots.tuning import tuning_figure
from awtsl_core.report.study_commands import tune_command
from awtsl_core.report.study_files import trials_csv
from awtsl_core.report.summary import describe_params
from awtsl_core.studies import grids
from awtsl_core.studies.search import CHOICES
from awtsl_core.studies.tuning import Tuning
from pages.widgets.common import charts, state
from pages.widgets.common.charts import download
from pages.widgets.common.ladder import card, rung_card, score_bar
from pages.widgets.common.session import told
from pages.widgets.common.settings import TRIALS, Settings

_HINTS = {
    "defaults": "They follow one rule for every pair of corpora.",
    "circular": "The highest circular score: these labels for the target are the best at leading back to the "
    "source's true labels, and at agreeing with each other. This is the score to report.",
    "target-labels": "The highest UAR on the very clips that are scored. Nobody could pick it on an unlabelled target.",
}


def choose_search(experiment: Experiment, defaults: Mapping[str, Value]) -> tuple[Experiment, grids.Axes, int]:
    """Draw the controls. Returns the experiment with the weights to hold, the axes of a sweep, and a search's size."""
    settings, method = Settings("tune"), experiment.method
    declared = method_class(method).parameters()
    modes = {"sweep": "Sweep one or two weights", "all": "Search all the weights"}
    modes |= {"paper": "The paper's grid"} if method in grids.PAPER_GRIDS else {}
    mode = settings.one("What to try", "mode", modes, "sweep", st.radio)
    axes, trials = (grids.paper_grid(method) if mode == "paper" else {}), grids.DEFAULT_TRIALS
    if mode == "sweep":
        titles = {name: param.symbol for name, param in declared.items()}
        first = list(grids.searchable(method) or declared)[:2]
        names = settings.several("Weights", f"{method}.sweep", titles, first, max_selections=2, placeholder="All")
        if names:
            steps = settings.number(
                "Values of each", "steps", range(3, 14), 5, help="Evenly spaced around the default."
            )
            axes = {name: grids.axis(declared[name], defaults[name], steps) for name in names}
    if not axes:
        trials = settings.number("Trials", "trials", TRIALS, trials, help="Spread evenly around the defaults.")

    moved = {name: value for name, value in experiment.params.items() if value != defaults[name] and name not in axes}
    if moved:
        titles = {"defaults": "At their defaults", "explore": f"As in Explore: {describe_params(method, moved)}"}
        moved = moved if settings.one("The other weights", "others", titles, "defaults", st.radio) == "explore" else {}
    return experiment.replace(params=moved, selected_by=""), axes, trials


def draw(tuning: Tuning, bar: DeltaGenerator) -> None:
    with st.container(horizontal=True, gap="xsmall", key="scores"):
        rungs = ladder(tuning.task, tuning.experiment, {})
        for rung in rungs[:-1]:
            rung_card(rung)
        for select in CHOICES if tuning.task.labelled else ("defaults", "circular"):
            _choice_card(tuning, select)
        for rung in rungs[-1:]:
            rung_card(rung)
    event = charts.show(tuning_figure(tuning), "Trials", key="trials", on_select="rerun", selection_mode="points")
    for point in event.selection.points[:1]:
        state.open_in_explore(tuning.chosen(int(point["customdata"][0])))
    st.caption(for_markdown(" ".join(_remarks(tuning))))
    for problem in tuning.problems():
        st.warning(told(problem), icon=":material/warning:")
    with bar:
        if tuning.outcomes:
            download("Trials (CSV)", lambda: trials_csv(tuning), "trials.csv", "text/csv")
        with st.popover("Command", icon=":material/terminal:"):
            st.code(tune_command(tuning), "bash", wrap_lines=True)


def _choice_card(tuning: Tuning, select: str) -> None:
    place = tuning.choice(select)
    title = "By labels (optimistic)" if select == "target-labels" else CHOICES[select]
    with card():
        if tuning.task.labelled or place is None:
            score = None if place is None else tuning.score(place)
            score_bar(Rung.of(title, score, is_method=True), title, help=_HINTS[select])
        else:
            circular = tuning.outcomes[tuning.search.trials[place].key].circular
            st.metric(f"{title} · circular score", f"{100 * circular:.1f}", help=_HINTS[select])
        if place is not None:
            weights = describe_params(tuning.experiment.method, tuning.params(place))
            link = {"type": "tertiary", "icon": ":material/open_in_new:", "help": "Open it in Explore"}
            if st.button(for_markdown(weights), key=f"open-{select}", **link):  # type: ignore[arg-type]
                state.open_in_explore(tuning.chosen(place, select))


def _remarks(tuning: Tuning) -> list[str]:
    task, remarks = tuning.task, ["Click a trial to open it in Explore."]
    if not tuning.finished and tuning.outcomes:
        remarks.append("The choices are the best so far.")
    if tuning.search.held:
        remarks.append(f"Held by hand in every trial: {describe_params(tuning.experiment.method, tuning.search.held)}.")
        if tuning.finished and (place := tuning.choice("circular")) is not None:
            remarks.append(SELECTIONS[selected_by(task, tuning.chosen(place, "circular"))])
    if not task.labelled:
        remarks.append("The target has no labels, so there is no UAR.")
    return [
        *remarks,
        *([SYNTHETIC] if task.synthetic else []),
        *filter(None, [method_class(tuning.experiment.method).credit]),
        *task.notes,
    ]
