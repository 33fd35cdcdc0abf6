"""Methods by name: the built-in ones, and the user's registered ones. Looking a name up loads no code of theirs."""

import inspect
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from awtsl_core.errors import InputError
from awtsl_core.methods import BUILT_IN
from awtsl_core.runtime import plugins
from awtsl_core.runtime.plugins import Plugin

if TYPE_CHECKING:
    from awtsl_core.methods.base import Method

OwnMethods = Mapping[str, "type[Method]"]

_own: dict[str, "type[Method]"] = {}
_names: dict[str, str] = {}
_frozen: ContextVar[OwnMethods | None] = ContextVar("frozen", default=None)
_lock = threading.RLock()


def method_names() -> list[str]:
    """The user's own, then the built-in ones."""
    return [*_own, *BUILT_IN]


def method_class(name: str) -> "type[Method]":
    """Find a method by the name that `--method` takes.

    Args:
        name: A built-in method's, or one that `register_method` gave.

    Returns:
        Its class.

    Raises:
        InputError: There is none of that name.

    Example:
        >>> method_class("tsnmf") is TSNMF
        True
    """
    if name in BUILT_IN:  # only its own module is imported, which keeps start-up short
        module, attribute = BUILT_IN[name].split(".")
        return getattr(import_module(f"awtsl_core.methods.{module}"), attribute)
    if found := (_frozen.get() or _own).get(name):
        return found
    raise InputError(
        f"There is no method '{name}'; choose from {', '.join(method_names())}. One of your own is loaded only by "
        "--method FILE.py:Class on the command line, or by register_method in Python."
    )


def plugin_of(name: str) -> Plugin | None:
    """Where a method came from; None for a built-in one."""
    return None if name in BUILT_IN else method_class(name).plugin


def method_version(name: str) -> str:
    """Changes with the source of a user's own method. `code_version` covers the built-in ones."""
    return plugin.version if (plugin := plugin_of(name)) else ""


def register_method(method: Any) -> str:
    """Make a method of your own available by name, to experiments, searches and comparisons.

    Passing a class or an estimator as `method=` does this too. Only a method that is registered from its file or
    module has a known source, so only its stored trials are used again.

    Args:
        method: "FILE.py:Class", "package.module:Class", an entry point's name, a class or an estimator. It may be a
            `Method`, a scikit-learn transformer or a skada adapter.

    Returns:
        Its name.

    Raises:
        InputError: It cannot be found or is not a method, or its code raised an exception.

    Example:
        >>> register_method("sklearn.decomposition:FastICA")
        'fastica'
    """
    plain_name = isinstance(method, str) and ":" not in method
    if plain_name and (method.lower() in BUILT_IN or method not in plugins.entry_points("methods")):
        return method_class(method.lower()).name
    from awtsl_core.methods.base import Method
    from awtsl_core.methods.wrapped import wrap

    with _lock:
        given, plugin = plugins.load(method, "methods") if isinstance(method, str) else (method, Plugin.given())
        with plugins.blame(f"Your method {getattr(given, '__name__', type(given).__name__)}"):
            estimator: Any = given() if inspect.isclass(given) or inspect.isfunction(given) else given
            if isinstance(estimator, Method):
                kind, settings = type(estimator), _undeclared(estimator)
                if kind.name in method_names() and method_class(kind.name) is kind:
                    return kind.name
            else:
                kind, settings = wrap(estimator), {}
            kind.parameters()
        told_apart = settings if isinstance(estimator, Method) else estimator.get_params(deep=False)
        origin = plugin.spec or f"{type(estimator).__module__} {kind.__name__} {told_apart}"
        wanted = method if plain_name else vars(kind).get("name") or kind.__name__
        name = plugins.name_for(origin, wanted, (*BUILT_IN, "all", "source-only", "within-target"), _names)
        _own[name] = _as_own(kind, name, plugin, settings)
        return name


def reload_method(name: str) -> None:
    """Load a user's method again if its source has changed."""
    with _lock:
        if (plugin := plugin_of(name)) and plugin.edited:
            register_method(plugin.spec)


@contextmanager
def using(methods: OwnMethods) -> Iterator[None]:
    """On this thread, look names up in `methods`: a study keeps to the code that it began with."""
    token = _frozen.set(methods)
    try:
        yield
    finally:
        _frozen.reset(token)


class _Own:
    """Added to a user's class, so that its exceptions are reported as theirs."""

    title: ClassVar[str]
    plugin: ClassVar[Plugin]
    settings: ClassVar[dict[str, Any]]  #: the constructor's undeclared arguments

    @classmethod
    def from_params(cls, values: Mapping[str, object], **settings: Any) -> Any:
        with plugins.blame(f"Your method {cls.title}"):
            return super().from_params(values, **cls.settings, **settings)  # type: ignore[misc]

    def _fit(self, *arguments: Any) -> Any:
        return self._theirs("_fit", *arguments)

    def _map(self, *arguments: Any) -> Any:
        return self._theirs("_map", *arguments)

    def _resolve(self, *arguments: Any) -> Any:
        return self._theirs("_resolve", *arguments)

    def _theirs(self, name: str, *arguments: Any) -> Any:
        with plugins.blame(f"Your method {self.title}"):
            return getattr(super(), name)(*arguments)


def _as_own(kind: "type[Method]", name: str, plugin: Plugin, settings: dict[str, Any]) -> "type[Method]":
    given = vars(kind)  # not inherited, or a subclass of AWTSL would be shown as AWTSL
    title = given.get("title") or kind.__name__
    taken = {method_class(other).title for other in method_names() if other != name}
    described = (given.get("__doc__") or "").strip().partition("\n\n")[0]
    about = {
        "name": name,
        "title": f"{title} ({name})" if title in taken else title,
        "summary": given.get("summary")
        or (
            " ".join(described.split()) if described and not described.startswith(f"{kind.__name__}(") else "Your own."
        ),
        "plugin": plugin,
        "settings": settings,
    }
    return type(kind.__name__, (_Own, kind), about)


def _undeclared(method: "Method") -> dict[str, Any]:
    declared = {"random_state", "memory", *(param.attribute for param in method.parameters().values())}
    return {key: value for key, value in method.get_params(deep=False).items() if key not in declared}
