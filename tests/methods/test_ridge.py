import numpy as np
import pytest

from awtsl_core.methods.ridge import LeaveOneOutRidge


@pytest.mark.parametrize("features", [8, 50], ids=["primal", "dual"])
def test_the_closed_forms_equal_refitting_without_the_clip(features):
    rng = np.random.default_rng(0)
    X, T = rng.normal(size=(20, features)), rng.normal(size=(20, 3))
    weights, penalties = rng.random(20), rng.random(features) + 0.1

    def plain(weights):
        return np.linalg.solve(X.T * weights @ X + np.diag(penalties), X.T * weights)

    ridge = LeaveOneOutRidge(X, weights, penalties)
    P, scores = ridge.fit(T)
    assert np.allclose(P, plain(weights) @ T)
    assert np.allclose(scores, [X[clip] @ plain(weights * (np.arange(20) != clip)) @ T for clip in range(20)])
    assert np.allclose(ridge.influence(12), plain(weights).T[12:])
