"""Work that runs on a thread of its own, so that it outlives the page run that started it."""

import threading
import time
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from awtsl_core.errors import Cancelled

T = TypeVar("T")

#: Called with (done, total) as long work goes on. Raising `Cancelled` from it is the one way to stop work.
Progress = Callable[[int, int], None]

_FINISHED_KEPT = 16


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a caller that does not watch."""


class Job(Generic[T]):
    """Runs `work(job)` at once. The work passes `job.report` on as its `Progress`."""

    def __init__(self, work: Callable[["Job[T]"], T], title: str = "", about: Any = None) -> None:
        self.title = title
        self.about = about  #: whatever a page that finds the job needs in order to show it
        self.done = 0
        self.total = 0
        self.error: Exception | None = None
        self._value: T
        self._first_report: tuple[float, int] | None = None
        self._cancel = threading.Event()
        self._finished = threading.Event()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def _run(self, work: Callable[["Job[T]"], T]) -> None:
        try:
            self._value = work(self)
        except Exception as error:  # handed to whoever asks for the result
            self.error = error
        finally:
            self._finished.set()

    def report(self, done: int, total: int) -> None:
        if self._first_report is None or total != self.total or done < self.done:
            self._first_report = time.monotonic(), done
        self.done, self.total = done, total
        if self.cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self._cancel.set()

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    @property
    def running(self) -> bool:
        return not self._finished.is_set()

    @property
    def time_left(self) -> str:
        """The end of a status line, such as ", about 40 s left"; empty until there is a pace to go by.

        The pace is that since the first report, so that work resumed from the store does not count as quick.
        """
        if self._first_report is None or self.done <= self._first_report[1]:
            return ""
        started, done_then = self._first_report
        seconds = (time.monotonic() - started) * (self.total - self.done) / (self.done - done_then)
        return f", about {max(1, seconds):.0f} s left" if seconds < 90 else f", about {seconds / 60:.0f} min left"

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job ended within this time."""
        return self._finished.wait(seconds)

    def result(self) -> T:
        """Wait for the end, then return the value or raise what the work raised."""
        self.wait()
        if self.error is not None:
            raise self.error
        return self._value


_jobs: dict[Hashable, Job[Any]] = {}
_lock = threading.Lock()


def start(key: Hashable, work: Callable[[Job[T]], T], title: str = "", about: Any = None) -> Job[T]:
    """The job known by `key`, started now if there is none. An ended job stays known until `forget`, or until old."""
    with _lock:
        if key not in _jobs:
            for old in [known for known, job in _jobs.items() if not job.running][:-_FINISHED_KEPT]:
                del _jobs[old]
            _jobs[key] = Job(work, title, about)
        return _jobs[key]


def find(key: Hashable) -> Job[Any] | None:
    return _jobs.get(key)


def running() -> dict[Hashable, Job[Any]]:
    with _lock:
        return {key: job for key, job in _jobs.items() if job.running and not job.cancelled}


def forget(key: Hashable) -> None:
    with _lock:
        _jobs.pop(key, None)
