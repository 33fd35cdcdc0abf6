"""Leave-one-out self-training: the target's clips label each other, and the source says which label is which."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import softmax

from awtsl_core.methods.base import Method, Terms
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.linalg import squared_norm, unit_rows
from awtsl_core.methods.params import amount, count, tolerance, weight
from awtsl_core.methods.ridge import LeaveOut, Ridge
from awtsl_core.methods.selftrain_confidence import agreement, separation, sharpness

_SOURCE_ONLY_RIDGE = 0.012  # per unit of the clips' total weight


@dataclass(frozen=True)
class _Prepared:
    """What depends on the data alone."""

    X: np.ndarray  #: each corpus centred, rows at length 1
    source_mean: np.ndarray
    target_mean: np.ndarray
    Ys: np.ndarray  #: one-hot, centred
    shares: np.ndarray  #: the source's weights: 1 in all, and the same for each class
    W: np.ndarray  #: the regression on the source alone, scaled so that the target's scores have a spread of 1
    scores: np.ndarray  #: the target's, by W


def _spread(scores: np.ndarray) -> float:
    return max(float(scores.std()), 1e-6)


def _pull(anchor: float, agreed: float, data: Domains) -> float:
    """The weight of the source's own verdict: high where the target's structure is weak evidence.

    That is so with few clips, with hardly more dimensions than classes, and once the labels have drifted far.
    """
    few_dimensions = 2 * (data.n_classes / data.X.shape[1]) ** 2
    return anchor * ((70 / data.nt) ** 1.5 + few_dimensions + 3 * max(0, 0.62 - agreed))


def _centred(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    return unit_rows(X - mean).astype(np.float32, copy=False)


def _prepare(Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> _Prepared:
    c = ys.max() + 1
    shares = 1 / (c * np.bincount(ys)[ys])
    source_mean, target_mean = shares.astype(Xs.dtype) @ Xs, Xt.mean(axis=0)
    X = np.concatenate([_centred(Xs, source_mean), _centred(Xt, target_mean)])
    Ys = np.eye(c, dtype=np.float32)[ys] - 1 / int(c)
    W = Ridge(X[: len(ys)], shares, _SOURCE_ONLY_RIDGE).fit(Ys)
    scores = X[len(ys) :] @ W
    return _Prepared(X, source_mean, target_mean, Ys, shares, W / _spread(scores), scores / _spread(scores))


@dataclass(kw_only=True, eq=False, repr=False)
class SelfTraining(Method):
    """The target's clips are labelled, then relabelled by a classifier that has learnt from all the others.

    Ridge regression on the source's labels and the target's soft labels, which each round renews.

    No target clip is scored by a regression that saw its own soft label, so a mistake cannot confirm itself. The
    embedding holds those scores, a column for each of `classes_`. `transform` is for new clips: on fitted ones it
    would count their own soft labels. docs/accuracy.md gives the steps and what each adds.

    Args:
        lam: Ridge: larger values give a smoother classifier.
        mu: How much the source counts beside the target's soft labels.
        temperature: Softness of the target's labels: near 0, each clip picks one.
        speaker_weight: Extra say for the other clips of a clip's own speaker.
        anchor: Pull towards the labels that the source alone gives.
        max_iter: The most rounds of relabelling.
        tol: Stop when a round changes the soft labels by less than this, on average.
        random_state, memory: As in `Method`.

    Returns:
        A transformer, which has `Method`'s attributes after `fit`.

    Attributes:
        agreement_: How far the target's own labels agree with the source-only ones, from 0 (chance) to 1.
        separation_: How clearly the target's scores cluster; 1 is no more than a Gaussian cloud does.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(SelfTraining())
        >>> model.fit(source.values, source.labels, target.values).method_.target_embedding_.shape
        (180, 5)
    """

    name = "selftrain"
    title = "Self-training"
    summary = "The target's clips are labelled, then relabelled by a classifier that has learnt from all the others."
    equation = (
        r"\min_W\ \mu \sum_{i \in s} w_i \lVert x_i W - y_i \rVert^2"
        r" + \sum_{j \in t} \lVert x_j W - q_j \rVert^2 + \lambda \lVert W \rVert_F^2,"
        r"\quad q_j \leftarrow \operatorname{softmax}(f^{(-j)}(x_j) / \tau)"
    )
    terms: ClassVar[dict[str, str]] = {"source": "Source fit", "target": "Target fit", "ridge": "λ‖W‖²"}
    monitors: ClassVar[dict[str, str]] = {"change": "Change of the soft labels"}
    classifies = True

    whitened_start: ClassVar[float] = 0.5  #: the joint regression's part in the first scores
    nearest_mean: ClassVar[float] = 0.6  #: the part of later scores that is nearness to each class's mean
    prior: ClassVar[float] = 0.1  #: the weight of each class's share of the target, as last estimated

    lam: float = weight(0.4, "λ", 0.01, 100, "Ridge: larger values give a smoother classifier.", zero=False)
    mu: float = weight(1.0, "μ", 0.01, 100, "How much the source counts beside the target's soft labels.", zero=False)
    temperature: float = weight(
        0.25, "τ", 0.03, 3, "Softness of the target's labels: near 0, each clip picks one.", zero=False
    )
    speaker_weight: float = amount(0.45, "σ", 0, 1, "Extra say for the other clips of a clip's own speaker.")
    anchor: float = weight(1.0, "a", 0.01, 100, "Pull towards the labels that the source alone gives.")
    max_iter: int = count(30, "rounds", 1, 100, "The most rounds of relabelling.")
    tol: float = tolerance(1e-3, "Stop when a round changes the soft labels by less than this, on average.")

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """Rows of the embedding as probabilities of `classes_`, as sharp as this fit's own evidence warrants."""
        return softmax(sharpness(self.agreement_, self.separation_) * np.asarray(scores, dtype=float), axis=1)

    def _solve(self, data: Domains) -> Iterator[Terms]:
        lam, mu, temperature, speaker_weight, anchor = (
            float(self.params_[name]) for name in ("lambda", "mu", "temperature", "speaker_weight", "anchor")
        )
        known = data.cached(_prepare, data.Xs, data.ys, data.Xt)
        weights = mu * (60 + data.nt / 25) * known.shares
        regression = data.cached(LeaveOut, known.X, known.Ys, weights, data.target_speakers, lam)
        self._source_mean, self._target_mean = known.source_mean, known.target_mean

        # With every soft label at 0, the regression favours directions that tell the source's classes apart and in
        # which the target varies little. That keeps the first round off the target's sentences and voices.
        scores = regression.refit(np.zeros_like(known.scores)).scores
        scores = self.whitened_start * scores / _spread(scores) + (1 - self.whitened_start) * known.scores
        soft = softmax(scores / (_spread(scores) * temperature), axis=1)
        for _ in range(int(self.params_["max_iter"])):
            refit = regression.refit(soft - soft.mean(axis=0))
            scores = refit.scores + speaker_weight * refit.speaker_scores
            mixing, bias = self._readout(scores, soft)
            scores = scores @ mixing + bias
            self.agreement_ = agreement(scores, known.scores)
            pull = _pull(anchor, self.agreement_, data)
            priors = self.prior * np.log(data.n_classes * soft.mean(axis=0) + 0.1)  # lets an absent class fade
            priors -= priors.mean()
            scores += pull * known.scores + priors
            scale = 1 / _spread(scores)
            previous, soft = soft, softmax(scores * (scale / temperature), axis=1)

            self._W = scale * (refit.W @ mixing + pull * known.W)
            self._bias = scale * (bias + priors)
            self._speaker_W, self._speaker_mixing = refit.speaker_W, scale * speaker_weight * mixing
            source_scores = known.X[: data.ns] @ np.hstack([refit.W, self._W])
            source_fit, source_scores = np.hsplit(source_scores, 2)
            self._scores = np.concatenate([source_scores + self._bias, scale * scores])
            self.separation_ = separation(scores)
            terms = {
                "source": weights @ np.sum((source_fit - known.Ys) ** 2, axis=1),
                "target": squared_norm(refit.residuals),
                "ridge": lam * squared_norm(refit.W),
            }
            change = float(np.abs(soft - previous).sum(axis=1).mean()) / 2
            yield {"objective": sum(terms.values()), **terms, "change": change}
            if self._converged(change):
                return

    def _readout(self, scores: np.ndarray, soft: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An affine map of the scores to a spread of 1: part as they are, part their nearness to each class's mean.

        Regression lets a class that lies between two others be masked by them; the nearest mean does not.
        """
        means = soft.T @ scores / np.maximum(soft.sum(axis=0), 1e-6)[:, None]
        slopes, offsets = means.T - means.mean(axis=0)[:, None], -0.5 * np.sum(means**2, axis=1)
        offsets -= offsets.mean()
        near = self.nearest_mean / _spread(scores @ slopes + offsets)
        mixing = near * slopes + (1 - self.nearest_mean) / _spread(scores) * np.eye(len(means), dtype=scores.dtype)
        spread = _spread(scores @ mixing + near * offsets)
        return mixing / spread, near * offsets / spread

    def _embed(self, data: Domains) -> np.ndarray:
        return self._scores

    def _transform_source(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return _centred(X, self._source_mean) @ self._W + self._bias

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        X = _centred(X, self._target_mean)
        scores = X @ self._W + self._bias
        for name in self._speaker_W.keys() & set(speakers):
            rows = speakers == name
            scores[rows] += X[rows] @ self._speaker_W[name] @ self._speaker_mixing
        return scores
