import numpy as np
import pytest
from scipy.optimize import minimize

from awtsl_core.methods.factorization import update_atoms, update_codes
from awtsl_core.methods.linalg import mmd_vector, row_norms, unit_rows
from awtsl_core.methods.tsnmf import TSNMF
from benchmarks.peers import multiplicative_tsnmf


@pytest.fixture(scope="module")
def data(make_corpus):
    source, target = make_corpus("a", 90, 80), make_corpus("b", 60, 80)
    return unit_rows(source.values), source.labels, unit_rows(target.values)


@pytest.mark.parametrize("lam", [0, 0.1, 100, 1e6])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_objective_never_rises(data, lam, dtype):
    fit = TSNMF(lam=lam, n_components=12, max_iter=80).fit(data[0].astype(dtype), data[1], data[2].astype(dtype))
    objective = fit.history_["objective"]
    assert len(objective) > 20
    assert (np.diff(objective) <= 0).all()


def test_the_recorded_terms_are_equation_8(data):
    fit = TSNMF(lam=30, n_components=12).fit(*data)
    X, U, V = fit.non_negative(np.concatenate([data[0], data[2]])).T, fit.atoms_.T, fit.codes_.T
    M = np.outer(mmd_vector(90, 60), mmd_vector(90, 60))
    assert min(X.min(), U.min(), V.min()) >= 0
    assert np.linalg.norm(U, axis=0) == pytest.approx(1)
    assert fit.history_["fit"][-1] == pytest.approx(np.sum((X - U @ V) ** 2), rel=1e-4)
    assert fit.history_["transfer"][-1] == pytest.approx(30 * np.trace(V @ M @ V.T))
    assert fit.history_["objective"][-1] == pytest.approx(fit.history_["fit"][-1] + fit.history_["transfer"][-1])


def test_a_class_shares_one_code_but_is_spread_out_for_the_picture(data):
    fit = TSNMF(n_components=12).fit(*data)
    assert len(np.unique(fit.codes_[:90], axis=0)) == 5
    assert len(np.unique(fit.spread_source(data[0]), axis=0)) == 90


@pytest.mark.parametrize("lam", [0, 3, 3000])
def test_code_passes_reach_a_general_solvers_minimum(lam):
    rng = np.random.default_rng(1)
    atoms, means = unit_rows(rng.random((3, 8)) ** 3), rng.random((6, 8)) ** 3
    means[:2] += 0.5
    sizes = np.array([4, 6, 1, 1, 1, 1])
    pull = np.array([1 / 10] * 2 + [-1 / 4] * 4)

    def cost(d):
        D = d.reshape(3, 6)
        return sizes @ row_norms(means - D.T @ atoms) ** 2 + lam * np.sum((D @ (pull * sizes)) ** 2)

    D, shifts = np.ones((3, 6)), np.zeros(3)
    for _ in range(400):
        update_codes(D, atoms @ means.T, atoms @ atoms.T, lam, pull, pull * sizes, shifts)
    best = minimize(cost, np.ones(18), method="SLSQP", bounds=[(0, None)] * 18, options={"ftol": 1e-13, "maxiter": 999})
    assert cost(D) == pytest.approx(best.fun, rel=1e-6)
    assert D.min() >= 0


def test_an_atom_pass_leaves_its_last_atom_at_a_general_solvers_minimum():
    rng = np.random.default_rng(2)
    X, V, atoms = rng.random((10, 6)) ** 4, rng.random((10, 3)), unit_rows(rng.random((3, 6)))
    V[:, :2] *= 0.3
    update_atoms(atoms, V.T @ X, V.T @ V)
    best = minimize(
        lambda u: np.sum((X - V @ np.vstack([atoms[:2], u])) ** 2),
        np.full(6, 6**-0.5),
        bounds=[(0, 1)] * 6,
        constraints={"type": "eq", "fun": lambda u: u @ u - 1},
        tol=1e-13,
    )
    assert atoms[2] == pytest.approx(best.x, abs=1e-4)


def test_lambda_closes_the_gap_between_the_mean_codes(data):
    gaps = [TSNMF(lam=lam, n_components=12).fit(*data).history_["mmd"][-1] for lam in (1, 30, 1000)]
    assert gaps[0] > 3 * gaps[1] > 9 * gaps[2]


def test_unseen_clips_are_encoded_as_the_fitted_ones_were(data):
    fit = TSNMF(lam=300, n_components=6, max_iter=500).fit(*data)
    assert fit.transform(data[2]) == pytest.approx(fit.target_embedding_, abs=0.02)


def test_sixty_passes_get_as_low_as_300_multiplicative_updates(data):
    fit = TSNMF(lam=100, n_components=12, max_iter=60).fit(*data)
    X = fit.non_negative(np.concatenate([data[0], data[2]]))
    assert fit.history_["objective"][-1] <= multiplicative_tsnmf(X, data[1], 12, 100, 300)
