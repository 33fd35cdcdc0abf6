"""The browser's experiment, and the one beside it. Every page shares them, and the URL always holds them."""

import time
from collections.abc import Sequence
from typing import Any, NoReturn

import streamlit as st

from awtsl_core.errors import InputError
from awtsl_core.evaluation.experiment import Experiment
from awtsl_core.export.link import Query, from_query, only_experiment, to_query, with_automatic, without_automatic
from awtsl_core.plaintext import for_markdown

FIRST = Experiment("demo-studio", "demo-telephone")


#: For this long after a change, a run may still arrive with the browser's old URL.
_URL_LAG_SECONDS = 2


def restore(page: str) -> None:
    """Adopt the URL's experiment if this session did not write it; otherwise put ours back in the URL."""
    settled = time.monotonic() - st.session_state.get("changed at", 0) > _URL_LAG_SECONDS
    st.session_state["url leads"] = settled or page != st.session_state.get("page")
    st.session_state["page"] = page
    chosen = None if "experiments" in st.session_state else [FIRST]
    if url_leads() and _in_url() and _in_url() != st.session_state.get("query"):
        try:
            chosen = from_query(without_automatic(_in_url()), FIRST)
        except InputError as error:
            st.warning(f"This link could not be opened. {for_markdown(str(error))}", icon=":material/link_off:")
    if chosen:
        choose(chosen)
    else:
        _write(query())


def url_leads() -> bool:
    """Whether this run's URL overrules the session, as it does after a link or the Back button."""
    return st.session_state["url leads"]


def keep(key: str, value: object) -> None:
    """Store in the session something that the URL holds too."""
    if st.session_state.get(key) != value:
        st.session_state[key], st.session_state["changed at"] = value, time.monotonic()


def experiments() -> list[Experiment]:
    """One, or two that differ only in their methods."""
    return list(st.session_state["experiments"])


def current() -> Experiment:
    return experiments()[0]


def query() -> Query:
    return st.session_state["query"]


def choose(chosen: Sequence[Experiment]) -> None:
    st.session_state["experiments"] = list(chosen)
    _write(to_query(chosen))


def update(**changes: Any) -> None:
    """Change the set-up that both methods share. Other corpora start from their own default emotions."""
    if changes.keys() & {"source", "target"}:
        changes = {"emotions": (), "max_clips": 0} | changes
    choose([experiment.replace(**changes) for experiment in experiments()])


def update_method(slot: int, **changes: Any) -> None:
    """Change the first method (slot 0) or the one beside it (slot 1), or its weights."""
    chosen = experiments()
    base = chosen[slot] if slot < len(chosen) else chosen[0].replace(params={})
    chosen[slot : slot + 1] = [base.replace(**changes)]
    choose(chosen)


def publish(pinned: Sequence[Experiment], relaxed: Sequence[Experiment]) -> None:
    """Give the URL the experiments with every value written out, and keep those whose defaults can follow the data."""
    st.session_state["experiments"] = list(relaxed)
    _write(with_automatic(to_query(pinned), to_query(relaxed)))


def open_in_explore(experiment: Experiment) -> NoReturn:
    choose([experiment])
    follow("explore", query())


def follow(page: str, link: Query) -> NoReturn:
    """Go to a page, even the present one, as if by a link."""
    st.session_state["page"] = None
    st.switch_page(f"pages/{page}.py", query_params=link)


def _write(new: Query) -> None:
    keep("query", new)
    if new != _in_url():
        others = {name: st.query_params.get_all(name) for name in st.query_params if name not in _in_url()}
        st.query_params.from_dict(new | others)


def _in_url() -> Query:
    """The part of the URL that is about the experiment: a page may keep more there."""
    return only_experiment({name: st.query_params.get_all(name) for name in st.query_params})
