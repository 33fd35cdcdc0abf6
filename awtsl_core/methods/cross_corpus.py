"""Normaliser, method and classifier as one scikit-learn classifier."""

import hashlib
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, clone
from sklearn.metrics import balanced_accuracy_score

from awtsl_core.errors import InputError
from awtsl_core.methods import CLASSIFIERS
from awtsl_core.methods.awtsl import AWTSL
from awtsl_core.methods.base import Method
from awtsl_core.methods.classifiers import Labeller, Predictions
from awtsl_core.methods.estimator import Callback, Domains, Side, TwoCorpusEstimator
from awtsl_core.methods.hints import as_arguments
from awtsl_core.methods.normalization import Normalizer
from awtsl_core.methods.wrapped import wrap

_ROUTED = {"sample_domain": True, "speakers": True, "allow_source": True}


class CrossCorpusClassifier(ClassifierMixin, TwoCorpusEstimator):
    """Normalise, adapt and classify, exactly as `awtsl run` does.

    Besides `fit(Xs, ys, Xt)` and `sample_domain`, it takes both corpora stacked with the target's labels as -1.

    Args:
        method: One of the methods, a scikit-learn transformer or a skada adapter. None is `AWTSL()`.
        normalize: "speaker", "corpus", "pooled" or "source"; see `Normalizer`.
        classifier: "svm", "1nn" or "selftrain". A method that labels clips itself needs none.

    Returns:
        A classifier, which has these attributes after `fit`.

    Attributes:
        normalizer_, method_: The fitted steps.
        classes_: The source's labels, sorted.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> model = CrossCorpusClassifier(TSNMF(lam=1000)).fit(source.values, source.labels, target.values)
        >>> model.score(target.values, target.labels) > 0.5
        True
    """

    __metadata_request__predict: ClassVar[dict[str, bool]] = _ROUTED
    __metadata_request__predict_proba: ClassVar[dict[str, bool]] = _ROUTED
    __metadata_request__score: ClassVar[dict[str, bool]] = _ROUTED | {"sample_weight": True}

    def __init__(self, method: Any = None, *, normalize: str = "speaker", classifier: str = "svm") -> None:
        self.method = method
        self.normalize = normalize
        self.classifier = classifier

    def predict(
        self,
        X: ArrayLike,
        speakers: ArrayLike | None = None,
        *,
        corpus: Side = "target",
        sample_domain: ArrayLike | None = None,
        allow_source: bool = True,
    ) -> np.ndarray:
        """Label clips. A target clip that was in the fit gets the label that the fit gave it.

        Args:
            X: Clips × features.
            speakers: For each row. Clips that were in the fit need none.
            corpus: "target" or "source": where all the rows come from.
            sample_domain: Where each row comes from, as in `fit`. It overrules `corpus`.
            allow_source: Passed by skada. Source clips are always allowed.

        Returns:
            One of `classes_` for each row.

        Example:
            >>> model = CrossCorpusClassifier(NoAdaptation()).fit([[0], [2]], ["fear", "anger"], [[10], [12]])
            >>> model.predict([[10], [13]]).tolist()
            ['fear', 'anger']
        """
        chosen = self._by_corpus(self._answers, X, speakers, corpus, sample_domain)[:, 0]
        return self.classes_[chosen.astype(int)]

    def predict_proba(
        self,
        X: ArrayLike,
        speakers: ArrayLike | None = None,
        *,
        corpus: Side = "target",
        sample_domain: ArrayLike | None = None,
        allow_source: bool = True,
    ) -> np.ndarray:
        """Give each class's probability. They rank the clips, but are not calibrated in general.

        Args:
            X, speakers, corpus, sample_domain, allow_source: As in `predict`.

        Returns:
            Clips × `classes_`, with rows that sum to 1.

        Example:
            >>> model = CrossCorpusClassifier(NoAdaptation()).fit([[0], [2]], ["fear", "anger"], [[10], [12]])
            >>> model.predict_proba([[10]]).shape
            (1, 2)
        """
        return self._by_corpus(self._answers, X, speakers, corpus, sample_domain)[:, 1:]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None, **options: Any) -> float:
        """Give the unweighted average recall (UAR), which is the field's usual score.

        Args:
            X: Clips × features.
            y: Their true labels.
            sample_weight: How much each clip counts within its class.
            options: `predict`'s keyword arguments.

        Returns:
            A fraction.

        Example:
            >>> model = CrossCorpusClassifier(NoAdaptation()).fit([[0], [2]], ["fear", "anger"], [[10], [12]])
            >>> model.score([[10], [12]], ["fear", "anger"])
            1.0
        """
        return float(balanced_accuracy_score(y, self.predict(X, **options), sample_weight=sample_weight))

    def _target_rows(self, y: np.ndarray, sample_domain: ArrayLike | None) -> np.ndarray:
        masked = np.isin(y.astype(str), ("-1", "-1.0"))
        return masked if sample_domain is None and masked.any() else super()._target_rows(y, sample_domain)

    def _fit(self, data: Domains, callback: Callback | None) -> None:
        if self.classifier not in CLASSIFIERS:
            raise InputError(f"classifier must be one of {', '.join(CLASSIFIERS)}, not '{self.classifier}'.")
        method = AWTSL() if self.method is None else self.method
        method = clone(method) if isinstance(method, Method) else wrap(method)()
        voices: dict[str, Any] = {"speakers": data.source_speakers, "target_speakers": data.target_speakers}
        ys = self.classes_[data.ys]
        hints = as_arguments(self.classes_, data.shares, data.known)
        self.normalizer_ = Normalizer(self.normalize, memory=method.memory)
        self.normalizer_.fit(data.Xs, ys, data.Xt, corpora=data.corpora, **voices, **hints)
        Xs = self.normalizer_.transform(data.Xs, data.source_speakers, corpus="source")
        Xt = self.normalizer_.transform(data.Xt, data.target_speakers)
        hints["shares"] = self.normalizer_.shares_
        self.method_ = method.fit(Xs, ys, Xt, callback=callback, **voices, **hints)
        self._labeller = Labeller(self.method_, self.classifier, ys, data.source_speakers, data.target_speakers)
        answer = self._labeller.label_fitted().leaning(self.normalizer_.trust_, self.normalizer_.source_says())
        self._fitted_rows, self._fitted_answers = _row_keys(data.Xt), _as_rows(answer.keeping(data.known))

    def _answers(self, X: np.ndarray, speakers: np.ndarray, corpus: Side) -> np.ndarray:
        """For each row, the index of its class and then the probabilities."""
        keys = _row_keys(X)
        if corpus == "target" and keys == self._fitted_rows:  # equal rows of different speakers may differ
            return self._fitted_answers.copy()
        known = {key: row for row, key in enumerate(self._fitted_rows)} if corpus == "target" else {}
        rows = np.array([known.get(key, -1) for key in keys], dtype=int)
        answers = self._fitted_answers[rows]
        if (new := rows < 0).any():
            normalised = self.normalizer_.transform(X[new], speakers[new], corpus=corpus)
            answer = self._labeller.label_new(normalised, speakers[new], corpus)
            if corpus == "target" and self.normalizer_.trust_ < 1:
                answer = answer.leaning(self.normalizer_.trust_, self.normalizer_.source_says(X[new]))
            answers[new] = _as_rows(answer)
        return answers


def _as_rows(predictions: Predictions) -> np.ndarray:
    return np.column_stack([predictions.chosen, predictions.probabilities])


def _row_keys(X: np.ndarray) -> list[bytes]:
    return [hashlib.sha256(row.astype(float).tobytes()).digest() for row in X]
