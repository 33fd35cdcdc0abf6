"""Running one task a clip on every core."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

_lock = threading.Lock()
_holders = 0
_limit = ExitStack()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread. The setting is the whole process's, so the last of several holders restores it."""
    from threadpoolctl import threadpool_limits

    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(threadpool_limits(1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()


def on_all_cores(task: Callable[[T], object], items: Iterable[T], tick: Callable[[], None] = lambda: None) -> None:
    """Run `task` on each item, and `tick` on the calling thread as they finish. An exception in either stops all.

    Only a few tasks are queued at a time, because Python finishes a pool's whole queue before it exits.
    """
    from joblib import cpu_count

    cores, waiting = cpu_count(), iter(items)
    pool = ThreadPoolExecutor(cores)
    try:
        queued = {pool.submit(task, item) for item in islice(waiting, 4 * cores)}
        while queued:
            finished, queued = wait(queued, return_when=FIRST_COMPLETED)
            for future in finished:
                future.result()
            queued |= {pool.submit(task, item) for item in islice(waiting, len(finished))}
            tick()
    finally:
        pool.shutdown(cancel_futures=True)
