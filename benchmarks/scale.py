"""How each method's time and memory grow with the clips: `python -m benchmarks.scale [METHOD ...]`.

RAVDESS and Emo-DB are enlarged by mixing random pairs of one speaker's clips of one emotion, with noise.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context

import numpy as np

from awtsl_core import Experiment, load_dataset
from awtsl_core.dataset import Dataset
from awtsl_core.errors import TooLargeError
from awtsl_core.experiments.running import evaluate
from awtsl_core.experiments.task import PAPERS_EMOTIONS, make_task
from awtsl_core.methods import METHOD_NAMES
from benchmarks.timing import corpus, print_table

SIZES = (700, 2_200, 7_000)


def enlarged(name: str, size: int) -> Dataset:
    real = load_dataset(corpus(name))
    real = real.take(np.isin(real.labels, PAPERS_EMOTIONS))
    rng = np.random.default_rng(0)
    rows = rng.integers(len(real), size=size)
    kin = [
        rng.choice(np.flatnonzero((real.labels == real.labels[row]) & (real.speakers == real.speakers[row])))
        for row in rows
    ]
    share = rng.random((size, 1), np.float32)
    noise = 0.5 * real.values.std(axis=0) * rng.standard_normal((size, real.values.shape[1]), np.float32)
    return replace(real.take(rows), values=share * real.values[rows] + (1 - share) * real.values[kin] + noise)


def measure(method: str, size: int) -> str:
    """The fit alone, the fit with normalising and classifying, and the process's peak memory."""
    task = make_task([enlarged("ravdess", size)], enlarged("emodb", size))
    started = time.perf_counter()
    try:
        result = evaluate(task, Experiment("source", "target", method))
    except TooLargeError as refusal:
        return f"refused: limit {refusal.limit:,}"
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{result.fit_seconds:.2f} s, {time.perf_counter() - started:.1f} s, {peak / 1e9:.2f} GB"


def main(methods: tuple[str, ...] = METHOD_NAMES) -> None:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        print_table(
            "Growth: fit, whole experiment, peak memory",
            ["Method", *(f"{size:,} × {size:,} clips" for size in SIZES)],
            ([f"`{method}`", *(fresh.submit(measure, method, size).result() for size in SIZES)] for method in methods),
        )


if __name__ == "__main__":
    main(tuple(sys.argv[1:]) or METHOD_NAMES)
