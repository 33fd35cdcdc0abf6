"""The methods, one file each, and their registry."""

from importlib import import_module
from typing import TYPE_CHECKING

from awtsl_core.errors import InputError

if TYPE_CHECKING:
    from awtsl_core.methods.base import Method

#: Name → "module.Class", in the order that menus show them.
_REGISTRY = {
    "awtsl": "awtsl.AWTSL",
    "tsnmf": "tsnmf.TSNMF",
    "none": "none.NoAdaptation",
    "selftrain": "selftrain.SelfTraining",
    "awtsl-literal": "awtsl_literal.LiteralAWTSL",
    "pca": "pca.PCA",
    "lda": "lda.LDA",
    "tca": "tca.TCA",
    "jda": "jda.JDA",
    "tjm": "tjm.TJM",
    "tlda": "tlda.TLDA",
    "lsdt": "lsdt.LSDT",
    "gsl": "gsl.GSL",
    "tsdsl": "tsdsl.TSDSL",
    "dr": "dr.DR",
    "tsc": "tsc.TSC",
    "nmf": "nmf.NMF",
    "snmf": "snmf.SNMF",
    "coral": "coral.CORAL",
}

METHOD_NAMES = tuple(_REGISTRY)


def method_class(name: str) -> "type[Method]":
    """The method of that name. Only its own module is imported, which keeps start-up short."""
    if name not in _REGISTRY:
        raise InputError(f"There is no method '{name}'; choose from {', '.join(METHOD_NAMES)}.")
    module, attribute = _REGISTRY[name].split(".")
    return getattr(import_module(f"{__name__}.{module}"), attribute)
