"""Experiments as the query of a URL. Every setting is written out, so a change of defaults cannot change a link."""

from collections.abc import Mapping, Sequence
from typing import Any

from awtsl_core.evaluation.experiment import Experiment
from awtsl_core.methods import METHOD_NAMES, method_class

Query = dict[str, list[str]]

_SHARED = ("target", "features", "normalize", "classifier", "protocol", "seed", "max_clips")

#: Goes before the names of the first method's settings, and of the method beside it.
_PREFIXES = ("", "2.")


def to_query(experiments: Sequence[Experiment]) -> Query:
    """One experiment, or two that differ only in their methods."""
    first = experiments[0]
    query = {"source": list(first.source), **{name: [str(getattr(first, name))] for name in _SHARED}}
    query["emotion"] = list(first.emotions)
    for prefix, experiment in zip(_PREFIXES, experiments, strict=False):
        defaults = {name: param.default for name, param in method_class(experiment.method).parameters().items()}
        own = {"method": experiment.method, **defaults, **experiment.params, "selected_by": experiment.selected_by}
        query |= {prefix + name: [str(value)] for name, value in own.items() if value not in (None, "")}
    return {name: values for name, values in query.items() if values}


def only_experiment(query: Query) -> Query:
    """The entries that `from_query` reads."""
    names = {"source", "emotion", *_SHARED}
    for prefix in _PREFIXES:
        method = query.get(f"{prefix}method", [Experiment.method])[-1]
        weights = method_class(method).parameters() if method in METHOD_NAMES else {}
        names |= {prefix + name for name in ("method", "selected_by", *weights)}
    return {name: values for name, values in query.items() if name in names}


def from_query(query: Mapping[str, Sequence[str]], fallback: Experiment) -> list[Experiment]:
    """What `to_query` was given. `fallback` supplies corpora that the query does not name.

    Raises:
        InputError: A value is not allowed.
    """
    last: dict[str, Any] = {name: values[-1] for name, values in query.items() if values}
    shared: dict[str, Any] = {"target": fallback.target} | {name: last[name] for name in _SHARED if name in last}
    shared |= {"source": query.get("source") or fallback.source, "emotions": query.get("emotion", ())}
    last.setdefault("method", fallback.method)
    return [
        Experiment(
            **shared,
            method=last[f"{prefix}method"],
            params={
                name: last[prefix + name]
                for name in method_class(last[f"{prefix}method"]).parameters()
                if prefix + name in last
            },
            selected_by=last.get(f"{prefix}selected_by", ""),
        )
        for prefix in _PREFIXES
        if f"{prefix}method" in last
    ]
