"""Explore: one experiment, its sliders, and what adaptation did."""

import streamlit as st

from pages.widgets import clips, frame, history, inside, scoreboard, take_away
from pages.widgets.explore_setup import choose_experiments
from pages.widgets.fitting import fit
from pages.widgets.overview import Overview

frame.enter()

DEEPER = {
    "Inside": inside.show_inside,
    "Iterations": inside.show_iterations,
    "Clips": clips.show,
    "History": history.show,
    "Take away": take_away.show,
}

with st.container(key="explore"):
    task, experiments, title_bar = choose_experiments()
    scores = st.container()
    first, *others = st.tabs(["Overview", *DEEPER], key="depth", on_change="rerun")
    with first:
        overview = Overview() if first.open else None

    results = fit(task, experiments, overview.side if overview else None)
    history.record(results)
    with scores:
        scoreboard.show(results)
    with title_bar:
        history.pin_button(results[0])
    if overview:
        overview.show(results)
    for tab, show in zip(others, DEEPER.values(), strict=True):
        if tab.open:
            with tab:
                show(results)
