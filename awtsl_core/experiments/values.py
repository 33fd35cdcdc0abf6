"""Hyperparameter values for people: the round ones that sliders and searches offer, and how one is written."""

import math
from collections.abc import Iterable

from awtsl_core.methods.params import Param, Value


def round_values(param: Param) -> list[Value]:
    """Round values over the whole range, the default among them."""
    if param.scale == "choice":
        return list(param.choices)
    if param.scale == "linear":
        values = [round(param.low + (param.high - param.low) * step / 20, 6) for step in range(21)]
    else:
        leads = (1, 1.5, 2, 3, 4, 5, 7) if param.scale == "count" else (1, 2, 3, 5)
        powers = range(math.floor(math.log10(param.low or 1)), math.ceil(math.log10(param.high)) + 1)
        values = [float(f"{lead}e{power}") for power in powers for lead in leads]
    values += [param.low, param.high, float(param.low if param.default is None else param.default)]
    kept = sorted({int(value) if param.scale == "count" else value for value in values})
    return [*([0.0] if param.zero else []), *(value for value in kept if param.low <= value <= param.high)]


def show_value(value: Value) -> str:
    """A value as people read it: 0.01, 300, 3e-4."""
    if isinstance(value, float) and value and not 1e-3 <= abs(value) < 1e4:
        lead, power = f"{value:.3e}".split("e")
        return f"{float(lead):g}e{int(power)}"
    return value if isinstance(value, str) else f"{value:g}"


def in_order(values: Iterable[Value]) -> list[Value]:
    """Numbers first, then words: another library's parameter may take either."""
    return sorted(values, key=lambda value: (isinstance(value, str), value))
