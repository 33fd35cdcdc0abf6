"""A CSV or Excel list of files with their labels and speakers."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from awtsl_core.corpora.files import without_suffix
from awtsl_core.corpora.labels import canonical, tidy
from awtsl_core.corpora.tables.columns import find_columns, key, names_audio
from awtsl_core.corpora.tables.content import roles
from awtsl_core.corpora.tables.reading import reading
from awtsl_core.corpora.tables.sheets import read_sheet
from awtsl_core.plaintext import from_spreadsheet

_FEATURES_FROM = 10  # a sheet with this many columns of numbers is a feature table, even with its audio beside it


class Entry(NamedTuple):
    """A row of a list. A column that the list lacks is None."""

    file: str
    label: str | None
    speaker: str | None
    row: int


class FileList(NamedTuple):
    entries: tuple[Entry, ...] = ()
    has_numbers: bool = False  #: so it may be a small feature table instead
    has_predictions: bool = False


def read_list(path: Path) -> FileList:
    """No entries if the sheet is not a list of files."""
    with reading(path):
        sheet = read_sheet(path)
        columns = find_columns(sheet.header, sheet.sample)
        numbers = [column for column in columns.features if any(row[column].strip() for row in sheet.sample)]
        if columns.file is None or len(numbers) >= _FEATURES_FROM:
            return FileList()
        entries, keys = [], [key(name) for name in sheet.header]
        is_baum = {"subjectlabel", "clip", "clipname"} <= set(keys)
        for number, row in sheet.rows():
            cells = {role: from_spreadsheet(row[column]).strip() for role, column in roles(columns).items()}
            label = canonical(cells["label"]) if "label" in cells else None
            if is_baum:
                cells["file"] = _baum_clip(dict(zip(keys, row, strict=True))) or cells["file"]
            if cells["file"]:
                entries.append(Entry(cells["file"].replace("\\", "/"), label, cells.get("speaker"), number))
        return FileList(tuple(entries), bool(numbers), any(name.startswith("predict") for name in keys))


def _baum_clip(row: dict[str, str]) -> str:
    """In BAUM-1's sheets Clip Name is a row off in places, so the name is built from Subject Label and Clip."""
    numbers = re.fullmatch(r"s?(\d+)(?:\.0)? (\d+)(?:\.0)?", tidy(f"{row['subjectlabel']} {row['clip']}"), re.I)
    return f"S{int(numbers[1]):03}_{int(numbers[2]):03}" if numbers else ""


def _plain(path: str) -> str:
    """A path without its suffix and letter case, which change when files are converted or moved."""
    return posixpath.normpath(tidy(without_suffix(path) if names_audio(path) else path).lower())


def _tails(path: str) -> Iterator[str]:
    """`c`, `b/c`, `a/b/c`."""
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in reversed(range(len(parts))))


class Finder:
    """Finds the files that a list means among those already known. It never looks at the disk."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = set(paths)
        self._by_tail: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            for tail in _tails(_plain(path)):
                self._by_tail[tail].append(path)

    def find(self, entries: Sequence[Entry], folder: str) -> list[list[str]]:
        """For each entry of a list kept in `folder`: its file, or none, or all that it might be."""
        mentions = Counter(tail for file in {_plain(entry.file) for entry in entries} for tail in _tails(file))
        return [self._find(entry, folder, mentions) for entry in entries]

    def _find(self, entry: Entry, folder: str, mentions: Counter[str]) -> list[str]:
        exact = posixpath.normpath(posixpath.join(folder, entry.file))
        if exact in self._paths:
            return [exact]
        # The end of a path is enough only if no other row ends the same way: `anna/1.wav` is never `ben/1.wav`.
        plain = _plain(entry.file)
        tails = [tail for tail in _tails(plain) if mentions[tail] == 1 or tail == plain]
        found = [self._by_tail.get(tail, []) for tail in (_plain(exact), *tails, _plain(f"{entry.speaker}/{plain}"))]
        return min(filter(None, found), key=len, default=[])
