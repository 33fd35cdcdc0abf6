"""What λ does to TSNMF's codes."""

from typing import cast

import numpy as np

from awtsl_core.experiments.defaults import make_method
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.splits import fit
from awtsl_core.methods.factorization import Factorization
from awtsl_core.runtime.jobs import Progress, no_progress
from awtsl_core.runtime.workspace import workspace

LAMBDAS = (0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5)


def mean_codes(method: Factorization) -> tuple[np.ndarray, np.ndarray]:
    """The source's and the target's."""
    codes, ns = method.codes_, len(method.source_embedding_)
    return codes[:ns].mean(axis=0), codes[ns:].mean(axis=0)


def lambda_path(result: Result, progress: Progress = no_progress) -> dict[float, float]:
    """The distance between the mean codes after a fit at each of `LAMBDAS`, with all else as in `result`."""
    experiment = result.experiment.replace(params={**result.experiment.params, "lambda": 0})

    def distance(lam: float) -> float:
        progress(LAMBDAS.index(lam), len(LAMBDAS))
        method = fit(make_method(experiment).set_params(lam=lam), result.split)
        return float(np.linalg.norm(np.subtract(*mean_codes(cast(Factorization, method)))))

    return workspace.cache.get(
        ("lambda path", result.task.fingerprint, experiment), lambda: {lam: distance(lam) for lam in LAMBDAS}
    )
