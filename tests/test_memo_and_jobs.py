import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from awtsl_core import jobs
from awtsl_core.errors import Cancelled
from awtsl_core.memo import Memo, digest


def test_a_digest_sees_one_cell_of_a_large_array():
    large = np.zeros((2000, 1582), np.float32)
    before = digest(large)
    large[1234, 567] = 1e-30
    assert digest(large) != before
    assert digest(large.reshape(1582, 2000)) != digest(large)


def test_a_memo_keeps_what_was_used_last_within_its_capacity():
    memo = Memo(5, len)
    for key in ("aa", "bb", "aa", "cc"):
        memo.get(key, lambda key=key: key)
    assert [memo.get(key, str) for key in ("aa", "cc", "bb")] == ["aa", "cc", ""]


def test_threads_compute_a_key_once_and_a_failure_is_not_kept():
    memo, calls = Memo(4), []
    with pytest.raises(ZeroDivisionError):
        memo.get("key", lambda: 1 / 0)

    def slow():
        calls.append(threading.Event().wait(0.05))
        return 7

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: memo.get("key", slow), range(4))) == [7] * 4
    assert len(calls) == 1


def test_a_job_is_found_again_and_can_be_cancelled():
    def work(job):
        for step in range(10_000):
            job.report(step, 10_000)
            threading.Event().wait(0.001)

    job = jobs.start("endless", work)
    assert jobs.start("endless", work) is job
    job.cancel()
    with pytest.raises(Cancelled):
        job.result()
    jobs.forget("endless")
    assert jobs.find("endless") is None
