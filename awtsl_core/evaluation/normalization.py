"""Z-scores per speaker, per corpus, pooled or by the source, then rows at unit length."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.methods.linalg import unit_rows

NORMALIZATIONS = ("speaker", "corpus", "pooled", "source")

_FEWEST_CLIPS = 10


@dataclass(frozen=True)
class _Scale:
    mean: np.ndarray
    spread: np.ndarray
    speakers: dict[str, "_Scale"] = field(default_factory=dict)

    def apply(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        Z = (X - self.mean) / self.spread
        for name, own in self.speakers.items():
            rows = speakers == name
            Z[rows] = (X[rows] - own.mean) / own.spread
        return unit_rows(Z).astype(np.float32)


def _scale(X: np.ndarray, speakers: np.ndarray | None = None) -> _Scale:
    spread = X.std(axis=0, dtype=np.float64)
    scale = _Scale(X.mean(axis=0, dtype=np.float64), np.where(np.ptp(X, axis=0) > 0, spread, 1))
    if speakers is not None:
        for name, clips in zip(*np.unique(speakers, return_counts=True), strict=True):
            if name and clips >= _FEWEST_CLIPS:
                scale.speakers[name] = _scale(X[speakers == name])
    return scale


class Normalizer:
    """Learns means and spreads from the source and the unlabelled target. `notes_` are sentences for the user."""

    def __init__(self, kind: str = "speaker") -> None:
        if kind not in NORMALIZATIONS:
            raise InputError(f"There is no normalisation '{kind}'; choose from {', '.join(NORMALIZATIONS)}.")
        self.kind = kind

    def fit(
        self, Xs: np.ndarray, ys: np.ndarray, source_speakers: np.ndarray, Xt: np.ndarray, target_speakers: np.ndarray
    ) -> Self:
        self.notes_: list[str] = []
        if self.kind == "speaker":
            self._source, self._target = _scale(Xs, source_speakers), _scale(Xt, target_speakers)
        elif self.kind == "corpus":
            self._source, self._target = _scale(Xs), _scale(Xt)
        else:
            self._source = self._target = _scale(Xs if self.kind == "source" else np.concatenate([Xs, Xt]))
        return self

    def source(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._source.apply(X, speakers)

    def target(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._target.apply(X, speakers)
