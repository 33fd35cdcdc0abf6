"""Running trials on this machine: one process a core, each with one BLAS thread."""

import os
import pickle
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from awtsl_core.features.threads import one_blas_thread
from awtsl_core.studies import worker
from awtsl_core.studies.trials import Corpora, Outcome, Trial, run_trial

#: Yields the trials that have just finished, or none, several times a second. Closing it stops the work.
Running = Generator[list[tuple[Trial, Outcome]], None, None]

TICK_SECONDS = 0.1

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_DIED = Outcome(error="The process that ran this trial died twice, perhaps for lack of memory; try --workers 1.")


def run_here(corpora: Corpora, trials: Sequence[Trial]) -> Running:
    """One after another, in this process."""
    for trial in trials:
        with one_blas_thread():
            outcome = run_trial(corpora, trial)
        yield [(trial, outcome)]


def run_on_cores(corpora: Corpora, trials: Sequence[Trial], workers: int = 0) -> Running:
    """Each worker is a pool of its own, so a death is pinned on the one trial that it was running.

    These are loky's processes. Python's own would run the main script again, which under Streamlit is the app.
    """
    handover = pickle.dumps(dict(corpora)), os.getpid()
    pools: list[ProcessPoolExecutor] = []
    waiting, retried = deque(trials), set()
    running: dict[Future[Outcome], tuple[Trial, ProcessPoolExecutor]] = {}

    def start_next(pool: ProcessPoolExecutor | None = None) -> None:
        if not waiting:
            return
        if pool is None:
            pools.append(pool := ProcessPoolExecutor(1, initializer=worker.begin, initargs=handover, env=_ONE_THREAD))
        try:
            future = pool.submit(worker.work, waiting[0])
        except BrokenExecutor:  # it died between two trials
            start_next()
        else:
            running[future] = waiting.popleft(), pool

    try:
        for _ in range(workers or cpu_count()):
            start_next()
        while running:
            finished = []
            for future in wait(running, TICK_SECONDS, FIRST_COMPLETED).done:
                trial, pool = running.pop(future)
                try:
                    finished.append((trial, future.result()))
                except BrokenExecutor:
                    if trial.key in retried:
                        finished.append((trial, _DIED))
                    else:
                        retried.add(trial.key)
                        waiting.appendleft(trial)
                start_next(pool)
            yield finished
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)
