"""A local worker process. It reads pickles from its parent, the corpora and then trials, and writes back outcomes."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import Any

from awtsl_core.studies.trials import run_trial


def main() -> None:
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # so that nothing a library prints gets into a reply
    inbox: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox,), daemon=True).start()
    corpora = inbox.get()
    while True:
        outcome = run_trial(corpora, inbox.get())
        try:
            pickle.dump(outcome, replies)
            replies.flush()
        except OSError:
            os._exit(1)


def _listen(inbox: SimpleQueue[Any]) -> None:
    """The pipe closes when the parent ends, even if it is killed, and the worker then ends in mid-fit."""
    try:
        while True:
            inbox.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


if __name__ == "__main__":
    main()
