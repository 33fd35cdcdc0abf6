"""Target clips that are in the source too."""

from collections import Counter

import numpy as np

from awtsl_core.dataset import Dataset
from awtsl_core.runtime.cache import digest


def also_in_source(source: Dataset, target: Dataset) -> np.ndarray:
    """Find the target clips whose features equal a source clip's, unless the features are too coarse to tell.

    The same sound always gives the same features, whatever its name and container, and in a table too.

    Args:
        source: The labelled corpus.
        target: The other one, with the same columns.

    Returns:
        A mask over the target's clips.

    Example:
        >>> also_in_source(corpus, corpus).all()
        True
    """
    heard, asked = ([digest(row) for row in corpus.values] for corpus in (source, target))
    known = set(heard)
    equal = np.array([row in known for row in asked])
    if not equal.any() or sorted(heard) == sorted(asked):
        return equal
    distinct = np.array(list(dict(zip(heard + asked, [*source.values, *target.values], strict=True)).values()))
    # Different clips agree on all features by chance about as often as on one half, times as often as on the other.
    by_chance = len(source) * len(target) * _agreement(distinct[:, ::2]) * _agreement(distinct[:, 1::2])
    return equal & (by_chance < 0.001 and distinct.shape[1] > 1)


def _agreement(rows: np.ndarray) -> float:
    """The share of pairs of rows that are equal."""
    counts = np.array(list(Counter(map(digest, rows)).values()))
    return float(counts @ (counts - 1) / max(len(rows) * (len(rows) - 1), 1))
