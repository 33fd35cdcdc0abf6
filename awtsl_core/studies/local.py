"""Running trials on this machine: one process a core, each with one BLAS thread."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from joblib import cpu_count

from awtsl_core.features.threads import one_blas_thread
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
    """On `workers` processes, or one a core."""
    packed = pickle.dumps(dict(corpora))
    waiting = deque(trials)
    finished: SimpleQueue[tuple[Trial, Outcome]] = SimpleQueue()
    team = [_Worker(packed) for _ in range(min(workers or cpu_count(), len(trials)))]

    def serve(worker: _Worker) -> None:
        with suppress(IndexError):
            while True:
                trial = waiting.popleft()
                finished.put((trial, worker.run(trial) or worker.run(trial) or _DIED))

    threads = [threading.Thread(target=serve, args=(worker,), daemon=True) for worker in team]
    try:
        for thread in threads:
            thread.start()
        left = len(trials)
        while left:
            batch = []
            with suppress(Empty):
                batch.append(finished.get(timeout=TICK_SECONDS))
                while True:
                    batch.append(finished.get_nowait())
            left -= len(batch)
            yield batch
    finally:
        waiting.clear()
        for worker in team:
            worker.dismiss()


class _Worker:
    """A process that is started when it is needed, and again if it has died.

    A pool would not do. Python's runs the main script again in each process, which under Streamlit is the app; and
    when one process of a pool dies, every trial in flight fails with it.
    """

    def __init__(self, packed_corpora: bytes) -> None:
        self._packed = packed_corpora
        self._process: Any = None
        self._dismissed = False
        self._lock = threading.Lock()

    def run(self, trial: Trial) -> Outcome | None:
        """None if the process died."""
        try:
            with self._lock:
                if self._dismissed:
                    return None
                greeting = b"" if self._process else self._packed
                process = self._process = self._process or _start()
            process.stdin.write(greeting)
            pickle.dump(trial, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self._end()
            return None

    def dismiss(self) -> None:
        self._dismissed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            for pipe in (process.stdin, process.stdout):
                with suppress(OSError):
                    pipe.close()


def _start() -> Any:
    """With our import path, and in a session of its own, so that Ctrl-C reaches only the parent."""
    path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "awtsl_core.studies.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": path},
        start_new_session=True,
    )
