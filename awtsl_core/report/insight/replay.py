"""A fit's iterations, projected on one fixed plane."""

from dataclasses import dataclass

import numpy as np

from awtsl_core.experiments.defaults import make_method
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.splits import fit
from awtsl_core.methods.estimator import Step
from awtsl_core.report.insight.layouts import shown_rows
from awtsl_core.runtime.jobs import Progress, no_progress
from awtsl_core.runtime.workspace import workspace

MOST_FRAMES = 24


@dataclass(frozen=True, eq=False)
class Replay:
    rows: np.ndarray  #: the clips, as rows of `task.both`
    frames: dict[int, np.ndarray]  #: iteration → their places in the plane


def replay(result: Result, progress: Progress = no_progress) -> Replay:
    """Fit again, and project each iteration on the plane that best separates the source's emotions at the end.

    A subspace's axes and scale are arbitrary, so each iteration's is first turned and scaled to match the last.
    """
    return workspace.cache.get(("replay", result.fingerprint), lambda: _replay(result, progress))


def _replay(result: Result, progress: Progress) -> Replay:
    split, method = result.split, result.method
    fitted = np.concatenate([np.ones(len(split.Xs), bool), split.seen])
    rows = shown_rows(result.task)
    rows = rows[fitted[rows]]
    places = np.cumsum(fitted)[rows] - 1
    final = _standard(np.concatenate([method.source_embedding_, method.target_embedding_])[places])

    sources = rows < len(split.Xs)
    labels = split.ys[rows[sources]]
    means = np.array([final[sources][labels == label].mean(axis=0) for label in np.unique(labels)])
    # The clips themselves count a little, to supply a second axis where two emotions give only one.
    scatter = np.cov(means.T, bias=True) + 1e-3 * np.cov(final.T)
    plane = np.linalg.eigh(np.atleast_2d(scatter))[1][:, ::-1][:, :2]
    plane = np.pad(plane, ((0, 0), (0, 2 - plane.shape[1])))

    last = max(map(len, result.history.values()), default=1)
    wanted = set(np.linspace(1, last, MOST_FRAMES).round().astype(int).tolist())
    frames = {}

    def keep(step: Step) -> None:
        progress(step.iteration, last)
        if step.iteration in wanted:
            now = _standard(step.embed()[places])
            left, _, right = np.linalg.svd(now.T @ final, full_matrices=False)
            frames[step.iteration] = now @ (left @ right @ plane)

    fit(make_method(result.experiment), split, keep)
    return Replay(rows, frames)


def _standard(points: np.ndarray) -> np.ndarray:
    points = points - points.mean(axis=0)
    return points / (np.sqrt(np.mean(points**2) * points.shape[1]) or 1)
