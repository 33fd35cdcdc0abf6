"""Getting corpora's features for a page, as background jobs that outlive the page's run."""

import time
from collections.abc import Sequence
from functools import partial
from typing import NoReturn

import streamlit as st

from awtsl_core.corpora.corpus import Corpus
from awtsl_core.corpora.library import Library
from awtsl_core.dataset import Dataset
from awtsl_core.errors import InputError
from awtsl_core.features import OPENSMILE_TERMS, uses_opensmile
from awtsl_core.features.extraction import DownloadNeeded, asking_before_download
from awtsl_core.loading import load_dataset
from awtsl_core.plaintext import for_markdown
from awtsl_core.runtime import jobs, store
from pages.widgets.common.progress import bar, cancel_button
from pages.widgets.common.session import library, show_error

_UNSEEN_SECONDS = 0.5  # work that ends within this time draws nothing
_REFRESH_SECONDS = 0.25


def require_datasets(names: Sequence[str | Corpus], features: str) -> list[Dataset]:
    """The corpora's features, in order. Until they are ready this shows progress, and the page goes no further."""
    loading = _Loading(library(), names, features)
    if not loading.wait(_UNSEEN_SECONDS):
        _show_progress(loading)
    if loading.cancelled:
        _show_paused(loading)
    for name, job in loading.jobs.items():
        if job.error is not None:
            loading.forget(name)  # so that the next run tries again
            _show_error(loading, job.error)
    for name in loading.jobs:
        loading.forget(name)
    return [loading.jobs[name].result() for name in names]


class _Loading:
    """One job a corpus, known by its visitor rather than by its session, so that a reloaded page finds it again."""

    def __init__(self, corpora: Library, names: Sequence[str | Corpus], features: str) -> None:
        self.features = features
        self._corpora = corpora
        self.may_download = st.session_state.get(f"may download {features}", False)
        self.jobs = {name: self._start(name) for name in dict.fromkeys(names)}

    @property
    def cancelled(self) -> bool:
        return any(job.cancelled for job in self.jobs.values())

    def wait(self, seconds: float) -> bool:
        """Whether there is nothing more to wait for: every job has ended, or one has failed or been cancelled."""
        deadline = time.monotonic() + seconds
        ended = not self.cancelled and all(job.wait(deadline - time.monotonic()) for job in self.jobs.values())
        return ended or any(job.cancelled or job.error for job in self.jobs.values())

    def cancel(self) -> None:
        for job in self.jobs.values():
            if job.running:
                job.cancel()

    def resume(self) -> None:
        for name, job in self.jobs.items():
            if job.cancelled:
                self.forget(name)

    def allow_download(self) -> None:
        st.session_state[f"may download {self.features}"] = True

    def forget(self, name: str | Corpus) -> None:
        if jobs.find(self._key(name)) is self.jobs[name]:  # another tab may have started a newer one
            jobs.forget(self._key(name))

    def _key(self, name: str | Corpus) -> tuple[str | None, ...]:
        return "features", self._corpora.visitor, name.version if isinstance(name, Corpus) else name, self.features

    def _start(self, name: str | Corpus) -> jobs.Job[Dataset]:
        def work(job: jobs.Job[Dataset]) -> Dataset:
            load = partial(load_dataset, name, self.features, library=self._corpora, progress=job.report)
            try:
                with asking_before_download():
                    dataset = load()
            except DownloadNeeded:
                if not self.may_download:
                    raise
                job.about = "downloading the model…"
                dataset = load()
            return load() if job.total else dataset  # the corpus may have been edited during a long extraction

        # An outcome that nobody collected may be out of date: the corpus may have changed since.
        if (old := jobs.find(self._key(name))) and not old.running and not old.cancelled:
            jobs.forget(self._key(name))
        return jobs.start(self._key(name), work, name.name if isinstance(name, Corpus) else name)


def _show_progress(loading: _Loading) -> None:
    panel = st.empty()
    with panel.container(border=True):
        st.markdown(f"**Extracting {for_markdown(loading.features)} features**")
        bars = [(st.empty(), job) for job in loading.jobs.values()]
        with st.container(horizontal=True, vertical_alignment="center"):
            cancel_button(loading.cancel, "extraction")
            terms = OPENSMILE_TERMS if uses_opensmile(loading.features) else ""
            st.caption(f"This happens once, and carries on if you leave the page. {terms}")
    while True:
        for place, job in bars:  # Streamlit interrupts a run only when it draws, so draw even if nothing has changed
            bar(job, _status(job), place)
        if loading.wait(_REFRESH_SECONDS):
            break
    panel.empty()


def _status(job: jobs.Job[Dataset]) -> str:
    if not job.running:
        state = "ready"
    elif store.locked.is_set():
        state = store.WAITING.format("feature store")
    elif not job.total:
        state = job.about or "getting ready…"
    else:
        state = f"{job.done:,} of {job.total:,} clips"
    return f"{for_markdown(job.title)}: {state}"


def _show_paused(loading: _Loading) -> NoReturn:
    names = ", ".join(for_markdown(job.title) for job in loading.jobs.values() if job.cancelled)
    st.info(f"Extraction of {names} is paused. The finished clips are kept.", icon=":material/pause_circle:")
    st.button("Resume", icon=":material/play_arrow:", type="primary", on_click=loading.resume)
    st.stop()


def _show_error(loading: _Loading, error: Exception) -> NoReturn:
    if isinstance(error, DownloadNeeded):
        if loading.may_download:  # the job began before the click
            st.rerun()
        st.info(for_markdown(str(error)), icon=":material/download:")
        st.button("Download and continue", type="primary", on_click=loading.allow_download)
    elif isinstance(error, InputError):
        show_error(error)
        st.button("Try again", icon=":material/refresh:")
    else:
        raise error
    st.stop()
