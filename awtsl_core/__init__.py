"""Cross-corpus speech emotion recognition: train on one corpus, recognise emotions in another."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from awtsl_core.errors import InputError
    from awtsl_core.experiments.experiment import Experiment
    from awtsl_core.experiments.result import Result
    from awtsl_core.experiments.running import run
    from awtsl_core.loading import load_dataset
    from awtsl_core.methods import method_class

__all__ = ["Experiment", "InputError", "Result", "load_dataset", "method_class", "run"]

_MODULES = {
    "Experiment": "experiments.experiment",
    "InputError": "errors",
    "Result": "experiments.result",
    "load_dataset": "loading",
    "method_class": "methods",
    "run": "experiments.running",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `awtsl --help` does not wait for NumPy."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
