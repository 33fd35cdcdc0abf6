"""Loading a user's own code. Only the command line and Python call this: never a link, a run file or an upload."""

import ast
import importlib
import importlib.util
import re
import secrets
import sys
import sysconfig
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any

from awtsl_core.errors import Cancelled, InputError, PluginError
from awtsl_core.runtime.cache import digest

_OURS = Path(__file__).resolve().parents[1]
_PLUMBING = ("ast.py", "contextlib.py")
_searched: set[str] = set()
#: Every source file of a user's that was loaded, so that no output replaces one.
loaded_files: set[Path] = set()


@dataclass(frozen=True, eq=False)
class Plugin:
    """Where a user's class came from."""

    version: str  #: changes with its source
    spec: str = ""  #: what loads it again; "" for an object that was given in Python
    stamps: dict[str, tuple[int, int]] = field(default_factory=dict)  #: by source file: its size and time

    @classmethod
    def given(cls) -> "Plugin":
        """For an object from a script or a notebook. Its code could be redefined unseen, so each version is new."""
        return cls(secrets.token_hex(16))

    @property
    def edited(self) -> bool:
        return any(_stamp(Path(file)) != stamp for file, stamp in self.stamps.items())

    @property
    def public_spec(self) -> str:
        """For commands that others may see: a file outside the working folder is named without its folders."""
        place, colon, name = self.spec.rpartition(":")
        outside = Path(place).expanduser().is_absolute() or ".." in Path(place).parts
        return f"{Path(place).name if outside else place}{colon}{name}"


def entry_points(group: str) -> dict[str, str]:
    """The names that installed packages offer under `awtsl.<group>`, with what each loads."""
    from importlib import metadata

    return {point.name: f"{point.module}:{point.attr}" for point in metadata.entry_points(group=f"awtsl.{group}")}


def load(spec: str, group: str) -> tuple[Any, Plugin]:
    """Run `FILE.py:Name`, `package.module:Name` or an entry point of the group, afresh if its source has changed."""
    place, _, name = (spec if ":" in spec else entry_points(group).get(spec, "")).rpartition(":")
    if not place or not name.replace(".", "_").isidentifier():
        raise InputError(f"'{spec}' is not an installed entry point, nor of the form FILE.py:Class or module:Class.")
    with blame(f"Your code {spec}"):
        module, top = _locate(place)
        files = _sources(top)
        loaded_files.update(files)
        plugin = Plugin(
            digest(name, *(file.read_bytes() for file in files)), spec, {str(file): _stamp(file) for file in files}
        )
        loaded = _import(module, top, files)
    try:
        return attrgetter(name)(loaded), plugin
    except AttributeError:
        raise InputError(f"{place} has nothing called {name}.") from None


def name_for(origin: str, wanted: str, reserved: Collection[str], names: dict[str, str]) -> str:
    """A free name like `wanted`. It is noted in `names`, so that code from one `origin` keeps it when redefined."""
    name = re.sub(r"[^\w-]+", "-", wanted.lower()).strip("-")
    name = f"own-{name}" if name in reserved else name
    free = next(one for n in count(1) if (one := name if n == 1 else f"{name}-{n}") not in names.values())
    return names.setdefault(origin, free)


