"""One click from the demo voices to real speech: fetch Emo-DB and RAVDESS, and open on them."""

import streamlit as st

from awtsl_core.corpora.downloads import DOWNLOADS
from awtsl_core.corpora.library import Library
from awtsl_core.corpora.limits import size_in_words
from awtsl_core.errors import Cancelled
from awtsl_core.runtime import jobs
from pages.widgets.common import state
from pages.widgets.common.progress import watch
from pages.widgets.common.session import library, refusals_shown

_SOURCE, _TARGET = "ravdess", "emodb"
_JOB = "real speech"


def offer() -> None:
    """Draw the button with the corpora's terms, or the download's progress. A visitor cannot download."""
    corpora = library()
    missing = [name for name in (_TARGET, _SOURCE) if name not in corpora.names()]
    if job := jobs.find(_JOB) if corpora.visitor is None else None:
        if job.running:
            watch(job, cancellable=True)
            return
        jobs.forget(_JOB)
        if not isinstance(job.error, Cancelled):
            with refusals_shown():
                job.result()
                _open()
                st.rerun()
    if missing and corpora.visitor is not None:
        return
    if st.button("Try real speech", icon=":material/record_voice_over:", width="stretch"):
        if missing:
            jobs.start(_JOB, lambda job: _fetch(corpora, missing, job), "Fetching real speech").wait(0.5)
        else:
            _open()
        st.rerun()
    if missing:
        wanted = [DOWNLOADS[name] for name in missing]
        named = " and ".join(f"[{one.title}]({one.page}) ({one.terms.partition(':')[0]})" for one in wanted)
        st.caption(f"Fetches {named}, {size_in_words(sum(one.size for one in wanted))}, and accepts their terms.")


def _fetch(corpora: Library, names: list[str], job: jobs.Job[None]) -> None:
    for name in names:
        job.title = f"Fetching {DOWNLOADS[name].title}"
        corpora.download(name, progress=job.report)


def _open() -> None:
    state.update(source=[_SOURCE], target=_TARGET)
