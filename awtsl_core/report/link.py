"""Experiments as the query of a URL. Every setting is written out, so a change of defaults cannot change a link."""

from collections.abc import Mapping, Sequence
from typing import Any

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.registry import method_class, method_names
from awtsl_core.experiments.version import code_version
from awtsl_core.runtime.cache import digest

Query = dict[str, list[str]]

_SHARED = ("target", "features", "normalize", "classifier", "protocol", "seed", "max_clips")
_CLAIM = ("selected_by", "search_id")

#: Goes before the names of the first method's settings, and of the method beside it.
_PREFIXES = ("", "2.")


def to_query(experiments: Sequence[Experiment]) -> Query:
    """One experiment, or two that differ only in their methods."""
    first = experiments[0]
    query = {"source": list(first.source), **{name: [str(getattr(first, name))] for name in _SHARED}}
    query["emotion"] = list(first.emotions)
    for prefix, experiment in zip(_PREFIXES, experiments, strict=False):
        params = experiment.restate(params=method_class(experiment.method).defaults() | dict(experiment.params)).params
        own = {"method": experiment.method} | {_key(name): value for name, value in params.items()}
        own |= {name: getattr(experiment, name) for name in _CLAIM}
        query |= {prefix + name: [str(value)] for name, value in own.items() if value not in (None, "")}
    return {name: values for name, values in query.items() if values}


def _key(parameter: str) -> str:
    """A user's method may have a parameter with the name of a setting."""
    taken = (*_SHARED, *_CLAIM, "source", "method", "emotion", "auto", "lesson")
    return f"set.{parameter}" if parameter in taken else parameter


def with_automatic(written: Query, chosen: Query) -> Query:
    """`written`, with a mark under "auto" for each entry that the data gave, and that `chosen` therefore lacks."""
    marks = [_mark(name, values) for name, values in written.items() if name not in chosen]
    return written | ({"auto": marks} if marks else {})


def without_automatic(query: Query) -> Query:
    """Without the marked entries, so that they follow the data again, which may have changed since."""
    return {name: values for name, values in query.items() if _mark(name, values) not in query.get("auto", ())}


def _mark(name: str, values: Sequence[str]) -> str:
    """A digest of the entry and the release. If either changes it stops matching, and the value is kept as it is."""
    return digest(name, list(values), code_version())[:6]


def only_experiment(query: Query, usual_method: str = Experiment.method) -> Query:
    """The entries that `from_query` reads, if its fallback has that method."""
    names = {"source", "emotion", "auto", *_SHARED}
    for prefix in _PREFIXES:
        method = query.get(f"{prefix}method", [usual_method])[-1]
        weights = method_class(method).parameters() if method in method_names() else {}
        names |= {prefix + name for name in ("method", *_CLAIM, *map(_key, weights))}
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
                name: last[prefix + _key(name)]
                for name in method_class(last[f"{prefix}method"]).parameters()
                if prefix + _key(name) in last
            },
            **{name: last.get(prefix + name, "") for name in _CLAIM},
        )
        for prefix in _PREFIXES
        if f"{prefix}method" in last
    ]
