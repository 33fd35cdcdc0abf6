"""Running trials on a Dask cluster. The features travel as a plugin, which each worker gets once, late joiners too."""

import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, as_completed, get_worker

from awtsl_core.errors import InputError
from awtsl_core.experiments.version import code_version
from awtsl_core.runtime.workers import TICK_SECONDS
from awtsl_core.studies.trials import Outcome, Runner, Running, Trial

CONNECT_SECONDS = 10

#: A study that has had no worker for this long stops. Its finished trials are kept.
IDLE_SECONDS = 120


class Features(WorkerPlugin):
    def __init__(self, runner: Runner) -> None:
        self.runner, self.version = runner, code_version()


def _work(trial: Trial, plugin: str) -> Outcome:
    features: Any = get_worker().plugins[plugin]
    if features.version != code_version():
        return Outcome(error="A worker runs another version of awtsl; install this one on every machine.")
    return features.runner(trial)


def run_on_cluster(runner: Runner, trials: Sequence[Trial], address: str) -> Running:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError):
        raise InputError(f"No Dask scheduler answers at {address}; start one, or leave --scheduler out.") from None
    plugin = f"awtsl-{secrets.token_hex(8)}"
    try:
        client.register_plugin(Features(runner), plugin)
        yield from _collect(client, trials, plugin)
    except ImportError as error:
        raise InputError(f"The cluster lacks {error.name or 'awtsl'}; install awtsl on every machine.") from None
    except OSError as error:
        raise InputError(f"The cluster at {address} was lost ({error}); run this again to resume.") from None
    finally:
        with suppress(Exception):  # the scheduler may be gone
            client.unregister_worker_plugin(plugin)
        client.close()


def _collect(client: Client, trials: Sequence[Trial], plugin: str) -> Running:
    futures = client.map(_work, trials, plugin=plugin, key=[f"trial-{trial.key}{plugin[-16:]}" for trial in trials])
    trial_of = dict(zip(futures, trials, strict=True))
    ready, alive = as_completed(futures, loop=client.loop), time.monotonic()
    while trial_of:
        finished = (
            [(trial_of.pop(future), _outcome(future)) for future in ready.next_batch(False)]
            if ready.has_ready()
            else []
        )
        if not finished:
            time.sleep(TICK_SECONDS)
        if client.status != "running":
            raise ConnectionError("its scheduler stopped")
        if finished or client.nthreads():
            alive = time.monotonic()
        elif time.monotonic() - alive > IDLE_SECONDS:
            raise ConnectionError(f"it has had no worker for {IDLE_SECONDS} s")
        yield finished


def _outcome(future: Any) -> Outcome:
    if future.cancelled():
        raise ConnectionError("its scheduler dropped the trials")
    try:
        return future.result()
    except KilledWorker:
        return Outcome(error="This trial killed every worker that tried it, perhaps for lack of memory.")
    except OSError:
        raise
    except Exception as error:
        return Outcome(error=f"A worker could not run this trial ({type(error).__name__}: {error}).")
