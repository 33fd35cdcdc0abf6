"""Running a study from a page. A run belongs to its visitor, not to a session, so it outlives a reload."""

import logging
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.errors import Cancelled, InputError
from awtsl_core.plaintext import for_markdown
from awtsl_core.runtime import jobs
from awtsl_core.runtime.cache import digest
from awtsl_core.runtime.jobs import Job
from awtsl_core.studies.study import Study
from pages.widgets.common import state, url
from pages.widgets.common.progress import bar, cancel_button
from pages.widgets.common.session import library, show_error

S = TypeVar("S", bound=Study)

_REFRESH_SECONDS = 0.8

#: On the demo voices, a page's first study starts by itself if it has no more trials than this.
_UNASKED_TRIALS = 60


@dataclass(frozen=True)
class _Run:
    study: Study
    page: str
    query: dict[str, list[str]]


def show(
    page: str, title: str, settings: Hashable, build: Callable[[], S], draw: Callable[[S, DeltaGenerator], None]
) -> None:
    """The bar that runs, cancels and resumes the study, then `draw`, again and again while trials finish.

    `draw` gets the study, and the bar to put its own buttons in. `settings` differs whenever `build`'s study would.
    """
    key = "study", library().visitor, settings

    def start(study: S) -> Job[None]:
        if (old := jobs.find(key)) and not old.running:
            jobs.forget(key)
        return jobs.start(key, lambda job: _work(study, job), title, _Run(study, page, url.everything()))

    job = jobs.find(key)
    study: S = job.about.study if job else build()
    first_look = st.session_state.setdefault(f"first {page} study", settings) == settings
    quick = len(study.trials) <= _UNASKED_TRIALS and all(corpus.synthetic for corpus in study.corpora.values())
    if job is None and (study.finished or (first_look and quick)):
        job = start(study)
        study = job.about.study  # another tab may have started it first
        job.wait(0.3)
    live = bool(job and job.running)

    @st.fragment(run_every=_REFRESH_SECONDS if live else None)
    def body() -> None:
        if job and live and not job.running:
            st.rerun()
        toolbar = st.container(horizontal=True, vertical_alignment="center", key="study-bar")
        with toolbar:
            if job and live:
                _progress(study, job)
            elif _offer(study, job):
                start(build())
                st.rerun()
        draw(study, toolbar)

    with st.container():  # always there, so that the study keeps its place on the page
        _show_others(key)
    body()


def _work(study: Study, job: Job[None]) -> None:
    try:
        study.run(job.report)
    except (Cancelled, InputError):
        raise
    except Exception:
        logging.getLogger("awtsl").exception("A study failed")
        raise


def _progress(study: Study, job: Job[None]) -> None:
    cancel_button(job.cancel, "study", disabled=job.cancelled)
    bar(job, f"Carries on if you leave the page: {len(study.outcomes):,} of {len(study.trials):,} trials")


def _offer(study: Study, job: Job[None] | None) -> bool:
    """Say where the study stands, with the button that moves it on. Returns whether that was pressed."""
    done, total = len(study.outcomes), len(study.trials)
    failed = sum(bool(outcome.error) for outcome in study.outcomes.values())
    error = job.error if job else None
    if study.finished and not error:
        pressed = bool(failed) and st.button(f"Retry {failed:,} failed", icon=":material/refresh:")
        st.caption(f":material/check_circle: All {total:,} trials have ended.")
        return pressed
    begun = job or done > 1  # the defaults' trial is shared by every search
    pressed = st.button("Resume" if begun else "Run", icon=":material/play_arrow:", type="primary")
    if error and not isinstance(error, Cancelled):
        show_error(f"The run stopped: {error}")
    else:
        stopped = "Cancelled. " if error else ""
        st.caption(f"{stopped}{done:,} of {total:,} trials are finished. They run on every core, and are kept.")
    return pressed


def _show_others(key: tuple[object, ...]) -> None:
    """This visitor's runs with other settings, which would otherwise be out of reach."""
    for other, job in jobs.running().items():
        if isinstance(other, tuple) and other[:2] == key[:2] and other != key:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f":material/pending: Still running: {for_markdown(job.title)}", width="content")
                if st.button("Show", key=f"show {digest(other)}", type="tertiary"):
                    state.follow(job.about.page, job.about.query)
                st.button("Stop it", key=f"stop {digest(other)}", type="tertiary", on_click=job.cancel)
