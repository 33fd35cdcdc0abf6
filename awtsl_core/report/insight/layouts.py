"""Where each clip is drawn. Every subspace's t-SNE starts from the unadapted one, which keeps the picture steady
from one setting to the next, and the same whatever was on screen before."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from awtsl_core.experiments.result import Result
from awtsl_core.experiments.splits import make_split
from awtsl_core.experiments.task import Task, subsample
from awtsl_core.methods.linalg import leading_directions
from awtsl_core.report.insight.tsne import WARM, tsne
from awtsl_core.runtime.jobs import Progress, no_progress
from awtsl_core.runtime.workspace import workspace

#: More points than this hide each other and slow the browser, so a sample stands for them.
MOST_POINTS = 2_500


def shown_rows(task: Task) -> np.ndarray:
    """The clips that plots draw, as rows of `task.both`: all of them, or a fixed sample spread over the speakers."""
    ns, nt = len(task.source), len(task.target)
    if ns + nt <= MOST_POINTS:
        return np.arange(ns + nt)
    rng = np.random.default_rng(0)
    from_target = min(nt, max(MOST_POINTS // 2, MOST_POINTS - ns))
    source = subsample(task.source.labels, MOST_POINTS - from_target, rng)
    return np.concatenate([source, ns + subsample(task.target.speakers, from_target, rng)])


def shown_features(result: Result, *, as_recorded: bool = False) -> np.ndarray:
    """The normalised features of `shown_rows`. As recorded, both corpora are scaled alike, keeping the shift."""
    rows, split = shown_rows(result.task), make_split(result.task, "pooled") if as_recorded else result.split
    ns = len(split.Xs)
    return np.concatenate([split.Xs[rows[rows < ns]], split.X_target[rows[rows >= ns] - ns]])


def recorded_layout(result: Result, progress: Progress = no_progress) -> np.ndarray:
    """t-SNE of the features as recorded, for `shown_rows`."""
    key = "recorded layout", result.task.fingerprint
    return workspace.cache.get(key, lambda: _from_scratch(shown_features(result, as_recorded=True), 0, progress))


def unadapted_layout(result: Result, progress: Progress = no_progress) -> np.ndarray:
    """t-SNE of the normalised features, for `shown_rows`."""
    experiment = result.experiment
    key = "unadapted layout", result.task.fingerprint, experiment.normalize, experiment.protocol, experiment.seed
    return workspace.cache.get(key, lambda: _from_scratch(shown_features(result), experiment.seed, progress))


def _from_scratch(X: np.ndarray, seed: int, progress: Progress) -> np.ndarray:
    X -= X.mean(axis=0)
    return tsne(X, X @ leading_directions(X, 2, 6, np.random.default_rng(seed)), progress=progress)


def adapted_layout(result: Result, progress: Progress = no_progress) -> np.ndarray:
    """t-SNE of the result's subspace, for `shown_rows`, rotated to match the unadapted layout."""
    start = unadapted_layout(result, progress)
    if result.experiment.method == "none":
        return start

    def lay_out() -> np.ndarray:
        layout = tsne(result.embedding[shown_rows(result.task)], start, WARM, progress)
        return layout @ orthogonal_procrustes(layout, start)[0]

    return workspace.cache.get(("layout", result.fingerprint), lay_out)
