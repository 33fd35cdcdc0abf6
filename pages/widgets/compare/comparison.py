"""The Compare page's parts: what to compare, and the tables as they fill in."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.corpora.demo import DEMO_NAMES
from awtsl_core.dataset import Dataset
from awtsl_core.experiments.experiment import PROTOCOLS, Experiment
from awtsl_core.experiments.registry import method_names
from awtsl_core.experiments.task import labels_of
from awtsl_core.features import feature_titles
from awtsl_core.methods import CLASSIFIERS, NORMALIZATIONS
from awtsl_core.report.comparison_tables import ComparisonTables, Table, published_table
from awtsl_core.report.link import to_query
from awtsl_core.report.plots.tuning import gains_figure
from awtsl_core.report.study_commands import compare_command
from awtsl_core.report.study_files import FORMATS, table_as_html
from awtsl_core.studies.comparison import MOST_CORPORA, Comparison, Plan
from awtsl_core.studies.papers import PAPERS
from awtsl_core.studies.search import CHOICES
from pages.widgets.common import charts, controls, state
from pages.widgets.common.charts import download
from pages.widgets.common.session import library, told
from pages.widgets.common.settings import TRIALS, Settings

_settings = Settings("compare")

_SETUP = {
    "features": ("Features", ()),
    "normalize": ("Normalisation", NORMALIZATIONS),
    "classifier": ("Classifier", CLASSIFIERS),
    "protocol": ("Protocol", PROTOCOLS),
}
_FILES = {".csv": ("CSV", "text/csv"), ".md": ("Markdown", "text/markdown"), ".tex": ("LaTeX", "application/x-tex")}

_STYLE = """<style>
.awtsl-table { overflow-x: auto; }
.awtsl-table table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
.awtsl-table caption { caption-side: top; text-align: left; font-weight: 600; color: inherit; padding: 0 0 0.35rem; }
.awtsl-table th, .awtsl-table td { padding: 0.22rem 0.6rem; text-align: right; }
.awtsl-table td, .awtsl-table th[scope=row] { white-space: nowrap; font-weight: 400; }
.awtsl-table tr > :first-child { text-align: left; }
.awtsl-table thead th { font-weight: 600; vertical-align: bottom; }
.awtsl-table thead, .awtsl-table tfoot { border-block: 1px solid rgba(128, 128, 128, 0.45); }
.awtsl-table tbody tr:hover { background: rgba(128, 128, 128, 0.08); }
.awtsl-table td.best { font-weight: 700; background: rgba(59, 130, 214, 0.14); }
.awtsl-table a { color: inherit; text-decoration: none; }
.awtsl-table a:hover { text-decoration: underline; }
.awtsl-table small { opacity: 0.65; font-weight: 400; }
</style>"""


def choose_corpora() -> list[str]:
    experiment = state.current()
    in_use = [*experiment.source, experiment.target]
    titles = {name: controls.corpus_title(name) for name in (*library().names(), *in_use)}
    first = DEMO_NAMES if set(in_use) <= set(DEMO_NAMES) else in_use
    return _settings.several("Corpora", "corpus", titles, first, max_selections=MOST_CORPORA)


def choose_plan() -> Plan:
    papers = {"own": "None", **{name: paper.title for name, paper in PAPERS.items()}}
    hint = "Sets everything else to that paper's experiment, and shows its figures alongside."
    preset = _settings.one("Preset", "preset", papers, "own", then=_apply_preset, help=hint)
    start = _starting_plan(preset)
    titles = {name: controls.method_title(name) for name in method_names() if name != "none"}
    plan = replace(
        start,
        methods=_settings.several("Methods", "method", titles, start.methods),
        select=_settings.one("Weights", "select", CHOICES, start.select),
    )
    if plan.select == "defaults":
        return plan
    sizes = {"around": "Around the defaults", "paper": "The papers' grids, where there is one"}
    paper_grids = _settings.one("Search", "grid", sizes, "paper" if start.paper_grids else "around") == "paper"
    trials = _settings.number("Trials for each method and pair", "trials", TRIALS, start.trials)
    return replace(plan, paper_grids=paper_grids, trials=trials)


def choose_setup(plan: Plan) -> Plan:
    start, setup = plan.experiment("source", "target", "pca"), {}
    for name, (label, options) in _SETUP.items():
        setup[name] = _settings.one(
            label, name, {one: controls.option_title(one) for one in options or feature_titles()}, getattr(start, name)
        )
    sizes = {0: "All", **{size: f"{size:,}" for size in (250, 500, 1000, 2500, 5000)}}
    setup["max_clips"] = _settings.one("Most clips a side", "max_clips", sizes, 0, help="Takes a stratified subsample.")
    metric = _settings.one("Score", "metric", {"uar": "UAR", "accuracy": "Accuracy"}, plan.metric)
    return replace(plan, setup={**plan.setup, **setup}, metric=metric)


def choose_emotions(plan: Plan, datasets: Sequence[Dataset]) -> Plan:
    preset = plan.setup.get("emotions", ())
    titles = {label: label for label in sorted({*labels_of(*datasets), *preset})}
    hint = "The papers' five, else those that all share"
    emotions = _settings.several("Emotions", "emotion", titles, preset, placeholder=hint)
    return replace(plan, setup={**plan.setup, "emotions": tuple(emotions)})


def _starting_plan(preset: str) -> Plan:
    return Plan.of_paper(preset) if preset in PAPERS else Plan()


def _apply_preset(preset: str) -> None:
    plan = _starting_plan(preset)
    values = {name: [plan.setup.get(name, getattr(Experiment, name))] for name in _SETUP}
    values |= {"method": list(plan.methods), "emotion": list(plan.setup.get("emotions", ()))}
    values |= {"select": [plan.select], "metric": [plan.metric], "grid": ["paper" if plan.paper_grids else "around"]}
    for name, value in values.items():
        _settings.write(name, value)


def draw(comparison: Comparison, bar: DeltaGenerator) -> None:
    report, pairs = ComparisonTables(comparison), comparison.usable_pairs
    st.html(_STYLE)
    scores, recall, weights, *published = st.tabs(
        ["Scores", "Recall of each emotion", "Weights used", *(["As published"] if report.paper else [])]
    )
    with scores:
        _show(report.scores())
        if len(report.summaries) > 1:
            table, plot = st.columns([3, 2], gap="medium")
            with table:
                _show(report.means())
            with plot:
                figure = gains_figure(report.summaries, report.metric, report.caveats())
                charts.show(figure, "Gains over normalising", key="gains")
    with recall:
        if pairs:
            titles = [pair.title for pair in pairs]
            _show(report.recall(pairs[titles.index(st.selectbox("Pair", titles, width=420))]))
    with weights:
        _show(report.weights())
    if report.paper:
        with published[0]:
            _show(published_table(report.paper))
    with bar:
        for suffix, (label, mime) in _FILES.items() if comparison.finished else ():
            download(label, partial(FORMATS[suffix], comparison), f"comparison{suffix}", mime)
        with st.popover("Command", icon=":material/terminal:"):
            st.code(compare_command(comparison), "bash", wrap_lines=True)


def _show(table: Table) -> None:
    st.html(f'<div class="awtsl-table">{table_as_html(table, _link)}</div>')
    if table.notes:
        st.caption(told(" ".join(table.notes)))


def _link(experiment: Experiment) -> str:
    return f"./?{urlencode(to_query([experiment]), doseq=True)}"
