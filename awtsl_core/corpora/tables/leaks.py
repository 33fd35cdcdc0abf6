"""Columns of numbers that give the label away: its code, one-hot columns, ratings, or a count of sorted rows.

They are found by their values, whatever they are called. docs/tables.md gives the rules and their limits.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

_FEWEST_OF_A_LABEL, _MOST_OF_A_LABEL = 3, 500
_FEWEST_REPEATS = 6  # clips beyond the first of each label; with fewer, a column can follow the labels by chance

# Shares of a column's variance that the labels explain.
_COPY = 0.999
_STRONG = 0.8  # on five real corpora, no acoustic feature passes 0.7
_STRONG_IF_COARSE, _LEAST_IF_COARSE = 0.6, 0.25

_MOST_RATINGS = 20
_MOST_COARSE_VALUES = 50
_ROWS_SAMPLED = 200


def leaking_columns(values: np.ndarray, labels: Sequence[str]) -> np.ndarray:
    """Find the columns that restate the labels, where a feature would measure the sound.

    Args:
        values: Clips × features, with no stray rows.
        labels: One a clip, "" for none.

    Returns:
        A mask over the columns.

    Example:
        >>> values = np.random.default_rng(0).normal(size=(30, 3))
        >>> values[:, 1] = [0, 1, 2] * 10
        >>> leaking_columns(values, ["anger", "fear", "sadness"] * 10).tolist()
        [False, True, False]
    """
    counters = _counters(values)
    explained, beyond_chance = _explained(values, labels)
    copies = explained >= _COPY
    ratings = _coarse_ratings(values, np.where(counters | copies, 0, explained))
    leading = _standing_apart(explained, among=~(counters | copies | (ratings & beyond_chance)))
    return counters | ((copies | ratings | leading) & beyond_chance)


def _counters(values: np.ndarray) -> np.ndarray:
    """Whole numbers that rise with every row. In a table sorted by label they give it away."""
    rising = np.zeros(values.shape[1], bool)
    if len(values) >= 20:
        likely = np.flatnonzero((np.diff(values[:20], axis=0) > 0).all(axis=0))
        rising[likely] = ((np.diff(values[:, likely], axis=0) > 0) & (values[1:, likely] % 1 == 0)).all(axis=0)
    return rising & ~rising.all()


def _explained(values: np.ndarray, labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The share of each column's variance that lies between the labels (η²), and whether chance could not give it."""
    from scipy.special import fdtrc  # slow to import, and only reading a table needs it

    classes = [label for label, count in Counter(labels).items() if label and count >= _FEWEST_OF_A_LABEL]
    place = {label: code for code, label in enumerate(classes)}
    codes = np.array([place.get(label, -1) for label in labels])
    sizes = np.bincount(codes[codes >= 0])
    repeats = sizes.sum() - len(classes)
    if len(classes) < 2 or repeats < _FEWEST_REPEATS:
        return np.zeros(values.shape[1]), np.zeros(values.shape[1], bool)
    rows = np.argsort(codes, kind="stable")[-sizes.sum() :]
    means, within = [], np.zeros(values.shape[1])
    for group in np.split(rows, np.cumsum(sizes)[:-1]):
        block = values[group[:: 1 + len(group) // _MOST_OF_A_LABEL]].astype(float)
        means.append(block.mean(axis=0))
        block -= means[-1]
        within += np.einsum("ij,ij->j", block, block) * len(group) / len(block)
    between = sizes @ (means - np.average(means, axis=0, weights=sizes)) ** 2
    between[np.ptp(means, axis=0) <= 1e-9 * np.abs(means[0])] = 0  # rounding alone, in a constant column
    with np.errstate(divide="ignore", invalid="ignore"):
        chance = fdtrc(len(classes) - 1, repeats, between / (len(classes) - 1) / (within / repeats))
        return np.nan_to_num(between / (between + within)), chance * len(between) < 1e-5


def _coarse_ratings(values: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """Columns of a few distinct values that follow the labels, in a table that has real measurements too."""
    sample = np.sort(values[np.random.default_rng(0).permutation(len(values))[:_ROWS_SAMPLED]], axis=0)
    steps = np.pad(sample[1:] > sample[:-1], ((1, 1), (0, 0)), constant_values=True)
    distinct, seen_once = steps[1:].sum(axis=0), (steps[1:] & steps[:-1]).sum(axis=0)
    # A sparse feature has few values too, but all but its zero are seen once.
    coarse = (distinct <= min(_MOST_COARSE_VALUES, len(sample) / 4)) & (3 * seen_once <= distinct)
    if not (sample[:, ~coarse] % 1).any():
        return np.zeros_like(coarse)
    return coarse & (explained > np.clip(explained[~coarse].max(), _LEAST_IF_COARSE, _STRONG_IF_COARSE))


def _standing_apart(explained: np.ndarray, among: np.ndarray) -> np.ndarray:
    """A few leading columns, if they are strong and the labels leave twice as much of every other one unexplained."""
    ranked = np.sort(explained[among])[::-1]
    if len(ranked) and ranked[0] >= _STRONG:
        for last, next_best in pairwise(ranked[: min(len(ranked) // 2, _MOST_RATINGS) + 1]):
            if next_best < _STRONG and 1 - next_best >= 2 * (1 - last):
                return among & (explained >= last)
    return np.zeros_like(among)
