"""What AWTSL's P, Z and W say."""

from dataclasses import dataclass

import numpy as np

from awtsl_core.experiments.result import Result
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.methods.awtsl_steps import trusted_dimensions, update_w
from awtsl_core.methods.guided import GuidedAWTSL
from awtsl_core.methods.linalg import row_norms


def rebuilders(result: Result, clip: int, most: int = 4) -> list[tuple[int, float]] | None:
    """The source clips that give most to a target clip, with their weights. None if it has no column in a Z."""
    seen = result.split.seen
    if not isinstance(result.method, AWTSL | GuidedAWTSL) or not seen[clip]:
        return None
    column = result.method.Z_ @ (np.arange(seen.sum()) == seen[:clip].sum()).astype(np.float32)
    return [(int(source), float(column[source])) for source in np.argsort(-column)[:most] if column[source] > 0]


def feature_weights(method: AWTSL) -> tuple[np.ndarray, np.ndarray]:
    """The length of each row of P at the PCA start and now, both in units of their mean at the start."""
    unit = method.start_norms_.mean()
    return method.start_norms_ / unit, row_norms(method.P_) / unit


@dataclass(frozen=True, eq=False)
class Flow:
    """Z by emotion. A target clip with no label counts under its predicted one."""

    target_labels: np.ndarray  #: one for each of Z's columns
    right_share: float  #: of Z's weight that joins clips of one emotion; NaN if Z = 0
    chance_share: float  #: the same if each target clip drew on all source clips alike
    unused: np.ndarray  #: source clips whose rows are zero


def flow(result: Result, method: AWTSL | GuidedAWTSL) -> Flow:
    truth, sources, Z = result.task.target.labels, result.task.source.labels, method.Z_
    labels = np.where(truth == "", result.predicted, truth)[result.split.seen]
    givers, takers = (
        np.array([side == label for label in result.task.classes], np.float32) for side in (sources, labels)
    )
    between = givers @ (Z @ takers.T)  # source emotion × target emotion; Z may be sparse
    total = float(between.sum()) or np.nan
    chance = givers.mean(axis=1) @ between.sum(axis=0)
    return Flow(labels, float(np.trace(between) / total), float(chance / total), np.flatnonzero(Z.sum(axis=1) == 0))


def flattening(method: AWTSL, alphas: list[float]) -> list[float]:
    """`trusted_dimensions` at each α, with the errors held as they are."""
    return [trusted_dimensions(update_w(method.E_.T, alpha)) for alpha in alphas]
