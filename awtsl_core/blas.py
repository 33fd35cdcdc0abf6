"""Every limit on BLAS's threads. They wait for each other, so a fit stalls if other work wants one of their cores."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

#: The environment of a process that must use one thread.
ONE_THREAD = {f"{name}_THREADS": "1" for name in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")}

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


@cache
def spare_a_core() -> None:
    """From now on, leave one core free of BLAS, for the browser."""
    from joblib import cpu_count
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController().select(user_api="blas")
    pools.limit(limits=min([max(cpu_count() - 1, 1), *(pool["num_threads"] for pool in pools.info())]))
