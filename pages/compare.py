"""Compare: every ordered pair of some corpora × some methods, as the papers' tables."""

import streamlit as st

from awtsl_core.experiments.registry import method_version
from awtsl_core.studies.comparison import Comparison
from pages.widgets.common import frame, study_runs
from pages.widgets.common.extraction import require_datasets
from pages.widgets.common.session import library
from pages.widgets.compare import comparison

frame.enter()

with st.sidebar:
    names = comparison.choose_corpora()
    plan = comparison.choose_plan()

with st.container(key="explore"):
    title = f"Compare {len(plan.methods)} methods on {len(names) * (len(names) - 1)} pairs"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(title, anchor=False, width="stretch")
        setup = st.popover("Set-up", icon=":material/settings:", key="setup")
    with setup:
        plan = comparison.choose_setup(plan)
    if len(names) < 2:
        st.info("Choose at least two corpora. The Corpora page adds your own.", icon=":material/info:")
        st.stop()
    with st.container():
        datasets = require_datasets(names, plan.features)
    with setup:
        plan = comparison.choose_emotions(plan, datasets)
    corpora = dict(zip(names, datasets, strict=True))
    settings = *(dataset.fingerprint for dataset in datasets), repr(plan), *map(method_version, plan.methods)
    study_runs.show("compare", title, settings, lambda: Comparison(corpora, plan, library()), comparison.draw)
