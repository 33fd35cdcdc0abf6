"""Z-scores per speaker, per corpus, pooled or by the source, then rows at unit length.

A speaker's mean is their voice plus whatever emotions they happened to speak. `speaker` subtracts it, unless a
corpus's speakers seem to have one emotion each, which that would erase. If `makeup` finds that the target's emotions
are uneven, the part of each mean that they explain is left in.
"""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.methods import NORMALIZATIONS
from awtsl_core.methods.estimator import Callback, Domains, Side, TwoCorpusTransformer
from awtsl_core.methods.groups import Groups
from awtsl_core.methods.hints import UNKNOWN, as_arguments
from awtsl_core.methods.linalg import squared_norm, unit_rows
from awtsl_core.methods.linear_model import LIMIT
from awtsl_core.methods.makeup import ENOUGH_CLIPS, MakeUp, estimate_makeup
from awtsl_core.methods.source_model import SourceModel, fit_source_model, mean_and_spread, split_effects, z_scores
from awtsl_core.methods.voices import FEWEST_CLIPS, find_voices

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
        return cls(*mean_and_spread(X))

    def scores(self, X: np.ndarray) -> np.ndarray:
        return z_scores(X, self.mean, self.spread)

    def apply(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        Z = self.scores(X)
        return unit_rows(Z if self.voices is None else self.voices.apply(Z, speakers))


def _speakers(names: np.ndarray) -> Groups | None:
    """None unless there are voices to tell apart, and a known speaker with more than one clip."""
    groups = Groups(np.asarray(names, dtype=str))
    return groups if len(groups.names) > 1 and (groups.sizes[groups.names != ""] > 1).any() else None


def _unknown(names: np.ndarray) -> bool:
    """Whether there may be several voices, which these names do not tell apart."""
    return _speakers(names) is None and (len(set(names)) > 1 or "" in names)


def _within_share(A: np.ndarray, speakers: Groups) -> float:
    """The variance within speakers, as a share of the whole. It is about 1 if the speakers are alike."""
    within = squared_norm(A - speakers.means(A)[speakers.index]) / (len(A) - len(speakers.names))
    return (within + _TINY) / (squared_norm(A - A.mean(axis=0)) / (len(A) - 1) + _TINY)


class Normalizer(TwoCorpusTransformer):
    """Standardise each feature, then scale each clip to length 1. Every method's defaults expect this.

    Args:
        kind: Whose mean and spread to use. "corpus": each corpus's own. "speaker": those, then each speaker's own, as
            far as the voice can be told from the emotion. "pooled": both corpora's together. "source": the source's.
        memory: A cache for what is learnt from the source, as in `Method`.

    Returns:
        A transformer that gives float32 rows. A speaker who was not in the fit gets their corpus's statistics.

    Attributes:
        notes_: Sentences for the user, such as that a corpus's speakers are not known.
        shares_: Each label's share of the target, as told or estimated, for the method's `fit`. None if they are even.
        trust_: From 0 to 1: how far the target's labels should come from a method, and not from `source_says`.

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
    variety: ClassVar[float] = 0.5  #: see `_Rule.varied`

    def __init__(self, kind: str = "speaker", *, memory: Any = None) -> None:
        self.kind = kind
        self.memory = memory

    def source_says(self, X: np.ndarray | None = None) -> np.ndarray | None:
        """Give the probabilities that make up the part of the answer which `trust_` leaves.

        Args:
            X: The raw features of new target clips. None means the fitted ones.

        Returns:
            Clips × `classes_`, or None unless `kind` is "speaker".

        Example:
            >>> Normalizer().fit([[0], [2]], ["fear", "anger"], [[1.9]]).source_says().argmax(axis=1).tolist()
            [0]
        """
        if self._makeup is None:
            return None
        return self._makeup.rest if X is None else self._makeup.label_new(X)

    def _fit(self, data: Domains, callback: Callback | None) -> None:
        if self.kind not in NORMALIZATIONS:
            raise InputError(f"There is no normalisation '{self.kind}'; choose from {', '.join(NORMALIZATIONS)}.")
        self.notes_: list[str] = []
        self._makeup: MakeUp | None = None
        self._finder: _Finder | None = None
        self._source_speakers, shares, self.trust_ = data.source_speakers, data.shares, 1.0
        if self.kind == "speaker":
            self._makeup = self._fit_speakers(data)
            shares, self.trust_ = self._makeup.shares, self._makeup.trust
        else:
            self._source = self._target = _Scale.of(data.X if self.kind == "pooled" else data.Xs)
            if self.kind == "corpus" and data.nt > 1:
                self._target = _Scale.of(data.Xt)
        self.shares_ = as_arguments(self.classes_, shares, None)["shares"]

    def _map(self, X: np.ndarray, speakers: np.ndarray, corpus: Side) -> np.ndarray:
        if corpus == "source":
            return self._source.apply(X, speakers)
        return self._target.apply(X, speakers if self._finder is None else self._finder.voices(X))

    def _map_fitted(self, X: np.ndarray, speakers: np.ndarray, corpus: Side) -> np.ndarray:
        return self._map(X, self._source_speakers if corpus == "source" else speakers, corpus)

    def _fit_speakers(self, data: Domains) -> MakeUp:
        corpora = np.full(data.ns, "") if data.corpora is None else data.corpora
        rule = _Rule(self.limit, self.mean_clips, self.spread_clips, self.variety)
        self._source, label_means, varied, model = data.cached(
            _fit_source, data.Xs, data.ys, data.source_speakers, corpora, rule
        )
        self._note_speakers("source", data.source_speakers, varied)

        names, own = data.target_speakers, _Scale.of(data.Xt)
        if data.nt >= FEWEST_CLIPS and model.voice_axes.shape[1] > 2 and _unknown(names):
            self._finder = _Finder(
                own, data.cached(find_voices, np.clip(own.scores(data.Xt), -LIMIT, LIMIT), model.axes, model.voice_axes)
            )
            names = self._finder.voices(data.Xt)
            self.notes_.append(
                f"The target's speakers are not known, so it was sorted into {len(set(names))} voices by sound."
            )
        known = np.full(data.nt, UNKNOWN) if data.known is None else data.known
        makeup = estimate_makeup(model, data.Xt, names, data.shares, known)

        emotions = (makeup.expected - 1 / data.n_classes).astype(np.float32) @ model.class_features
        self._target = _target_scale(own, data.nt, model, emotions.mean(axis=0))
        varied = 1.0
        if speakers := _speakers(names):
            Z = self._target.scores(data.Xt)
            # Where emotions are uneven, the estimate has told them from the voices already.
            varied = rule.varied(Z, speakers, label_means) if makeup.shares is None else 1.0
            self._target = replace(self._target, voices=rule.voices(Z, speakers, varied, speakers.means(Z - emotions)))
        if makeup.trust >= 0.5:
            self._note_speakers("target", names, varied)
        self._note_makeup(makeup, data)
        return makeup

    def _note_speakers(self, side: Side, names: np.ndarray, varied: float) -> None:
        if _unknown(names):
            reason = "have one clip each" if any(names) else "are not known"
            self.notes_.append(f"The {side}'s speakers {reason}, so it is normalised per corpus.")
        if varied < 0.5:
            self.notes_.append(
                f"The {side}'s speakers have too little variety of emotion to tell voice from emotion, so they are "
                "normalised mostly per corpus."
            )

    def _note_makeup(self, makeup: MakeUp, data: Domains) -> None:
        if makeup.trust < 0.5:
            self.notes_.append(
                "The target has too few clips, or too little variety of emotion, to adapt to, so its labels come "
                "mostly from a classifier trained on the source, whatever the method."
            )
        elif makeup.shares is not None and data.shares is None:
            self.notes_.append(
                f"The target's emotions seem uneven, about {makeup.shares.max():.0%} "
                f"{self.classes_[makeup.shares.argmax()]}, and it is labelled so. Give the shares if you know them."
            )


@dataclass(frozen=True)
class _Finder:
    """Names each clip's voice, where the speakers are not known."""

    scale: _Scale
    axes: np.ndarray

    def voices(self, X: np.ndarray) -> np.ndarray:
        return (np.clip(self.scale.scores(X), -LIMIT, LIMIT) @ self.axes).argmax(axis=1).astype(str)


@dataclass(frozen=True)
class _Rule:
    """How a speaker's statistics are taken. `Normalizer` explains the constants."""

    limit: float
    mean_clips: float
    spread_clips: float
    variety: float

    def voices(self, Z: np.ndarray, speakers: Groups, varied: float, means: np.ndarray) -> _Voices:
        """Each speaker's mean and spread, shrunk towards the corpus's. An unknown speaker gets the corpus's."""
        n = speakers.sizes
        trust = varied * (speakers.names != "") * (n > 1)
        return self.with_spreads(Z, speakers, trust, (trust * n / (n + self.mean_clips))[:, None] * means)

    def with_spreads(self, Z: np.ndarray, speakers: Groups, trust: np.ndarray | float, offsets: np.ndarray) -> _Voices:
        offsets, n = offsets.astype(np.float32), speakers.sizes
        squares = (Z - offsets[speakers.index]) ** 2
        own = (trust * n / (n + self.spread_clips))[:, None]
        variances = np.vstack([own * speakers.means(squares) + (1 - own) * squares.mean(axis=0), (Z**2).mean(axis=0)])
        offsets = np.vstack([offsets, np.zeros_like(offsets[0])])
        return _Voices(speakers.names, offsets, np.sqrt(variances + _TINY).astype(np.float32), self.limit)

    def varied(self, Z: np.ndarray, speakers: Groups, label_means: np.ndarray) -> float:
        """From 0, if the speakers seem to have one emotion each, to 1, if each has a mixture.

        The clips are projected on the directions in which the source's emotions differ. The answer rises from 0 to 1
        as the share of that variance which lies within speakers passes `variety`. Judging each speaker alone would
        take quiet actors for monotonous ones.
        """
        Z = np.clip(Z, -self.limit, self.limit)
        share = _within_share(Z @ (label_means - label_means.mean(axis=0)).T, speakers)
        # Voices that differ hugely leave little variance within speakers in any direction, so less is asked then.
        share *= max(1, self.variety / _within_share(Z, speakers))
        return float(np.interp(share - self.variety, (-0.1, 0.1), (0, 1)))


def _fit_source(
    Xs: np.ndarray, ys: np.ndarray, names: np.ndarray, corpora: np.ndarray, rule: _Rule
) -> tuple[_Scale, np.ndarray, float, SourceModel]:
    """The source's scale, its labels' mean z-scores, how varied its speakers are, and its classifier."""
    model = fit_source_model(Xs, ys, names, corpora)
    scale, labels, pooled = _Scale(model.mean, model.spread), Groups(ys), Groups(corpora)
    Z, speakers = scale.scores(Xs), Groups(names) if len(pooled) > 1 else _speakers(names)
    varied = 1.0
    if speakers is None:
        return scale, labels.means(Z), varied, model
    if len(pooled) > 1:  # the corpora may hold different emotions, so their means are not their offsets
        voices = rule.with_spreads(Z, speakers, 1, split_effects(Z, ys, speakers, pooled)[1])
    else:
        varied = rule.varied(Z, speakers, labels.means(Z))
        voices = rule.voices(Z, speakers, varied, speakers.means(Z))
    # An even target is centred on its average emotion, so the source is too.
    label_means = labels.means(Z - voices.offsets[speakers.index])
    voices = replace(voices, offsets=voices.offsets + label_means.mean(axis=0))
    return replace(scale, voices=voices), label_means, varied, model


def _target_scale(own: _Scale, n: int, model: SourceModel, emotion: np.ndarray) -> _Scale:
    """The target's own scale, but leaving in its mean `emotion`, and nearer the source's for a handful of clips."""
    share = float(np.interp(n, (1, ENOUGH_CLIPS[0]), (0, 1)))
    ours, theirs = (np.where(np.isfinite(spread), spread, 0) for spread in (own.spread, model.spread))
    spread = np.hypot(share**0.5 * ours, (1 - share) ** 0.5 * theirs)
    mean = share * (own.mean - emotion * spread) + (1 - share) * (model.mean + model.centre * theirs)
    return _Scale(mean, np.where(spread > 0, spread, np.inf))
