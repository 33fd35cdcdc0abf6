"""Finished trials on disk, so that a study resumes after a kill and no trial is run twice.

Each task has one file, with a line of JSON a trial. Lines are only ever appended, in one write each, so several
processes can share a file, and a kill can tear no line but its own. A line that does not check out is run again.
"""

import json
import shutil
import time
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from awtsl_core.home import home
from awtsl_core.studies.trials import Outcome, Trial
from awtsl_core.version import code_version

FORMAT = 1

#: Trials of another release are of no use to this one. They go once that release has added none for this long.
_KEPT_SECONDS = 30 * 24 * 3600


class TrialStore:
    def __init__(self) -> None:
        self._folder = home() / "trials" / f"v{FORMAT}-{code_version()}"

    def find(self, trials: Collection[Trial]) -> dict[str, Outcome]:
        """The outcomes that are stored, by their trials' keys."""
        wanted = {trial.key for trial in trials}
        return dict(found for task in {trial.task for trial in trials} for found in self._read(task, wanted))

    def add(self, trial: Trial, outcome: Outcome) -> None:
        """A failure is not kept, since it may be the machine's: the next run tries again.

        Raises:
            OSError: The disk is full or read-only.
        """
        if outcome.predicted is None:
            return
        if not self._folder.is_dir():
            self._folder.mkdir(parents=True, exist_ok=True)
            self._drop_other_releases()
        fields = [outcome.predicted.tolist(), outcome.circular, outcome.seconds, outcome.notes, outcome.params]
        text = json.dumps(fields, separators=(",", ":")).encode()
        with self._file(trial.task).open("ab", buffering=0) as file:
            file.write(b"\n" + b" ".join([trial.key.encode(), _checksum(trial.key.encode(), text), text]))

    def _read(self, task: str, wanted: set[str]) -> Iterator[tuple[str, Outcome]]:
        with suppress(OSError), self._file(task).open("rb") as file:
            for line in file:
                with suppress(ValueError):
                    key, checksum, text = line.rstrip().split(b" ", 2)
                    if key.decode() in wanted and checksum == _checksum(key, text):
                        predicted, circular, seconds, notes, params = json.loads(text)
                        places = np.array(predicted, np.int16)
                        yield key.decode(), Outcome(places, circular, seconds, tuple(notes), params=params)

    def _file(self, task: str) -> Path:
        return self._folder / f"{task}.txt"

    def _drop_other_releases(self) -> None:
        for folder in self._folder.parent.glob("v*-*"):
            with suppress(OSError):
                if time.time() - max(path.stat().st_mtime for path in (folder, *folder.iterdir())) > _KEPT_SECONDS:
                    shutil.rmtree(folder)


def _checksum(key: bytes, text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(key + text)
