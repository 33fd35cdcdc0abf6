"""Each method's default fit beside `awtsl-literal`, and TCA beside skada's: python -m benchmarks.methods [--large]

--large fits each baseline on 7,000 made-up clips a side, or on as many as it takes, and gives its peak memory too.
"""

import argparse
import itertools
import time
import tracemalloc
from collections.abc import Iterator

import numpy as np

from awtsl_core.evaluation.experiment import Experiment
from awtsl_core.evaluation.running import load_task
from awtsl_core.evaluation.splits import Split, make_split
from awtsl_core.methods import METHOD_NAMES, method_class
from awtsl_core.methods.linalg import unit_rows
from benchmarks.timing import corpus, print_races, print_table, seconds

_nudges = itertools.count(1)


def first_fit_seconds(name: str, split: Split, **params: str) -> float:
    """One number is changed before each fit, so that no fit finds another's work cached."""
    Xs, method = split.Xs.copy(), method_class(name)

    def nudge() -> None:
        Xs[0, 0] = split.Xs[0, 0] + 1e-6 * next(_nudges)

    speakers = {"source_speakers": split.source_speakers, "target_speakers": split.target_speakers}
    return seconds(lambda: method.from_params(params).fit(Xs, split.ys, split.Xt, **speakers), before=nudge)


def skada_tca_seconds(split: Split) -> float:
    """With our dimension and weight, and to the same end: both corpora embedded."""
    from skada import TransferComponentAnalysisAdapter

    X, domains = np.concatenate([split.Xs, split.Xt]), np.repeat([1, -1], [len(split.Xs), len(split.Xt)])
    peer = TransferComponentAnalysisAdapter(kernel="linear", n_components=100, mu=1)
    return seconds(lambda: peer.fit_transform(X, sample_domain=domains))


def races() -> Iterator[tuple[str, float, str, float, str]]:
    split = make_split(load_task(Experiment(corpus("ravdess"), corpus("emodb"))), Experiment.normalize)
    literal = first_fit_seconds("awtsl-literal", split)
    for name in METHOD_NAMES:
        if name not in ("none", "awtsl-literal"):
            yield name, first_fit_seconds(name, split), "awtsl-literal", literal, "1×"
    peer = skada_tca_seconds(split)
    for kernel in ("primal", "linear"):
        yield f"tca, {kernel}", first_fit_seconds("tca", split, kernel=kernel), "skada's TCA, linear", peer, "2×"


def large_fits(names: list[str], clips: int) -> Iterator[list[object]]:
    """Five classes in 1,582 features, with a spectrum that falls as speech features' does."""
    rng = np.random.default_rng(0)
    mixing = rng.standard_normal((1582, 1582), np.float32) / np.sqrt(np.arange(1, 1583, dtype=np.float32))[:, None]
    for name in names:
        n = min(clips, method_class(name).max_clips)
        labels, latent = np.arange(2 * n) % 5, rng.standard_normal((2 * n, 1582), np.float32)
        latent[np.arange(2 * n), labels + 2] += 2
        X = unit_rows(latent @ mixing)
        del latent
        tracemalloc.start()
        started = time.perf_counter()
        method_class(name)().fit(X[:n], labels[:n], X[n:])
        took, peak = time.perf_counter() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [name, f"{n:,}", f"{took:.1f} s", f"{peak / 1e9:.2f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, nargs="?", const=7000, metavar="CLIPS")
    args = parser.parse_args()
    if args.large:
        baselines = list(METHOD_NAMES[METHOD_NAMES.index("pca") :])
        print_table(
            "Large fits", ["Method", "Clips a side", "Time", "Arrays at peak"], large_fits(baselines, args.large)
        )
    else:
        print_races("First fit with the defaults, RAVDESS → Emo-DB", races())


if __name__ == "__main__":
    main()
