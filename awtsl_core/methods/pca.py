"""Principal component analysis of the pooled corpora."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from awtsl_core.methods.base import Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import squared_norm
from awtsl_core.methods.principal import principal_axes
from awtsl_core.methods.subspace import Subspace, dimensions, summed


@dataclass(kw_only=True, eq=False, repr=False)
class PCA(Subspace):
    """Keeps the directions along which the clips of both corpora vary most.

    Args:
        n_components: Dimensions of the common subspace.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(PCA(n_components=20))
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 20)
    """

    name = "pca"
    title = "PCA"
    summary = "Keeps the directions along which the clips of both corpora vary most."
    equation = r"\min_{P^\top P=I}\ \|XH-PP^\top XH\|_F^2"
    terms: ClassVar[dict[str, str]] = {"lost": "variance left out"}

    n_components: int = dimensions(100)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        self.mean_, self.projection_, singular = principal_axes(data, self.n_components)
        self._components(len(singular))
        yield summed(lost=max(squared_norm(data.X - self.mean_) - squared_norm(singular), 0))
