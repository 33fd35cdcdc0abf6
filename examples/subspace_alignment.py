"""A method of your own. Try: awtsl --method examples/subspace_alignment.py:SubspaceAlignment"""

from dataclasses import dataclass

from sklearn.decomposition import PCA

from awtsl_core import Method, amount, count


@dataclass(kw_only=True, eq=False, repr=False)
class SubspaceAlignment(Method):
    """Turns the source's principal axes towards the target's (Fernando et al., ICCV 2013)."""

    whitening: float = amount(0.25, "w", 0, 1, "How far each axis is scaled to the same variance.")
    n_components: int = count(50, "d", 2, 200, "Principal axes of each corpus.", label="Dimensions")

    def _solve(self, data):
        d = min(self.n_components, data.ns - 1, data.nt - 1, data.X.shape[1])
        self.source_, self.target_ = (PCA(d, random_state=self.random_state).fit(X) for X in (data.Xs, data.Xt))

    def _transform(self, X, speakers):
        return self.target_.transform(X) / self.target_.singular_values_**self.whitening

    def _transform_source(self, X, speakers):
        kept = self.source_.transform(X) @ self.source_.components_
        return self._transform(kept + self.target_.mean_, speakers)
