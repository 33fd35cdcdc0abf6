"""What the baselines share: a linear map for unseen clips, and PCA as a first step."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from awtsl_core.methods.base import Method, Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.params import count
from awtsl_core.methods.principal import principal_axes


def dimensions(default: int) -> Any:
    """Declare `n_components`."""
    return count(default, "d", 2, 300, "Dimensions of the common subspace.", label="Dimensions")


def pca_first(default: int) -> Any:
    """Declare `pca_components`."""
    return count(
        default,
        "PCA",
        2,
        500,
        "Principal components of both corpora that the method works on.",
        label="Components kept first",
    )


def rounds(default: int, high: int = 100) -> Any:
    """Declare `max_iter`."""
    return count(default, "iterations", 1, high, "The most rounds that the solver takes.", label="Iterations")


def neighbours(default: int) -> Any:
    """Declare `n_neighbors`."""
    return count(default, "p", 1, 30, "Nearest clips that each clip is linked to.", label="Neighbours")


def summed(**terms: float) -> Terms:
    """The terms, and their sum as the objective."""
    return {"objective": sum(terms.values()), **terms}


def shares(classes: np.ndarray, n_classes: int) -> np.ndarray:
    """S, such that SᵀX has each class's mean as a row; zeros for a class with no clips."""
    members = np.eye(n_classes)[classes]
    return members / np.maximum(members.sum(axis=0), 1)


def own_class_means(Xs: np.ndarray, data: Domains) -> np.ndarray:
    """Each source row replaced by the mean of its class."""
    return (shares(data.ys, data.n_classes).T @ Xs)[data.ys]


@dataclass(kw_only=True, eq=False, repr=False)
class Subspace(Method):
    """A method that maps a clip x to (x − mean_) @ projection_."""

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return (X - self.mean_) @ self.projection_

    def _reduce(self, data: Domains) -> np.ndarray:
        """The clips on their first `pca_components` principal axes, which become `axes_`."""
        self.mean_, self.axes_, _ = principal_axes(data, int(self.params_["pca_components"]))
        self.params_["pca_components"] = self.axes_.shape[1]
        return ((data.X - self.mean_) @ self.axes_).astype(float)

    def _project_by(self, P: np.ndarray) -> None:
        """Follow the reduction by P, which becomes `reduced_projection_`."""
        self.reduced_projection_ = P
        self.projection_ = self.axes_ @ P.astype(self.axes_.dtype)