@contextmanager
def blame(what: str) -> Iterator[None]:
    """Turn an exception in a user's code into a message that says so, with the line. Python keeps the traceback."""
    try:
        yield
    except (InputError, Cancelled, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        # By the module's name for its file, since code that was sent to a worker has lost its own.
        walked = traceback.walk_tb(error.__traceback__)
        lines = [(str(frame.f_globals.get("__file__", frame.f_code.co_filename)), line) for frame, line in walked]
        theirs = [(Path(file), line) for file, line in lines if _is_theirs(file)]
        own = [(file, line) for file, line in theirs if not is_installed(file)] or theirs
        where = f" in {own[-1][0].name}, line {own[-1][1]}" if own else ""
        raise PluginError(f"{what} failed{where}: {type(error).__name__}: {str(error).rstrip('.')}.") from error


def pickled(value: object) -> bytes:
    """For a worker, which may be on another machine: the user's modules that are not installed travel by value."""
    import cloudpickle

    travelling = [module for module in list(sys.modules.values()) if _travels(module)]
    for module in travelling:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(value)
    except Exception as error:  # whatever the object's own pickling raises
        raise PluginError(f"Your method cannot be sent to a worker ({error}); use one worker.") from error
    finally:
        for module in travelling:
            with suppress(ValueError):  # another study has just done it
                cloudpickle.unregister_pickle_by_value(module)


def is_installed(file: Path) -> bool:
    return bool({"site-packages", "dist-packages"} & set(file.parts)) or file.is_relative_to(
        sysconfig.get_path("stdlib")
    )


def _is_theirs(file: str) -> bool:
    """Not ours, and not the plumbing of Python's that stands between our code and theirs."""
    return not (file.startswith("<frozen") or Path(file).is_relative_to(_OURS) or Path(file).name in _PLUMBING)


def _travels(module: Any) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    if not isinstance(file, str) or not file.endswith(".py") or Path(file).is_relative_to(_OURS):
        return False
    return not is_installed(Path(file)) and sys.modules.get(module.__name__) is module


def _stamp(file: Path) -> tuple[int, int]:
    try:
        return (status := file.stat()).st_size, status.st_mtime_ns
    except OSError:
        return -1, -1


def _locate(place: str) -> tuple[str, Path]:
    """The module's name, or "" for a file; and the file, or the folder of its top package."""
    if place.endswith(".py"):
        if not (file := Path(place).expanduser().resolve()).is_file():
            raise InputError(f"There is no file {place}.")
        return "", file
    _search_last(Path.cwd())
    found = importlib.util.find_spec(place.partition(".")[0]) if place.replace(".", "_").isidentifier() else None
    if not found or not (found.submodule_search_locations or found.has_location):
        raise InputError(f"There is no module {place}; install it, or give FILE.py:Class.")
    return place, Path(next(iter(found.submodule_search_locations or [str(found.origin)]))).resolve()


def _sources(top: Path) -> list[Path]:
    """The Python files of a module or package and, unless it is installed, of those beside it that it imports."""
    files = sorted(top.rglob("*.py")) if top.is_dir() else [top]
    for file in files if _is_theirs(str(top)) and not is_installed(top) else ():  # the list grows as it is read
        for node in ast.walk(ast.parse(file.read_bytes(), file.name)):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and node.module and not node.level else []
            for beside in (top.parent / name.partition(".")[0] for name in names):
                found = [beside.with_suffix(".py"), *sorted(beside.rglob("*.py"))]
                files += [one for one in found if one.is_file() and one not in files and _is_theirs(str(one))]
    return files


def _import(module: str, top: Path, files: list[Path]) -> Any:
    if _is_theirs(str(top)) and not is_installed(top):
        _search_last(top.parent)
        own = {file.relative_to(top.parent).parts[0].removesuffix(".py") for file in files}
        for name in [name for name in sys.modules if name.partition(".")[0] in own and _travels(sys.modules[name])]:
            del sys.modules[name]
    importlib.invalidate_caches()
    # Cached bytecode is checked to the second, so it could hide a quick edit.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        if module:
            return importlib.import_module(module)
        spec = importlib.util.spec_from_file_location(f"awtsl_plugin_{digest(str(top))[:8]}", top)
        assert spec and spec.loader
        loaded = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(loaded)
        return loaded
    finally:
        sys.dont_write_bytecode = before


def _search_last(folder: Path) -> None:
    """Let imports find a folder's modules: after everything installed, but before other users' folders."""
    if str(folder) in _searched or str(folder) not in sys.path:
        _searched.add(str(folder))
        others = [entry for entry in sys.path if entry in _searched and entry != str(folder)]
        sys.path[:] = [*(entry for entry in sys.path if entry not in _searched), str(folder), *others]
