"""Settings that live in both the URL and the session, and which of the two wins when they differ."""

import time
from collections.abc import Sequence

import streamlit as st

#: For this long after a change, a run may still arrive with the browser's old URL.
_LAG_SECONDS = 2


def begin(page: str) -> None:
    """Decide, once a run, whether the URL overrules the session."""
    settled = time.monotonic() - st.session_state.get("changed at", 0) > _LAG_SECONDS
    st.session_state["url leads"] = settled or page != st.session_state.get("page")
    st.session_state["page"] = page


def leads() -> bool:
    """Whether this run's URL overrules the session, as it does after a link or the Back button."""
    return st.session_state["url leads"]


def everything() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def keep(key: str, value: object) -> None:
    """Store in the session something that the URL holds too."""
    if st.session_state.get(key) != value:
        st.session_state[key], st.session_state["changed at"] = value, time.monotonic()


def read(key: str, default: Sequence[str] = ()) -> list[str]:
    linked, kept = st.query_params.get_all(key), st.session_state.get(f"kept {key}")
    found = (linked or kept if leads() else kept or linked) or default
    return [value for value in dict.fromkeys(found) if value]


def write(key: str, values: Sequence[object]) -> None:
    texts = [str(value) for value in values] or [""]
    keep(f"kept {key}", texts)
    if st.query_params.get_all(key) != texts:
        st.query_params[key] = texts
