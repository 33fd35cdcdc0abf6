"""Running a task for each clip, on a thread for each core."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_pools: dict[int, tuple[ThreadPoolExecutor, int]] = {}


def on_all_cores(task: Callable[[T], object], items: Iterable[T], tick: Callable[[], None] = lambda: None) -> None:
    """Run `task` on each item, and `tick` on the calling thread as they finish. An exception in either stops all.

    Callers share one thread a core, so extractions that overlap take no more memory than one. Each queues only a
    few tasks at a time, so they take turns, and Python, which finishes a pool's queue first, can exit promptly.
    """
    pool, cores = _pool()
    waiting = iter(items)
    queued = {pool.submit(task, item) for item in islice(waiting, 4 * cores)}
    try:
        while queued:
            finished, queued = wait(queued, return_when=FIRST_COMPLETED)
            for future in finished:
                future.result()
            queued |= {pool.submit(task, item) for item in islice(waiting, len(finished))}
            tick()
    finally:
        wait([future for future in queued if not future.cancel()])


def _pool() -> tuple[ThreadPoolExecutor, int]:
    from joblib import cpu_count  # it knows of CPU affinity and of containers' quotas

    with _lock:
        if (process := os.getpid()) not in _pools:  # threads do not survive a fork
            _pools[process] = ThreadPoolExecutor(cpu_count(), "clips"), cpu_count()
        return _pools[process]
