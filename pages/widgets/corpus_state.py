"""What the parts of the Corpora page share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from awtsl_core.errors import InputError
from awtsl_core.jobs import Job
from awtsl_core.plaintext import for_markdown
from pages.widgets.session import show_error

CHOSEN = "corpora_chosen"


@contextmanager
def refusals_shown() -> Iterator[None]:
    """Show an `InputError` in place, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        show_error(error)


@st.fragment(run_every=0.5)
def watch(job: Job[Any], cancellable: bool = False) -> None:
    """A bar that leaves the page usable, and redraws the page when the job ends."""
    if not job.running:
        st.rerun()
    st.progress(job.done / job.total if job.total else 0.0, for_markdown(job.title) + (job.time_left or "…"))
    if cancellable:
        st.button("Cancel", icon=":material/stop_circle:", on_click=job.cancel)
