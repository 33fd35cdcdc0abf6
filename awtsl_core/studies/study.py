"""A set of trials and their outcomes so far: what Tune and Compare are both views of."""

import threading
from collections.abc import Iterable
from contextlib import closing
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING

from awtsl_core.errors import InputError
from awtsl_core.jobs import Progress, no_progress
from awtsl_core.memo import digest
from awtsl_core.studies.store import TrialStore
from awtsl_core.studies.trials import Corpora, Outcome, Trial

if TYPE_CHECKING:
    from awtsl_core.studies.local import Running

MOST_TRIALS = 200_000

#: Each study takes every core, so in one app this many run at once and the rest wait their turn.
_turns = threading.Semaphore(2)


class Study:
    """Starts with the outcomes that are stored. Another thread may read `outcomes` while `run` adds to it."""

    def __init__(self, corpora: Corpora, trials: Iterable[Trial]) -> None:
        self.corpora = corpora
        self.trials = list({trial.key: trial for trial in trials}.values())
        self._store = TrialStore()
        self.outcomes: dict[str, Outcome] = self._store.find(self.trials)
        self.notes: list[str] = []

    @cached_property
    def fingerprint(self) -> str:
        return digest([trial.key for trial in self.trials])

    @property
    def finished(self) -> bool:
        return len(self.outcomes) == len(self.trials)

    def run(self, progress: Progress = no_progress, *, workers: int = 0, scheduler: str = "") -> None:
        """Run the trials that have no outcome, on `workers` processes (0 for every core) or on a Dask cluster.

        Raises:
            Cancelled: `progress` raised it. The finished trials are kept.
            InputError: The cluster cannot be used.
        """
        if workers < 0:
            raise InputError(f"The number of workers cannot be {workers}; leave it out to use every core.")
        progress(len(self.outcomes), len(self.trials))
        if self.finished:
            return
        while not _turns.acquire(timeout=0.1):
            progress(len(self.outcomes), len(self.trials))
        try:
            with closing(self._start(workers, scheduler)) as running:
                for finished in running:
                    for trial, outcome in finished:
                        self._keep(trial, outcome)
                    progress(len(self.outcomes), len(self.trials))
        finally:
            _turns.release()

    def _start(self, workers: int, scheduler: str) -> "Running":
        pending = [trial for trial in self.trials if trial.key not in self.outcomes]
        if scheduler:
            if not find_spec("distributed"):
                raise InputError('--scheduler needs Dask; in the project\'s folder, run pip install ".[cluster]".')
            from awtsl_core.studies.cluster import run_on_cluster

            return run_on_cluster(self.corpora, pending, scheduler)
        from awtsl_core.studies.local import run_here, run_on_cores

        return run_here(self.corpora, pending) if workers == 1 else run_on_cores(self.corpora, pending, workers)

    def _keep(self, trial: Trial, outcome: Outcome) -> None:
        self.outcomes[trial.key] = outcome
        try:
            self._store.add(trial, outcome)
        except OSError as error:
            self.notes = [f"Trials could not be stored ({error.strerror}), so this run cannot be resumed."]
