"""The ladder as a row of cards, each with a bar as long as its score."""

from typing import Any

import streamlit as st

from awtsl_core.report.ladder import Rung
from awtsl_core.report.summary import describe_score
from pages.widgets.common import jargon

_UAR = (
    "The share of each emotion's clips that is recognised, averaged over the emotions: unweighted average recall (UAR)."
)


def rung_card(rung: Rung, lesson: str | None = None, **metric: Any) -> None:
    """`metric` goes to `st.metric`."""
    meaning, lesson = jargon.RUNGS.get(rung.name, ("adapted", lesson))
    with card():
        score_bar(rung, jargon.linked(rung.name, lesson), meaning, **metric)


def score_bar(rung: Rung, label: str, meaning: str = "", **metric: Any) -> None:
    """The inside of a card. `label` is Markdown."""
    hint = _UAR + (f" {describe_score(rung.score)}." if rung.score else "")
    st.metric(label, "–" if rung.uar is None else f"{100 * rung.uar:.1f}", **{"help": hint, **metric})
    st.html(f'<div class="awtsl-rung{" method" * rung.is_method}"><i style="width:{rung.uar or 0:.1%}"></i></div>')
    interval = "{:.0f}–{:.0f}".format(*(100 * end for end in rung.score.interval)) if rung.score else ""
    st.caption(" · ".join(filter(None, [meaning, interval])))


def card() -> Any:
    return st.container(border=True, gap=None, height="stretch")
