"""A method's hyperparameters, declared as data: their defaults, meanings and usual ranges."""

from dataclasses import dataclass, field
from typing import Any, Literal

from awtsl_core.errors import InputError

Value = float | int | str


@dataclass(frozen=True)
class Param:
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

    def check(self, value: object) -> Value:
        """`value`, perhaps typed as text, in this parameter's type.

        Raises:
            InputError: It is not a number, not whole where it must be, or out of range.
        """
        if self.scale == "choice":
            if str(value).lower() not in self.choices:
                raise InputError(f"{self.name} must be one of {', '.join(self.choices)}, not '{value}'.")
            return str(value).lower()
        try:
            number = float(str(value))
        except ValueError:
            raise InputError(f"{self.name} must be a number such as {self.high:g}, not '{value}'.") from None
        if not (self.low <= number <= self.high or (self.zero and number == 0)):
            allowed = f"{'0 or ' if self.zero else ''}between {self.low:g} and {self.high:g}"
            raise InputError(f"{self.name} must be {allowed}, not {value}.")
        if self.scale == "count" and not number.is_integer():
            raise InputError(f"{self.name} must be a whole number, not {value}.")
        return int(number) if self.scale == "count" else number


def _declare(default: Value | None, **declaration: Any) -> Any:
    return field(default=default, metadata={"param": declaration})


def weight(default: float | None, symbol: str, low: float, high: float, help: str, *, zero: bool = False) -> Any:
    """Declare a real number on a log scale."""
    return _declare(default, symbol=symbol, help=help, scale="log", low=low, high=high, zero=zero)


def amount(default: float, symbol: str, low: float, high: float, help: str) -> Any:
    """Declare a real number on a linear scale."""
    return _declare(default, symbol=symbol, help=help, scale="linear", low=low, high=high)


def count(default: int, symbol: str, low: int, high: int, help: str) -> Any:
    """Declare a whole number."""
    return _declare(default, symbol=symbol, help=help, scale="count", low=low, high=high)


def choice(default: str, symbol: str, choices: tuple[str, ...], help: str) -> Any:
    """Declare one of a few words."""
    return _declare(default, symbol=symbol, help=help, scale="choice", choices=choices)
