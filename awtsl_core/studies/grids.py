"""Which weights a search tries: a sweep over a grid, or a spread of points around the defaults."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from awtsl_core.errors import InputError
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.values import in_order, round_values
from awtsl_core.methods.params import Param, Value

Axes = dict[str, tuple[Value, ...]]
Point = dict[str, Value]

DEFAULT_TRIALS = 24
MOST_TRIALS = 2_000  #: for one method on one pair

#: A weight is tried within this factor of its default, and a whole number within the second.
_REACH, _COUNT_REACH = 100, 4


def _powers(low: int, high: int) -> tuple[float, ...]:
    return tuple(float(f"1e{power}") for power in range(low, high + 1))


#: AWTSL's and TSNMF's are their papers'. The rest are the same group's, from doi:10.1016/j.apacoust.2022.108919.
PAPER_GRIDS: dict[str, Axes] = {
    "awtsl": {"alpha": _powers(-4, 4), "beta": _powers(-4, 4)},
    "awtsl-literal": {"alpha": _powers(-4, 4), "beta": _powers(-4, 4)},
    "tsnmf": {"lambda": _powers(-3, 3)},
    "tca": {"lambda": _powers(-2, 1)},
    "jda": {"lambda": _powers(-2, 1)},
    "tjm": {"lambda": _powers(-2, 1)},
    "tlda": {"alpha": _powers(-1, 3), "beta": _powers(-1, 3)},
}


def paper_grid(method: str) -> Axes:
    if method not in PAPER_GRIDS:
        raise InputError(f"The papers give no grid for {method}, only for {', '.join(PAPER_GRIDS)}.")
    return PAPER_GRIDS[method]


def searchable(method: str) -> dict[str, Param]:
    """The method's weights and its dimension. Iteration counts and the like are not searched."""
    declared = method_class(method).parameters()
    return {
        name: p
        for name, p in declared.items()
        if not p.advanced and (p.scale in ("log", "linear") or name == "n_components")
    }


def axis(param: Param, default: Value, steps: int = 5) -> tuple[Value, ...]:
    """Up to `steps` round values around the default, evenly spaced on the parameter's own scale."""
    near = _near(param, default)
    if len(near) <= steps:
        return tuple(near)
    return tuple(near[round(place)] for place in np.linspace(0, len(near) - 1, steps))


def checked_axes(method: str, axes: Mapping[str, Sequence[object]]) -> Axes:
    """Each value checked and converted, in order, once."""
    kind = method_class(method)
    for name in (name for name, values in axes.items() if not len(values)):
        raise InputError(f"Give at least one value of {name} to try.")
    tidy = {
        name: tuple(in_order({kind.check_params({name: v})[name] for v in values})) for name, values in axes.items()
    }
    _check_count(math.prod(map(len, tidy.values())))
    return tidy


def sweep(axes: Axes) -> list[Point]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())] if axes else []


def spread(method: str, defaults: Mapping[str, Value], held: Collection[str], trials: int, seed: int) -> list[Point]:
    """A Latin hypercube over all that is searchable and not held: each one's range is covered evenly."""
    _check_count(trials)
    rng = np.random.default_rng(seed)
    columns = {}
    for name, param in searchable(method).items():
        if name not in held:
            near = _near(param, defaults[name])
            columns[name] = [near[int(place)] for place in (rng.permutation(trials) + 0.5) / trials * len(near)]
    return [dict(zip(columns, row, strict=True)) for row in dict.fromkeys(zip(*columns.values(), strict=True))]


def _near(param: Param, default: Value) -> list[Value]:
    """The round values within reach of the default."""
    if param.scale in ("choice", "linear") or not default:
        return round_values(param)
    reach = (_REACH if param.scale == "log" else _COUNT_REACH) * 1.001
    return [stop for stop in round_values(param) if float(default) / reach <= float(stop) <= float(default) * reach]


def _check_count(trials: int) -> None:
    if not 1 <= trials <= MOST_TRIALS:
        raise InputError(f"A search takes from 1 to {MOST_TRIALS:,} trials, not {trials:,}.")
