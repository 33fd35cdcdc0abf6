"""What runs inside a local worker process. Its imports wait, so that the parent can start all its workers at once."""

import os
import pickle
import signal
import threading
import time
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from awtsl_core.studies.trials import Corpora, Outcome, Trial

_packed = b""


def begin(packed_corpora: bytes, parent: int) -> None:
    global _packed
    _packed = packed_corpora
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends its workers
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def work(trial: "Trial") -> "Outcome":
    from awtsl_core.studies.trials import run_trial

    return run_trial(_corpora(), trial)


@cache
def _corpora() -> "Corpora":
    global _packed
    corpora, _packed = pickle.loads(_packed), b""
    return corpora


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end its workers. On POSIX they then get another parent, and can tell."""
    while os.name != "posix" or os.getppid() == parent:
        time.sleep(0.3)
    os._exit(1)
