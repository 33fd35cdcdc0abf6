"""Z-scores per speaker, per corpus, pooled or by the source, then rows at unit length.

A speaker's mean is their voice plus whatever emotions they happened to speak. `speaker` removes only as much of it
as can be put down to the voice; docs/accuracy.md gives the rule and what it is worth.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.methods import NORMALIZATIONS
from awtsl_core.methods.estimator import Callback, Domains, Side, TwoCorpusTransformer
from awtsl_core.methods.linalg import row_norms, unit_rows

_LIMIT = 2.0  # per-speaker z-scores are cut here: acoustic functionals have heavy tails
_SPREAD_CLIPS = 10  # the corpus's spread counts as this many of a speaker's own clips
_PROBE_CLIPS = 500  # of the source, to find the directions in which emotions differ
_VARIETY = (0.73, 0.95)  # a speaker's mean is kept below the first, and removed above the second
_DAMPING = 0.1  # a direction with this share of the source's variance counts half
_TINY = 1e-6


@dataclass(frozen=True)
class _Scale:
    """A corpus's z-score, then perhaps each speaker's own."""

    mean: np.ndarray
    spread: np.ndarray
    voices: "_Voices | None" = None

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


@dataclass(frozen=True)
class _Voices:
    """A row of `offsets` and `spreads` for each name, and a last one for everybody else."""

    names: np.ndarray
    offsets: np.ndarray
    spreads: np.ndarray

    def apply(self, Z: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        known = {name: row for row, name in enumerate(self.names)}
        rows = np.array([known.get(name, -1) for name in speakers], dtype=int)
        Z -= self.offsets[rows]
        Z /= self.spreads[rows]
        return np.clip(Z, -_LIMIT, _LIMIT, out=Z)


class _Groups:
    """The clips of each speaker, or of each label."""

    def __init__(self, keys: np.ndarray) -> None:
        self.names, self.index, self.sizes = np.unique(keys, return_inverse=True, return_counts=True)
        self._rows = np.split(np.argsort(self.index, kind="stable"), np.cumsum(self.sizes)[:-1])

    def means(self, A: np.ndarray) -> np.ndarray:
        return np.array([A[rows].mean(axis=0) for rows in self._rows])


class _Variance:
    """A one-way analysis of variance of centred rows by speaker, summed over the columns."""

    def __init__(self, A: np.ndarray, speakers: _Groups) -> None:
        n = speakers.sizes
        self.means = speakers.means(A)
        squares = n * speakers.means(row_norms(A - self.means[speakers.index]) ** 2)
        offsets = row_norms(self.means) ** 2
        self.total = (squares.sum() + n @ offsets) / (len(A) - 1) + _TINY**2
        self.within = squares.sum() / (n - 1).sum() + _TINY * self.total
        between = (n @ offsets - (len(n) - 1) * self.within) / (len(A) - n @ n / len(A))
        self.reliability = n / (n + self.within / max(between, _TINY * self.within))  #: of each speaker's mean
        self.own_within = (squares + 2 * self.within) / (n + 1)
        self.own_total = self.own_within + np.maximum(offsets - self.own_within / n, 0)


def _voices(Z: np.ndarray, speakers: _Groups, offsets: np.ndarray, trust: np.ndarray, centre: np.ndarray) -> _Voices:
    squares = (Z - offsets[speakers.index] - centre) ** 2
    shared = squares.mean(axis=0)
    own = (trust * speakers.sizes / (speakers.sizes + _SPREAD_CLIPS))[:, None]
    variances = np.vstack([own * speakers.means(squares) + (1 - own) * shared, (Z**2).mean(axis=0)])
    offsets = np.vstack([offsets, np.zeros_like(centre)]) + centre
    return _Voices(speakers.names, offsets, np.sqrt(variances + _TINY).astype(np.float32))


def _source_voices(Z: np.ndarray, labels: _Groups, speakers: _Groups) -> _Voices:
    """Fit clip = its label's mean + its speaker's offset, the offsets shrunk, and centre on the labels' average."""
    variance = _Variance(Z, speakers)
    trust = variance.reliability * (speakers.names != "")
    counts = np.zeros((len(speakers.names), len(labels.names)))
    np.add.at(counts, (speakers.index, labels.index), 1)
    shares, trusted = counts / speakers.sizes[:, None], counts.T * np.minimum(trust, 0.999)
    label_means = np.linalg.solve(
        np.diag(labels.sizes) - trusted @ shares, labels.sizes[:, None] * labels.means(Z) - trusted @ variance.means
    )
    offsets = trust[:, None] * (variance.means - shares @ label_means)
    return _voices(Z, speakers, offsets.astype(np.float32), trust, label_means.mean(axis=0).astype(np.float32))


