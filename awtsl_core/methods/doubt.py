"""Which labels to doubt, and which clips to ask a listener about. This module imports NumPy alone."""

import numpy as np

LIKELY = 0.5  #: a label is "unsure" unless it is more probable than this
CLEAR_LEAD = 0.1  #: and leads the next by this much


def unsure(probabilities: np.ndarray) -> np.ndarray:
    """A mask of the clips for which no class is likely, given clips × classes."""
    return (probabilities.max(axis=1) < LIKELY) | (_lead(probabilities) < CLEAR_LEAD)


def worth_hearing(probabilities: np.ndarray, known: np.ndarray | None = None) -> np.ndarray:
    """The rows of the clips whose labels are not known, those most worth hearing first.

    They are the clips whose two likeliest classes are closest.

    Args:
        probabilities: Clips × classes.
        known: A mask of the clips that need no hearing.
    """
    rows = np.arange(len(probabilities)) if known is None else np.flatnonzero(~np.asarray(known, dtype=bool))
    return rows[np.argsort(_lead(probabilities[rows]), kind="stable")]


def _lead(probabilities: np.ndarray) -> np.ndarray:
    ranked = np.sort(probabilities, axis=1)
    return ranked[:, -1] - ranked[:, -2]
