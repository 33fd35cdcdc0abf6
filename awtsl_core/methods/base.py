"""What every method shares: checks on its input, and the loop that records, reports and stops its solver."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator

from awtsl_core.errors import InputError, TooLargeError
from awtsl_core.methods.params import Param, Value

T = TypeVar("T")
Terms = dict[str, float]


@dataclass(frozen=True, eq=False)
class Domains:
    """All that a solver may see. Samples are rows; there is no place for the target's labels."""

    X: np.ndarray  #: source rows, then target rows; float32 or float64, as given
    ys: np.ndarray  #: the source's classes, as 0 … n_classes − 1
    source_speakers: np.ndarray  #: "" where unknown
    target_speakers: np.ndarray
    memory: Any = None

    @property
    def ns(self) -> int:
        return len(self.ys)

    @property
    def nt(self) -> int:
        return len(self.X) - self.ns

    @property
    def Xs(self) -> np.ndarray:
        return self.X[: self.ns]

    @property
    def Xt(self) -> np.ndarray:
        return self.X[self.ns :]

    @property
    def n_classes(self) -> int:
        return int(self.ys.max()) + 1

    def cached(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments)`, through the estimator's `memory`. It is for work that depends on no weight."""
        return (function if self.memory is None else self.memory.cache(function))(*arguments)


@dataclass(frozen=True)
class Step:
    """What a callback sees after each iteration."""

    iteration: int  #: from 1
    history: Mapping[str, list[float]]
    embed: Callable[[], np.ndarray]  #: source rows then target rows in the subspace as it is now; call it at once


#: Returns True to stop the fit.
Callback = Callable[[Step], bool | None]


@dataclass(kw_only=True, eq=False, repr=False)
class Method(BaseEstimator, ABC):
    """A way to map two corpora into one subspace.

    A subclass is a dataclass whose fields are declared with `params`. It writes `_solve` and `_transform`.

    Attributes:
        classes_: The source's labels, sorted.
        source_embedding_, target_embedding_: The fitted clips in the subspace, ready for a classifier.
        params_: The values that were used, by their public names: automatic ones filled in, dimensions capped.
        history_: Each of `terms` and `monitors`, and "objective", at every iteration.
        stop_reason_: "solved" (closed form), "converged", "iteration limit" or "cancelled".
        saturated_: The weights that held their block at zero throughout, so that any higher value gives the same fit.
        notes_: Sentences for the user, such as that a weight has switched a block off.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]  #: one plain sentence
    equation: ClassVar[str] = ""  #: the objective, in LaTeX
    terms: ClassVar[dict[str, str]] = {}  #: history key → label, for the weighted parts that sum to "objective"
    monitors: ClassVar[dict[str, str]] = {}  #: history key → label, for other curves such as a residual
    reconstruction: ClassVar[bool] = False  #: rebuilt from incomplete sources
    classifies: ClassVar[bool] = False  #: the embedding's columns are scores of `classes_`, so it needs no classifier
    ties_source: ClassVar[bool] = False  #: all source clips of a class share one point
    can_saturate: ClassVar[tuple[str, ...]] = ()  #: the weights that may appear in `saturated_`
    max_clips: ClassVar[int] = 15_000  #: from each corpus

    random_state: int = 0
    memory: Any = None

    @classmethod
    def parameters(cls) -> dict[str, Param]:
        """The declared parameters, by their public names: weights first, then counts."""
        declared = [field for field in fields(cls) if "param" in field.metadata]
        declared.sort(key=lambda field: field.metadata["param"]["scale"] == "count")
        names = ["lambda" if field.name == "lam" else field.name for field in declared]
        return {
            name: Param(name, field.name, default=getattr(cls, field.name), **field.metadata["param"])
            for name, field in zip(names, declared, strict=True)
        }

    @classmethod
    def check_params(cls, values: Mapping[str, object]) -> dict[str, Value]:
        """`values`, by public name, each checked and converted. None stands for the default, and is left out."""
        known = cls.parameters()
        for name in values.keys() - known.keys():
            raise InputError(f"{cls.name} has no parameter '{name}'; it has {', '.join(known) or 'none'}.")
        return {name: param.check(values[name]) for name, param in known.items() if values.get(name) is not None}

    @classmethod
    def from_params(cls, values: Mapping[str, object], **settings: Any) -> Self:
        known = cls.parameters()
        settings |= {known[name].attribute: value for name, value in cls.check_params(values).items()}
        return cls(**settings)

    @classmethod
    def check_size(cls, n_source: int, n_target: int) -> None:
        if max(n_source, n_target) > cls.max_clips:
            raise TooLargeError(
                f"{cls.name} takes at most {cls.max_clips:,} clips from each corpus, not {max(n_source, n_target):,}.",
                cls.max_clips,
            )

    def fit(
        self,
        Xs: np.ndarray,
        ys: np.ndarray,
        Xt: np.ndarray,
        *,
        source_speakers: np.ndarray | None = None,
        target_speakers: np.ndarray | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Learn the subspace from labelled source rows and unlabelled target rows.

        Raises:
            InputError: A parameter is out of range, or the data are too few, too many, not finite or all alike.
        """
        data = self._begin(Xs, ys, Xt, source_speakers, target_speakers)
        for iteration, terms in enumerate(self._solve(data), start=1):
            for key, value in terms.items():
                self.history_.setdefault(key, []).append(float(value))
            if callback and callback(Step(iteration, self.history_, lambda: self._embed(data))):
                self.stop_reason_ = "cancelled"
                break
        embedding = self._embed(data)
        if not np.isfinite(embedding).all():
            raise InputError(f"{self.name} diverged with these weights; try values nearer the defaults.")
        self.source_embedding_, self.target_embedding_ = embedding[: data.ns], embedding[data.ns :]
        return self

    def transform(self, X: np.ndarray, speakers: np.ndarray | None = None) -> np.ndarray:
        """Map unseen target clips into the subspace."""
        X = np.asarray(X)
        if X.ndim != 2 or X.shape[1] != self.n_features_in_:
            raise InputError(f"{self.name} was fitted on {self.n_features_in_} features, not on shape {X.shape}.")
        return self._transform(X, _speakers(speakers, len(X)))

    def spread_source(self, Xs: np.ndarray) -> np.ndarray:
        """The fitted source clips for a picture: each at a point of its own, even where the method ties them."""
        return self.source_embedding_

    def resolve_params(self, Xs: np.ndarray, ys: np.ndarray, Xt: np.ndarray) -> dict[str, Value]:
        """Every parameter's value on these data, automatic ones included, without fitting."""
        self._begin(Xs, ys, Xt, None, None)
        return self.params_

    @abstractmethod
    def _solve(self, data: Domains) -> Iterator[Terms]:
        """Yield the curves' values after each iteration, with the learned attributes already up to date.

        A closed form yields once. A solver that stops early sets `stop_reason_` to "converged".
        """

    @abstractmethod
    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray: ...

    def _embed(self, data: Domains) -> np.ndarray:
        """The fitted clips in the subspace. A method that learns their coordinates directly overrides this."""
        return self._transform(data.X, np.concatenate([data.source_speakers, data.target_speakers]))

    def _automatic(self, data: Domains) -> dict[str, Value]:
        """Values for the parameters whose default is None."""
        return {}

    def _components(self, available: int) -> int:
        """`n_components`, capped at what the data allow."""
        asked = int(self.params_["n_components"])
        if available < asked:
            self.params_["n_components"] = available
            self.notes_.append(f"These data allow {available} dimensions, so that many are used instead of {asked}.")
        return min(asked, available)

    def _begin(
        self,
        Xs: np.ndarray,
        ys: np.ndarray,
        Xt: np.ndarray,
        source_speakers: np.ndarray | None,
        target_speakers: np.ndarray | None,
    ) -> Domains:
        known = self.parameters()
        self.params_ = self.check_params({name: getattr(self, param.attribute) for name, param in known.items()})
        self.history_: dict[str, list[float]] = {}
        self.notes_: list[str] = []
        self.saturated_: set[str] = set()
        self.stop_reason_ = "iteration limit" if "max_iter" in known else "solved"
        self.check_size(len(Xs), len(Xt))
        X = _pool(np.asarray(Xs), np.asarray(Xt))
        self.n_features_in_ = X.shape[1]
        self.classes_, codes = np.unique(ys, return_inverse=True)
        if len(codes) != len(Xs):
            raise InputError(f"The source has {len(Xs)} clips but {len(codes)} labels.")
        if len(self.classes_) < 2:
            raise InputError("The source needs clips of at least two labels.")
        data = Domains(X, codes, _speakers(source_speakers, len(Xs)), _speakers(target_speakers, len(Xt)), self.memory)
        if len(self.params_) < len(known):
            values = self._automatic(data) | self.params_
            self.params_ = {name: values[name] for name in known}
        return data


def _speakers(speakers: np.ndarray | None, n: int) -> np.ndarray:
    return np.full(n, "") if speakers is None else np.asarray(speakers, dtype=str)


def _pool(Xs: np.ndarray, Xt: np.ndarray) -> np.ndarray:
    if Xs.ndim != 2 or Xt.ndim != 2 or Xs.shape[1] != Xt.shape[1]:
        raise InputError(f"Source and target must be tables of the same width, not {Xs.shape} and {Xt.shape}.")
    if min(len(Xs), len(Xt)) < 2:
        raise InputError(f"Each corpus needs at least two clips, not {len(Xs)} and {len(Xt)}.")
    X = np.concatenate([Xs, Xt], dtype=np.result_type(Xs, Xt, np.float32))
    if not np.isfinite(X).all():
        raise InputError("The features hold a value that is not a finite number.")
    if not (X[0] != X[-1]).any() and not (X[0] != X).any():
        raise InputError("Every clip has the same features, so there is nothing to learn.")
    return X
