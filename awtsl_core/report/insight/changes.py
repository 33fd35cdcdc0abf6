"""Which clips one result gets right that another got wrong."""

from dataclasses import dataclass

import numpy as np

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.result import Result


@dataclass(frozen=True, eq=False)
class Pin:
    """As much of a result as a later one is compared with."""

    experiment: Experiment
    fingerprint: str
    target: str
    predicted: dict[tuple[str, int], str]  #: by clip

    @classmethod
    def of(cls, result: Result) -> "Pin":
        return cls(
            result.experiment,
            result.fingerprint,
            result.task.target.name,
            dict(zip(_clips(result), result.predicted, strict=True)),
        )


def changes(pin: Pin, result: Result) -> dict[str, list[int]] | None:
    """The target clips that were "fixed", "broken" or otherwise "changed". None if the two share no clip."""
    before = np.array([pin.predicted.get(clip, "") for clip in _clips(result)])
    if pin.target != result.task.target.name or (before == "").all():
        return None
    moved, truth = (before != "") & (before != result.predicted), result.task.target.labels
    fixed, broken = moved & (result.predicted == truth), moved & (before == truth)
    kinds = {"fixed": fixed, "broken": broken, "changed": moved & ~fixed & ~broken}
    return {kind: np.flatnonzero(mask).tolist() for kind, mask in kinds.items()}


def _clips(result: Result) -> list[tuple[str, int]]:
    """Each clip's file, and how many before it have that name: a table may repeat one."""
    counts: dict[str, int] = {}
    clips = []
    for file in result.task.target.files:
        clips.append((file, counts.setdefault(file, 0)))
        counts[file] += 1
    return clips
