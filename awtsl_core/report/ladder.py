"""A score among its references, and in words: chance, source only, normalised, the method, trained in the target."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.references import CHANCE, references
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.scores import Score
from awtsl_core.experiments.task import Task
from awtsl_core.studies import statistics
from awtsl_core.studies.trials import places


@dataclass(frozen=True)
class Rung:
    name: str
    uar: float | None  #: None if it cannot be had
    score: Score | None = None  #: chance has none
    is_method: bool = False

    @classmethod
    def of(cls, name: str, score: Score | None, is_method: bool = False) -> Self:
        return cls(name, score.uar if score else None, score, is_method)


def ladder(task: Task, experiment: Experiment, methods: Mapping[str, Score | None]) -> list[Rung]:
    """The methods' scores by their titles, between the references. It is empty for a target with no labels."""
    if not task.labelled:
        return []
    *below, above = (Rung.of(name, score) for name, score in references(task, experiment).items())
    own = (Rung.of(name, score, is_method=True) for name, score in methods.items())
    return [Rung(CHANCE, task.chance), *below, *own, above]


def result_ladder(result: Result) -> list[Rung]:
    """The rungs that can be had."""
    methods = {} if is_reference(result) else {title_of(result): result.score}
    return [rung for rung in ladder(result.task, result.experiment, methods) if rung.uar is not None]


def is_reference(result: Result) -> bool:
    """Whether the result is itself the rung "Normalised"."""
    return result.experiment.method == "none" and result.experiment.classifier != "selftrain"


def title_of(result: Result) -> str:
    """The name of its rung. With no method, self-training as the classifier is what adapts."""
    return "Self-training" if result.experiment.method == "none" and not is_reference(result) else result.method.title


def gain(task: Task, predicted: np.ndarray, baseline: np.ndarray) -> statistics.Estimate:
    """The gain in UAR, with a paired 95% interval: both label the same clips, so their errors are not independent."""
    scorer = statistics.Scorer(task, "uar")
    return statistics.mean([scorer], [scorer.hits(places(task, predicted)) - scorer.hits(places(task, baseline))])


def verdict(result: Result) -> str:
    """One sentence on what happened, and on whether the last step's gain is within the noise."""
    task, title = result.task, title_of(result)
    if not (result.score and result.source_only and result.unadapted):
        changed = np.mean(result.predicted != result.source_only_predicted)
        return (
            f"{task.target.name} has no labels, so there is no score; {changed:.0%} of its clips get another emotion "
            "than the source alone would give them."
        )
    alone, normalised, adapted = (100 * one.uar for one in (result.source_only, result.unadapted, result.score))
    steps = f"On {task.target.name}, training on {task.source.name} alone scores {alone:.1f}"
    if is_reference(result):
        steps += f", and normalising {normalised:.1f}"
        change = gain(task, result.predicted, result.source_only_predicted)
    else:
        steps += f", normalising {normalised:.1f}, and {title} {adapted:.1f}"
        change = gain(task, result.predicted, result.unadapted_predicted)
    if abs(change.value) < 5e-4:
        return f"{steps}: no change."
    kind, where = "gain" if change.value > 0 else "loss", "within" if change.low <= 0 <= change.high else "beyond"
    size, noise = 100 * abs(change.value), 100 * (change.high - change.value)
    return f"{steps}: a {kind} of {size:.1f}, {where} the noise (±{noise:.1f})."
