"""A method's hyperparameters, declared as data: their defaults, meanings and usual ranges."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from awtsl_core.errors import InputError

Value = float | int | str


@dataclass(frozen=True)
class Param:
    """`low` and `high` bound the usual values, which are the ones to offer and to search. They are not limits."""

    name: str  #: as users write it
    attribute: str  #: in Python, where `lambda` is `lam`
    symbol: str
    help: str
    default: Value | None  #: None when it follows the data, without a look at the target's labels
    scale: Literal["log", "linear", "count", "choice"]
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    zero: bool = False  #: whether a log-scale weight may also be 0, which drops its term
    label: str = ""  #: what it does, in two or three plain words
    advanced: bool = False  #: seldom changed, so it is not searched, and is mentioned only when it is set
    unchecked: bool = False  #: of another library's estimator, which checks the value itself

    def check(self, value: object) -> Value:
        """Convert a value, perhaps typed as text, to this parameter's type, or raise `InputError`."""
        text = str(value)
        if self.scale == "choice":
            known = {choice.lower(): choice for choice in self.choices}
            if text.lower() not in known and not self.unchecked:
                raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not '{value}'.")
            return known.get(text.lower(), text)
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            if self.unchecked:
                return text
            raise InputError(f"{self.name} must be a number such as {self.high:g}, not '{value}'.")
        if not self.unchecked and (rule := self._broken_rule(number)):
            raise InputError(f"{self.name} must be {rule}, not {value}.")
        return int(number) if self.scale == "count" and number.is_integer() else number

    def _broken_rule(self, number: float) -> str:
        if self.scale == "count" and not (number.is_integer() and number >= min(self.low, 1)):
            return f"a whole number from {min(self.low, 1):g} up"
        if self.scale == "log" and not (number > 0 or (self.zero and number == 0)):
            return "0 or more" if self.zero else "above 0, since the method has no solution without it"
        return ""


def _declare(default: Value | None, **declaration: Any) -> Any:
    return field(default=default, metadata={"param": declaration})


def weight(
    default: float | None, symbol: str, low: float, high: float, help: str, *, label: str = "", zero: bool = True
) -> Any:
    """Declare the weight of a term: a real number on a log scale.

    Args:
        default: The value for every pair of corpora.
        symbol: A short name, such as "λ".
        low: The lowest usual value, above 0.
        high: The highest usual value.
        help: One sentence on what raising it does.
        label: What it does, in two or three plain words. Without it, the field's name is shown.
        zero: Whether 0 is allowed too.

    Returns:
        A dataclass field, for a subclass of `Method`.

    Example:
        >>> weight(1.0, "λ", 1e-3, 1e3, "How hard the means are drawn together.").default
        1.0
    """
    return _declare(default, symbol=symbol, help=help, label=label, scale="log", low=low, high=high, zero=zero)


def amount(default: float, symbol: str, low: float, high: float, help: str, *, label: str = "") -> Any:
    """Declare a real number on a linear scale.

    Args:
        default: The value for every pair of corpora.
        symbol: A short name.
        low: The lowest usual value.
        high: The highest usual value.
        help: One sentence on what it does.
        label: What it does, in two or three plain words. Without it, the field's name is shown.

    Returns:
        A dataclass field, for a subclass of `Method`.

    Example:
        >>> amount(0.5, "s", 0, 1, "How far the covariance is shrunk.").default
        0.5
    """
    return _declare(default, symbol=symbol, help=help, label=label, scale="linear", low=low, high=high)


def count(default: int, symbol: str, low: int, high: int, help: str, *, label: str = "", advanced: bool = False) -> Any:
    """Declare a whole number.

    Args:
        default: The value for every pair of corpora.
        symbol: A short name.
        low: The lowest usual value.
        high: The highest usual value.
        help: One sentence on what it counts.
        label: What it does, in two or three plain words. Without it, the field's name is shown.
        advanced: Whether it is so seldom changed that it need be shown only when it is.

    Returns:
        A dataclass field, for a subclass of `Method`.

    Example:
        >>> count(50, "d", 2, 300, "Dimensions of the subspace.").default
        50
    """
    return _declare(
        default, symbol=symbol, help=help, label=label, scale="count", low=low, high=high, advanced=advanced
    )


def choice(
    default: str, symbol: str, choices: tuple[str, ...], help: str, *, label: str = "", advanced: bool = False
) -> Any:
    """Declare one of a few words.

    Args:
        default: One of `choices`.
        symbol: A short name.
        choices: The words that are allowed.
        help: One sentence on what it chooses.
        label: What it does, in two or three plain words. Without it, the field's name is shown.
        advanced: Whether it is so seldom changed that it need be shown only when it is.

    Returns:
        A dataclass field, for a subclass of `Method`.

    Example:
        >>> choice("linear", "kernel", ("linear", "rbf"), "How clips are compared.").default
        'linear'
    """
    return _declare(default, symbol=symbol, help=help, label=label, scale="choice", choices=choices, advanced=advanced)


def tolerance(
    default: float, help: str = "Stop when an iteration changes the objective by less than this share."
) -> Any:
    """Declare `tol`."""
    return _declare(
        default, symbol="tol", help=help, label="Stop early", scale="log", low=1e-9, high=0.1, zero=True, advanced=True
    )
