"""Running a study from a page. A run belongs to its visitor, not to a session, so it outlives a reload."""

import logging
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from awtsl_core.errors import Cancelled, InputError
from awtsl_core.jobs import Job
from awtsl_core.memo import digest
from awtsl_core.plaintext import for_markdown
from awtsl_core.studies.study import Study
from pages.widgets import state
from pages.widgets.session import library, show_error

S = TypeVar("S", bound=Study)

_REFRESH_SECONDS = 0.8
_ENDED_KEPT = 8

#: On the demo voices, a page's first study starts by itself if it has no more trials than this.
_UNASKED_TRIALS = 60


@dataclass(frozen=True)
class _Run(Generic[S]):
    study: S
    job: Job[None]
    page: str
    query: dict[str, list[str]]


_runs: dict[tuple[str | None, Hashable], _Run[Any]] = {}
_lock = threading.Lock()


def show(
    page: str, title: str, settings: Hashable, build: Callable[[], S], draw: Callable[[S, DeltaGenerator], None]
) -> None:
    """The bar that runs, cancels and resumes the study, then `draw`, again and again while trials finish.

    `draw` gets the study, and the bar to put its own buttons in. `settings` differs whenever `build`'s study would.
    """
    key = library().visitor, settings
    query = {name: st.query_params.get_all(name) for name in st.query_params}

    def start(study: S | None = None) -> None:
        fresh = study or build()
        with _lock:
            if key not in _runs or not _runs[key].job.running:
                _runs.pop(key, None)
                _runs[key] = _Run(fresh, Job(lambda job: _work(fresh, job), title), page, query)
            for old in [known for known, run in _runs.items() if not run.job.running][:-_ENDED_KEPT]:
                del _runs[old]

    run = _runs.get(key)
    study: S = run.study if run else build()
    first_look = st.session_state.setdefault(f"first {page} study", settings) == settings
    quick = len(study.trials) <= _UNASKED_TRIALS and all(corpus.synthetic for corpus in study.corpora.values())
    if run is None and (study.finished or (first_look and quick)):
        start(study)
        run = _runs[key]
        run.job.wait(0.3)
    job = run.job if run else None
    live = bool(job and job.running)

    @st.fragment(run_every=_REFRESH_SECONDS if live else None)
    def body() -> None:
        if job and live and not job.running:
            st.rerun()
        bar = st.container(horizontal=True, vertical_alignment="center", key="study-bar")
        with bar:
            if job and live:
                _progress(study, job)
            elif _offer(study, job):
                start()
                st.rerun()
        draw(study, bar)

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
    done, total = len(study.outcomes), len(study.trials)
    st.button("Cancel", "cancel-study", icon=":material/stop_circle:", on_click=job.cancel, disabled=job.cancelled)
    st.progress(done / total, f"{done:,} of {total:,} trials{job.time_left}. This carries on if you leave the page.")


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


def _show_others(key: tuple[str | None, Hashable]) -> None:
    """This visitor's runs with other settings, which would otherwise be out of reach."""
    for other, run in list(_runs.items()):
        if other[0] == key[0] and other != key and run.job.running and not run.job.cancelled:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f":material/pending: Still running: {for_markdown(run.job.title)}", width="content")
                if st.button("Show", key=f"show {digest(other)}", type="tertiary"):
                    state.follow(run.page, run.query)
                st.button("Stop it", key=f"stop {digest(other)}", type="tertiary", on_click=run.job.cancel)
