"""What an experiment gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.references import (
    source_only_predictions,
    task_score,
    unadapted_predictions,
    within_target_score,
)
from awtsl_core.experiments.scores import Score
from awtsl_core.experiments.selection import SELECTIONS
from awtsl_core.experiments.splits import Split, make_split
from awtsl_core.experiments.task import Task
from awtsl_core.methods.base import Method
from awtsl_core.methods.params import Value

SYNTHETIC = "The demo voices are synthetic: these scores say nothing about real speech."


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """One experiment's fit, predictions and scores. Every score is None when the target has no labels.

    Args:
        experiment: With every parameter and emotion written out, so that it repeats this run whatever the defaults.
        task: The clips that were used, as `task.source` and `task.target`.
        method: The fitted method. Under `holdout` it is the first fifth's, as are its curves and `embedding`.
        predicted: A label for each of `task.target`'s clips. `confidence` gives its probability.
        fit_seconds: The method's whole fit, initialisation included, summed over the fifths.
        selected_by: What chose the weights: "defaults", "circular", "hand" or "target-labels".
        notes: Sentences to read beside the score.
        saturated: The weights for which any higher value gives these same predictions.
        fingerprint: Changes with the data, the settings and the source of a user's own method.
        probabilities: Target clips × `task.classes`.
        shares, known: What the fit was told of the target, or None. Known clips are not scored.

    Returns:
        A result whose `score`, `source_only`, `unadapted` (normalised) and `within_target` each have `uar`,
        `interval`, `accuracy` and `confusion`.

    Example:
        >>> result = run(Experiment("demo-studio", "demo-room", method="pca"))
        >>> result.score.confusion.shape, len(result.predicted)
        ((5, 5), 180)
    """

    experiment: Experiment
    task: Task
    method: Method
    predicted: np.ndarray
    fit_seconds: float
    selected_by: str
    notes: tuple[str, ...]
    saturated: frozenset[str]
    fingerprint: str
    probabilities: np.ndarray
    shares: Mapping[str, float] | None = None
    known: np.ndarray | None = None

    def __repr__(self) -> str:
        score = f"UAR {100 * self.score.uar:.1f}" if self.score else "no labels to score"
        return f"<Result: {self.method.title}, {self.task.source.name} → {self.task.target.name}, {score}>"

    @property
    def params(self) -> dict[str, Value]:
        return self.method.params_

    @property
    def history(self) -> dict[str, list[float]]:
        return self.method.history_

    @property
    def caveats(self) -> list[str]:
        """What must be said wherever the scores are shown."""
        return [SELECTIONS[self.selected_by], *[SYNTHETIC] * self.task.synthetic, *filter(None, [self.method.credit])]

    @property
    def confidence(self) -> np.ndarray:
        """For each target clip, the probability of its predicted label."""
        return self.probabilities[np.arange(len(self.predicted)), np.searchsorted(self.task.classes, self.predicted)]

    @property
    def split(self) -> Split:
        """The data that `method` was fitted on."""
        setting = self.experiment.normalize, self.experiment.protocol, self.experiment.seed
        return make_split(self.task, *setting, shares=self.shares, known=self.known)

    @cached_property
    def score(self) -> Score | None:
        return self._score(self.predicted)

    @cached_property
    def unadapted_predicted(self) -> np.ndarray:
        return unadapted_predictions(self.task, self.experiment)

    @cached_property
    def unadapted(self) -> Score | None:
        """The rung "Normalised": the same normalisation and protocol, with no method."""
        return self._score(self.unadapted_predicted) if self.task.labelled else None

    @cached_property
    def source_only_predicted(self) -> np.ndarray:
        return source_only_predictions(self.task, self.experiment)

    @cached_property
    def source_only(self) -> Score | None:
        """The rung "Source only": nothing is learnt from the target."""
        return self._score(self.source_only_predicted) if self.task.labelled else None

    @property
    def within_target(self) -> Score | None:
        """Trained inside the target, on other speakers where they are known. None if it has too few clips."""
        return within_target_score(self.task, self.experiment)

    @cached_property
    def embedding(self) -> np.ndarray:
        """Every source clip, then every target clip, in the subspace, each at a point of its own."""
        split = self.split
        return np.concatenate([self.method.spread_source(split.Xs), embed_target(self.method, split)])

    def _score(self, predicted: np.ndarray) -> Score | None:
        return task_score(self.task, predicted) if self.task.labelled else None


def embed_target(method: Method, split: Split) -> np.ndarray:
    """Every target clip: those that the fit saw where it put them, the rest by its map."""
    if split.seen.all():
        return method.target_embedding_
    unseen = ~split.seen
    embedding = np.empty((len(unseen), method.target_embedding_.shape[1]), method.target_embedding_.dtype)
    embedding[split.seen] = method.target_embedding_
    embedding[unseen] = method.transform(split.X_target[unseen], split.target_speakers[unseen])
    return embedding
