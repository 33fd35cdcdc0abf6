"""A scikit-learn transformer or a skada adapter as a `Method`."""

import ast
import inspect
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass, make_dataclass
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.utils import get_tags

from awtsl_core.errors import InputError
from awtsl_core.methods.base import Method
from awtsl_core.methods.estimator import Domains
from awtsl_core.methods.params import Value

#: Constructor arguments that do not change the model, or that the experiment sets.
_NOT_PARAMETERS = ("random_state", "verbose", "n_jobs", "memory", "copy", "transform_input")
#: skada's codes for the two corpora, and for a label that is hidden.
_SOURCE, _TARGET, _HIDDEN = 1, -2, -1


@dataclass(kw_only=True, eq=False, repr=False)
class Wrapped(Method):
    """Fits a copy of `prototype` as `estimator_`.

    An adapter gets both corpora, with the target's labels hidden. A transformer gets both and no label; or, if it
    needs labels, the source alone.
    """

    prototype: ClassVar[BaseEstimator]

    def _solve(self, data: Domains) -> None:
        self.estimator_ = self._configured()
        fit_transform = getattr(self.estimator_, "fit_transform", None)
        if fit_transform and _takes(fit_transform, "sample_domain"):
            labels = np.concatenate([data.ys, np.full(data.nt, _HIDDEN)])
            domains = np.repeat([_SOURCE, _TARGET], [data.ns, data.nt])
            output = fit_transform(data.X, labels, sample_domain=domains)
        elif _needs_labels(self.estimator_):
            output = self.estimator_.fit(data.Xs, data.ys).transform(data.X)
            self.notes_.append(f"{type(self).__name__} needs labels, so it was fitted on the source alone.")
        else:
            output = fit_transform(data.X) if fit_transform else self.estimator_.fit(data.X).transform(data.X)
        if isinstance(output, tuple):  # an adapter's features, and what it passes to the classifier
            if len(output) != 2 or set(output[1]) != {"sample_weight"}:
                raise InputError(f"{type(self.prototype).__name__} gives more than features and clip weights.")
            output, self.source_weights_ = output[0], np.asarray(output[1]["sample_weight"])[: data.ns]
        self._embedding = _dense(output)
        self.stop_reason_ = "solved"  # its iterations, if it has any, cannot be watched

    def _embed(self, data: Domains) -> np.ndarray:
        return self._embedding

    def _transform(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._through(X, _TARGET)

    def _transform_source(self, X: np.ndarray, speakers: np.ndarray) -> np.ndarray:
        return self._through(X, _SOURCE)

    def _through(self, X: np.ndarray, domain: int) -> np.ndarray:
        offered = {"sample_domain": np.full(len(X), domain), "allow_source": True}
        options = {name: value for name, value in offered.items() if _takes(self.estimator_.transform, name)}
        return _dense(self.estimator_.transform(X.copy(), **options))  # a copy, since it may work in place

    def _configured(self) -> Any:
        given = self.prototype.get_params()
        settings = {key: self.random_state for key in given if key.endswith("random_state") and given[key] is None}
        for name, param in self.parameters().items():
            if (value := self.params_[name]) != param.default:
                settings[param.attribute.removeprefix("set_")] = _from_text(value)
        return clone(self.prototype).set_params(**settings)


def wrap(prototype: Any) -> type[Method]:
    """A method that fits this estimator, with a parameter for each plain argument of its constructor."""
    title = type(prototype).__name__
    if not (isinstance(prototype, BaseEstimator) and hasattr(prototype, "transform")):
        raise InputError(f"{title} is not a method: extend awtsl_core.Method, or give a scikit-learn transformer.")
    declared = {one.name: one.metadata.get("param") for one in fields(prototype)} if is_dataclass(prototype) else {}
    parameters = []
    for key, value in prototype.get_params().items():
        if isinstance(value, Real | str | None) and key.rpartition("__")[2] not in _NOT_PARAMETERS:
            declaration = {"name": key.lower(), **(declared.get(key) or _inferred(key, value))}
            default = str(value) if declaration["scale"] == "choice" else value
            parameters.append((f"set_{key}", Any, field(default=default, metadata={"param": declaration})))
    namespace = {"prototype": prototype, "__doc__": type(prototype).__doc__, "__reduce__": _reduce}
    return make_dataclass(title, parameters, bases=(Wrapped,), namespace=namespace, kw_only=True, eq=False, repr=False)


def _inferred(key: str, value: Any) -> dict[str, Any]:
    """A usual range around a positive number. Anything else can be set, but has no range to offer."""
    common = {"symbol": key, "help": f"The estimator's {key}.", "unchecked": True}
    if isinstance(value, bool):
        return common | {"scale": "choice", "choices": ("True", "False")}
    if isinstance(value, str | None) or not 0 < value < np.inf:
        return common | {"scale": "choice", "choices": (str(value),), "advanced": True}
    if isinstance(value, Integral):
        return common | {"scale": "count", "low": 1, "high": max(10 * int(value), 10)}
    return common | {"scale": "log", "low": value / 1000, "high": value * 1000, "advanced": key.endswith("tol")}


def _from_text(value: Value) -> Any:
    """The number, None or truth value that a text spells; else the text."""
    if isinstance(value, str):
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(value.title() if value.lower() in ("none", "true", "false") else value)
    return value


def _takes(function: Any, argument: str) -> bool:
    return argument in inspect.signature(function).parameters


def _requires(function: Any, argument: str) -> bool:
    return (
        _takes(function, argument)
        and inspect.signature(function).parameters[argument].default is inspect.Parameter.empty
    )


def _needs_labels(estimator: BaseEstimator) -> bool:
    steps = [part for part in estimator.get_params().values() if isinstance(part, BaseEstimator)]
    return any(
        get_tags(one).target_tags.required or hasattr(one, "score_func") or _requires(one.fit, "y")
        for one in (estimator, *steps)
    )


def _dense(output: Any) -> np.ndarray:
    return output.toarray() if sparse.issparse(output) else np.asarray(output)


def _reduce(method: Wrapped) -> tuple[Any, ...]:
    """The class is made at run time, so pickle must make it again."""
    return _blank, (method.prototype,), vars(method)


def _blank(prototype: BaseEstimator) -> Method:
    return wrap(prototype)()