def _emotion_axes(Z: np.ndarray, labels: _Groups) -> np.ndarray:
    """Features × labels: the label means, with the source's few strongest directions, such as sex, damped."""
    rows = np.random.default_rng(0).permutation(len(Z))[:_PROBE_CLIPS]
    probe, means = np.clip(Z[rows], -_LIMIT, _LIMIT), labels.means(np.clip(Z, -_LIMIT, _LIMIT))
    means -= means.mean(axis=0)
    gram = probe @ probe.T
    gram[np.diag_indices_from(gram)] += _DAMPING * np.trace(gram) + _TINY
    return means.T - probe.T @ np.linalg.solve(gram, probe @ means.T)


def _variety(Z: np.ndarray, speakers: _Groups, axes: np.ndarray, source_share: float) -> np.ndarray:
    """How much each speaker's clips vary in emotion: about 1 for several emotions, and about a half for one."""
    Z = np.clip(Z, -_LIMIT, _LIMIT)
    emotion, overall = _Variance(Z @ axes, speakers), _Variance(Z, speakers)
    own = 0.4 * (speakers.sizes - 1) / (speakers.sizes + 3)
    within = emotion.own_within**own * emotion.within ** (1 - own)
    total = emotion.own_total**own * emotion.total ** (1 - own)
    against_target = within / total / (overall.within / overall.total) ** 0.8
    # Voices that differ hugely make any speaker look monotonous beside the corpus, but not beside the source.
    # The more they differ, the more a voice left in would cost, and the less variety is asked for.
    asked = source_share * np.interp(overall.within / overall.total, (0.05, 0.3), (0.7, 1))
    return np.maximum(against_target, within / overall.within / asked)


def _speakers(names: np.ndarray) -> _Groups | None:
    """None unless there are voices to tell apart, and a known speaker with more than one clip."""
    groups = _Groups(np.asarray(names, dtype=str))
    return groups if len(groups.names) > 1 and (groups.sizes[groups.names != ""] > 1).any() else None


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
        centred = Zs
        if source:
            voices = _source_voices(Zs, labels, source)
            self._source = _Scale(self._source.mean, self._source.spread, voices)
            centred = Zs - voices.offsets[source.index]
        if not target:
            return
        Zt, axes = self._target.scores(Xt), _emotion_axes(Zs, labels)
        centred = np.clip(centred, -_LIMIT, _LIMIT)
        share = (np.sum((centred @ axes) ** 2) + _TINY) / (np.sum(centred**2) + _TINY)
        varied = np.interp(_variety(Zt, target, axes, share), _VARIETY, (0, 1))
        variance, known = _Variance(Zt, target), target.names != ""
        trust = known * varied * variance.reliability
        offsets = (trust[:, None] * variance.means).astype(np.float32)
        voices = _voices(Zt, target, offsets, trust, np.zeros(Zt.shape[1], np.float32))
        self._target = _Scale(self._target.mean, self._target.spread, voices)
        if doubtful := int(np.sum(known & (trust < 0.5))):
            self.notes_.append(
                f"{doubtful} of the target's {known.sum()} speakers have too few clips, or too little variety of "
                "emotion, to tell voice from emotion, so they are normalised mostly per corpus."
            )
