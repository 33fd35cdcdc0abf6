"""No adaptation: the baseline beside every adapted score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from awtsl_core.methods.base import Domains, Method, Terms


@dataclass(kw_only=True, eq=False, repr=False)
class NoAdaptation(Method):
    """The classifier sees the normalised features as they are."""

    name = "none"
    title = "No adaptation"
    summary = "The classifier is trained on the source's normalised features and applied to the target's."

    def _solve(self, data: Domains) -> Iterator[Terms]:
        yield {}

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return X
