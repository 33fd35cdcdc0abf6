"""The classifiers that label a subspace. Each sees rows scaled to unit length."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import softmax
from sklearn.svm import SVC

from awtsl_core.methods.linalg import unit_rows


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: np.ndarray
    confidence: np.ndarray  #: from 0 to 1


def svm(train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> Predictions:
    """LIBSVM's linear machine, as the papers' group uses: one against one, C = 1, classes weighted alike.

    The confidence couples the pairwise margins. It ranks clips, and is not calibrated.
    """
    train, test = unit_rows(train), unit_rows(test)
    classes, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    weights = len(labels) / (len(classes) * sizes)
    margins = np.zeros((len(test), len(classes), len(classes)))
    # Pair by pair, so that only one pair's kernel is ever in memory, and the test clips need none.
    for first, second in combinations(range(len(classes)), 2):
        rows = (codes == first) | (codes == second)
        pair = train[rows].astype(float)
        # At LIBSVM's usual tolerance, rounding that differs between machines moves margins enough to flip a clip.
        machine = SVC(kernel="precomputed", class_weight={1: weights[first], 0: weights[second]}, tol=1e-6)
        machine.fit(pair @ pair.T, (codes[rows] == first).astype(int))
        normal = machine.dual_coef_[0] @ pair[machine.support_]
        margins[:, first, second] = test @ normal.astype(test.dtype) + machine.intercept_[0]
    margins -= margins.transpose(0, 2, 1)
    odds = 1 / np.exp(-2 * margins.clip(-30, 30)).sum(axis=2)
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    best = ((margins > 0).sum(axis=2) + probabilities).argmax(axis=1)  # by votes, and ties by the margins
    return Predictions(classes[best], probabilities[np.arange(len(test)), best])


def nearest_neighbour(train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> Predictions:
    """The confidence says how far the nearest class's clip stands out from the others'. It is not calibrated."""
    classes = np.unique(labels)
    train, test = unit_rows(train), unit_rows(test)
    nearness = np.column_stack([(test @ train[labels == label].T).max(axis=1) for label in classes])
    return most_probable(classes, softmax(nearness / (nearness.std(axis=1).mean() or 1), axis=1))


def most_probable(classes: np.ndarray, probabilities: np.ndarray) -> Predictions:
    return Predictions(classes[probabilities.argmax(axis=1)], probabilities.max(axis=1))


SUPERVISED = {"svm": svm, "1nn": nearest_neighbour}
