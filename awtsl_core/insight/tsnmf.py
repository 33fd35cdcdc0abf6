"""What λ does to TSNMF's codes."""

from typing import cast

import numpy as np

from awtsl_core.evaluation.result import Result
from awtsl_core.evaluation.running import fit
from awtsl_core.memo import Memo
from awtsl_core.methods.base import Callback
from awtsl_core.methods.factorization import Factorization

LAMBDAS = (0.1, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5)

_paths: Memo[dict[float, float]] = Memo(32)


def mean_codes(method: Factorization) -> tuple[np.ndarray, np.ndarray]:
    """The source's and the target's."""
    codes, ns = method.codes_, len(method.source_embedding_)
    return codes[:ns].mean(axis=0), codes[ns:].mean(axis=0)


def lambda_path(result: Result, callback: Callback | None = None) -> dict[float, float]:
    """The distance between the mean codes after a fit at each of `LAMBDAS`, with all else as in `result`."""
    experiment = result.experiment.replace(params={**result.experiment.params, "lambda": 0})

    def distance(lam: float) -> float:
        method = result.method.from_params({**experiment.params, "lambda": lam}, experiment.seed)
        return float(np.linalg.norm(np.subtract(*mean_codes(cast(Factorization, fit(method, result.split, callback))))))

    return _paths.get((result.task.fingerprint, experiment), lambda: {lam: distance(lam) for lam in LAMBDAS})
