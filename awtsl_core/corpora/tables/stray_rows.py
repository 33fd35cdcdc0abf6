"""Rows of a table that are not clips: summaries of the other rows, and rows far outside them.

Both are found by their values. docs/tables.md gives the rules, and how far real clips are from meeting them.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from awtsl_core.corpora.labels import EMOTIONS

#: What a spreadsheet or pandas puts under a table.
_STATISTICS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "sums": lambda rows: rows.sum(axis=0),
    "means": lambda rows: rows.mean(axis=0),
    "standard deviations": lambda rows: np.array([rows.std(axis=0, ddof=ddof) for ddof in (0, 1)]),
    "variances": lambda rows: np.array([rows.var(axis=0, ddof=ddof) for ddof in (0, 1)]),
    "standard errors": lambda rows: rows.std(axis=0, ddof=1) / np.sqrt(len(rows)),
    "quantiles": lambda rows: np.quantile(rows, (0, 0.25, 0.5, 0.75, 1), axis=0),
    "counts": lambda rows: np.full(rows.shape[1], len(rows)),
}
_MOST_SUMMARIES = 10  # at each end of the table
_COLUMNS_COMPARED = 50

#: How far a cell lies beyond its column's usual range, in widths of that range.
_OUTSIDE, _ALONE = 4, 50

_MOST_ALONE = 3
_FEWEST_ROWS = 10  # with fewer, there is no telling what is usual
_ROWS_SAMPLED = 1000
_MISSING_CODES = np.array([10**digits - less for digits in range(3, 10) for less in (0, 1)], np.float32)  # 999, 1000…


def stray_rows(values: np.ndarray, labels: Sequence[str]) -> dict[int, str]:
    """Find the rows that must not be taken for clips.

    Args:
        values: Rows × features.
        labels: One a row, "" for none. They only tell a row called "Total" from a clip.

    Returns:
        Each such row's index, and the reason as a sentence.

    Example:
        >>> values = np.random.default_rng(0).normal(size=(20, 3))
        >>> values[4] = -999
        >>> list(stray_rows(values, [""] * 20))
        [4]
    """
    counts = Counter(labels)
    rare = {label for label, count in counts.items() if label not in EMOTIONS and (not label or count == 1)}
    odd = np.array([label in rare for label in labels])
    odd &= odd.mean() < 0.5  # a missing or unique label says nothing where most rows have one
    varying = np.flatnonzero(np.ptp(values[:: 1 + len(values) // _ROWS_SAMPLED], axis=0))
    compared = varying[:: max(1, len(varying) // _COLUMNS_COMPARED)]
    found: dict[int, str] = {}
    for step in (1, -1):  # the bottom of the table, then its top
        order = np.delete(np.arange(len(values)), list(found))[::step]
        if any(_last_matches(values[:, compared[-2:]][order].astype(float))):  # two columns clear most tables
            for row, statistic, chance in _last_matches(values[:, compared][order].astype(float)):
                # Among a few coarse features a clip can equal the median, so the match must be unlikely by chance.
                if chance < 1e-7 or (odd[order[row]] and chance < 0.3):
                    found[int(order[row])] = f"It holds the {statistic} of the other rows, so it is not a clip."
    clips = np.delete(np.arange(len(values)), list(found))
    for row, value in _far_rows(values[clips] if found else values):
        found[int(clips[row])] = f"Its values, such as {value:g}, are far outside those of the other rows."
    return dict(sorted(found.items()))


def _last_matches(values: np.ndarray) -> Iterator[tuple[int, str, float]]:
    """The last rows that equal a statistic, with its name and the chance that a clip would.

    It may be of the clips alone, or of the summaries above it too, as when pandas appends them.
    """
    if not values.size:
        return
    values = np.asfortranarray(values)
    first = max(len(values) - _MOST_SUMMARIES, 2)
    candidates: list[tuple[str, np.ndarray]] = []
    for row in range(first, len(values)):
        above, cells = values[:row], values[row]
        candidates += [(name, one) for name, of in _STATISTICS.items() for one in np.atleast_2d(of(above))]
        slack = _rounding(cells) + 1e-4 * np.abs(cells) + 1e-5 * above.std(axis=0)
        if name := next((name for name, one in candidates if (np.abs(cells - one) <= slack).all()), ""):
            yield row, name, float(np.prod(np.maximum(np.mean(np.abs(above - cells) <= slack, axis=0), 1 / row)))


def _rounding(cells: np.ndarray) -> float:
    """Half of the last decimal place that the row is written to."""
    for places in range(7):
        if np.allclose(cells, cells.round(places), rtol=2e-7, atol=0):
            return 0.501 * 10.0**-places
    return 0


def _far_rows(values: np.ndarray) -> Iterator[tuple[int, float]]:
    """With its farthest value. A column's usual range leaves out the highest and the lowest tenth."""
    flat = (values[:, 0] == values[:, -1]) & (values.shape[1] > 1)  # placeholders, however many
    flat[flat] = np.ptp(values[flat], axis=1) == 0
    usual = np.flatnonzero(~flat)
    if len(usual) < _FEWEST_ROWS - 1:
        return
    ordered = np.sort(values[np.random.default_rng(0).permutation(usual)[:_ROWS_SAMPLED]], axis=0)
    tenth = max(len(ordered) // 10, 1)
    low, high = ordered[tenth], ordered[-1 - tenth]
    width = np.where(high > low, high - low, np.inf)  # a column that is nearly constant cannot say what is far
    reach = _OUTSIDE / 2 * width
    rows = np.flatnonzero(((values < low - reach) | (values > high + reach)).any(axis=1) | flat)
    beyond = np.maximum(values[rows] - high, low - values[rows]) / width
    telling = np.sum(high > low)
    # Some acoustic features have long tails by nature: they fill the space between the usual and the extreme.
    long_tailed = ((beyond > _OUTSIDE / 2) & (beyond <= _OUTSIDE)).sum(axis=0) > 1
    outside = beyond > np.where(long_tailed, _ALONE, _OUTSIDE)
    far = outside.sum(axis=1) >= max(telling / 5, np.clip(telling / 2, 2, 5))  # a fifth; of a few columns, half
    far |= flat[rows] & (telling >= 10) & (2 * (beyond > 0).sum(axis=1) >= telling)
    far |= ((beyond > _OUTSIDE) & np.isin(np.abs(values[rows]), _MISSING_CODES)).any(axis=1)
    alone = (beyond > _ALONE) & ~((beyond > _OUTSIDE / 2) & (beyond <= _ALONE))[~far].any(axis=0)
    alone[far] = False
    alone &= alone.sum(axis=0) <= _MOST_ALONE  # more are a second mode, as of a mean slope that is mostly zero
    far |= alone.sum(axis=1) >= max(telling / 20, 1)
    for row, column in zip(rows[far], beyond[far].argmax(axis=1), strict=True):
        yield int(row), float(values[row, column])
