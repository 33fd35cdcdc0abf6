"""The list of corpora that someone has added, kept as JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from awtsl_core.corpora.corpus import Reading
from awtsl_core.errors import InputError
from awtsl_core.runtime.saving import saving

FORMAT = 1


@dataclass(frozen=True)
class Added:
    """Either `path`, where the user keeps it, or `copy`, the folder of ours that an upload was unpacked into."""

    name: str
    path: str = ""
    copy: str = ""
    reading: Reading = field(default_factory=Reading)


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "corpora.json"
        self.copies = folder / "corpora"

    def read(self) -> dict[str, Added]:
        """Needs no lock, since the file is only ever replaced whole."""
        try:
            stored = json.loads(self.file.read_bytes())
            newer = stored["format"] > FORMAT
            entries = [] if newer else [_parse(entry, stored.get("keep_columns", {})) for entry in stored["corpora"]]
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(
                f"The list of corpora, {self.file.name}, cannot be read; mend it or move it away."
            ) from None
        if newer:
            raise InputError(f"The list of corpora, {self.file.name}, is from a later release; upgrade to open it.")
        return {entry.name: entry for entry in entries}

    @contextmanager
    def editing(self) -> Iterator[dict[str, Added]]:
        """The entries, to change in place while other threads and processes wait."""
        from filelock import FileLock

        with storing():
            self.file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.file.with_suffix(".lock")):
                entries = self.read()
                yield entries
                corpora = [asdict(entry) for entry in entries.values()]
                # Beside the entries, where every reader of format 1 allows a new key.
                kept = {one["name"]: columns for one in corpora if (columns := one["reading"].pop("keep_columns"))}
                content = {"format": FORMAT, "corpora": corpora} | ({"keep_columns": kept} if kept else {})
                with saving(self.file) as file:
                    file.write(json.dumps(content, indent=1).encode())


def _parse(stored: dict, kept: dict[str, list[str]]) -> Added:
    reading = Reading(**stored.get("reading", {}), keep_columns=kept.get(stored["name"], []))
    entry = Added(**{**stored, "reading": reading})
    # `copy` is deleted on removal, so it can only ever be a name that we made.
    if not (re.fullmatch(r"[0-9a-f]{16}", entry.copy) if entry.copy else Path(entry.path).is_absolute()):
        raise ValueError(entry.name)
    return entry


@contextmanager
def storing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = error.strerror or "an error of the disk"
        raise InputError(f"This cannot be stored ({reason}); free some space or check AWTSL_HOME.") from error
