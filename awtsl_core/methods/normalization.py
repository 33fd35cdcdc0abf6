"""Z-scores per speaker, per corpus, pooled or by the source, then rows at unit length.

A speaker's mean is their voice plus whatever emotions they happened to speak. `speaker` subtracts it, unless the
speaker seems to have only one emotion, which that would erase.
"""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.methods import NORMALIZATIONS
from awtsl_core.methods.estimator import Callback, Domains, Side, TwoCorpusTransformer
from awtsl_core.methods.linalg import row_norms, squared_norm, unit_rows

_TINY = 1e-6


@dataclass(frozen=True)
class _Voices:
    """A row of `offsets` and `spreads` for each name, and a last one for everybody else."""

    names: np.ndarray
    offsets: np.ndarray
    spreads: np.ndarray
    limit: float

    def apply(self, Z: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        known = {name: row for row, name in enumerate(self.names)}
        rows = np.array([known.get(name, -1) for name in speakers], dtype=int)
        Z -= self.offsets[rows]
        Z /= self.spreads[rows]
        return np.clip(Z, -self.limit, self.limit, out=Z)


@dataclass(frozen=True)
class _Scale:
    """A corpus's z-score, then perhaps each speaker's own."""

    mean: np.ndarray
    spread: np.ndarray
    voices: _Voices | None = None

    @classmethod
    def of(cls, X: np.ndarray) -> Self:
        """A constant column gets an infinite spread, so it is 0 in every clip, seen or not."""
        varies = X.max(axis=0) > X.min(axis=0)
        return cls(X.mean(axis=0, dtype=np.float64), np.where(varies, X.std(axis=0, dtype=np.float64), np.inf))

    def scores(self, X: np.ndarray) -> np.ndarray:
        Z = X - self.mean
        Z /= self.spread
        return np.clip(Z, -1e12, 1e12, out=Z).astype(np.float32)  # the squares must fit float32

    def apply(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        Z = self.scores(X)
        return unit_rows(Z if self.voices is None else self.voices.apply(Z, speakers))


class _Groups:
    """The clips of each speaker, or of each label."""

    def __init__(self, keys: np.ndarray) -> None:
        self.names, self.index, self.sizes = np.unique(keys, return_inverse=True, return_counts=True)
        self._rows = np.split(np.argsort(self.index, kind="stable"), np.cumsum(self.sizes)[:-1])

    def means(self, A: np.ndarray) -> np.ndarray:
        return np.array([A[rows].mean(axis=0) for rows in self._rows])


def _speakers(names: np.ndarray) -> _Groups | None:
    """None unless there are voices to tell apart, and a known speaker with more than one clip."""
    groups = _Groups(np.asarray(names, dtype=str))
    return groups if len(groups.names) > 1 and (groups.sizes[groups.names != ""] > 1).any() else None


def _within_share(A: np.ndarray, speakers: _Groups) -> float:
    """The variance within speakers, as a share of the whole. It is about 1 if the speakers are alike."""
    within = squared_norm(A - speakers.means(A)[speakers.index]) / (len(A) - len(speakers.names))
    return (within + _TINY) / (squared_norm(A - A.mean(axis=0)) / (len(A) - 1) + _TINY)


class Normalizer(TwoCorpusTransformer):
    """Standardise each feature, then scale each clip to length 1. Every method's defaults expect this.

    Args:
        kind: Whose mean and spread to use. "corpus": each corpus's own. "speaker": those, then each speaker's own, as
            far as the voice can be told from the emotion. "pooled": both corpora's together. "source": the source's.

    Returns:
        A transformer that gives float32 rows. A speaker who was not in the fit gets their corpus's statistics.

    Attributes:
        notes_: Sentences for the user, such as that a corpus's speakers are not known.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> normalizer = Normalizer("speaker").fit(
        ...     source.values, source.labels, target.values, speakers=source.speakers, target_speakers=target.speakers
        ... )
        >>> Xs = normalizer.transform(source.values, source.speakers, corpus="source")
        >>> Xt = normalizer.transform(target.values, target.speakers)
    """

    limit: ClassVar[float] = 2.0  #: per-speaker z-scores are cut here, since acoustic functionals have heavy tails
    mean_clips: ClassVar[float] = 3.0  #: the corpus's mean counts as this many of a speaker's own clips
    spread_clips: ClassVar[float] = 10.0  #: and the corpus's spread as this many
    variety: ClassVar[float] = 0.5  #: see `_varied`

    def __init__(self, kind: str = "speaker") -> None:
        self.kind = kind

    def _fit(self, data: Domains, callback: Callback | None) -> None:
        if self.kind not in NORMALIZATIONS:
            raise InputError(f"There is no normalisation '{self.kind}'; choose from {', '.join(NORMALIZATIONS)}.")
        self.notes_: list[str] = []
        if self.kind in ("pooled", "source"):
            self._source = self._target = _Scale.of(data.Xs if self.kind == "source" else data.X)
        else:
            self._source, self._target = _Scale.of(data.Xs), _Scale.of(data.Xt)
        if self.kind == "speaker":
            source, target = _speakers(data.source_speakers), _speakers(data.target_speakers)
            self._fit_voices(data.Xs, _Groups(data.ys), source, data.Xt, target)
            for side, scale, names in (
                ("source", self._source, data.source_speakers),
                ("target", self._target, data.target_speakers),
            ):
                if scale.voices is None and (len(set(names)) > 1 or "" in names):
                    reason = "have one clip each" if any(names) else "are not known"
                    self.notes_.append(f"The {side}'s speakers {reason}, so it is normalised per corpus.")

    def _map(self, X: np.ndarray, speakers: np.ndarray, corpus: Side) -> np.ndarray:
        return (self._target if corpus == "target" else self._source).apply(X, speakers)

    def _fit_voices(
        self, Xs: np.ndarray, labels: _Groups, source: _Groups | None, Xt: np.ndarray, target: _Groups | None
    ) -> None:
        Zs = self._source.scores(Xs)
        axes = labels.means(Zs)
        if source:
            voices = self._voices("source", Zs, source, axes)
            # The target is taken to hold every emotion alike, so the source is centred as if it did too.
            axes = labels.means(Zs - voices.offsets[source.index])
            self._source = replace(self._source, voices=replace(voices, offsets=voices.offsets + axes.mean(axis=0)))
        if target:
            self._target = replace(self._target, voices=self._voices("target", self._target.scores(Xt), target, axes))

    def _voices(self, side: str, Z: np.ndarray, speakers: _Groups, label_means: np.ndarray) -> _Voices:
        """Each speaker's mean and spread, shrunk towards the corpus's. An unknown speaker gets the corpus's."""
        varied, n, known = self._varied(Z, speakers, label_means), speakers.sizes, speakers.names != ""
        if doubtful := int(np.sum(known & (varied < 0.5))):
            self.notes_.append(
                f"{doubtful} of the {side}'s {known.sum()} speakers have too little variety of emotion to tell voice "
                "from emotion, so they are normalised mostly per corpus."
            )
        trust = varied * known * (n > 1)
        offsets = ((trust * n / (n + self.mean_clips))[:, None] * speakers.means(Z)).astype(np.float32)
        squares = (Z - offsets[speakers.index]) ** 2
        own = (trust * n / (n + self.spread_clips))[:, None]
        variances = np.vstack([own * speakers.means(squares) + (1 - own) * squares.mean(axis=0), (Z**2).mean(axis=0)])
        offsets = np.vstack([offsets, np.zeros_like(offsets[0])])
        return _Voices(speakers.names, offsets, np.sqrt(variances + _TINY).astype(np.float32), self.limit)

    def _varied(self, Z: np.ndarray, speakers: _Groups, label_means: np.ndarray) -> np.ndarray:
        """For each speaker: from 0, if they seem to have one emotion, to 1, if they have a mixture.

        The clips are projected on the directions in which the source's emotions differ. Two ratios must both exceed
        `variety`: the variance within speakers over the whole, and the speaker's own over that within speakers.
        """
        Z, n = np.clip(Z, -self.limit, self.limit), speakers.sizes
        emotion = Z @ (label_means - label_means.mean(axis=0)).T
        # Voices that differ hugely leave little variance within speakers in any direction, so less is asked then.
        corpus = _within_share(emotion, speakers) * max(1, self.variety / _within_share(Z, speakers))
        squares = n * speakers.means(row_norms(emotion - speakers.means(emotion)[speakers.index]) ** 2)
        usual = squares.sum() / (n - 1).sum() + _TINY
        own = (squares / usual + self.mean_clips + _TINY) / (n - 1 + self.mean_clips + _TINY)
        return np.interp(np.minimum(own, corpus) - self.variety, (-0.1, 0.1), (0, 1))
