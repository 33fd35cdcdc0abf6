"""A feature table in any format, as a `Dataset`."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from awtsl_core.corpora import limits
from awtsl_core.corpora.files import printable
from awtsl_core.corpora.labels import canonical_labels, canonical_speakers
from awtsl_core.corpora.layouts import recognise
from awtsl_core.corpora.tables.arff import read_arff
from awtsl_core.corpora.tables.arrays import read_numpy
from awtsl_core.corpora.tables.arrow import read_frame, read_parquet
from awtsl_core.corpora.tables.content import Content, finite_float32, listed
from awtsl_core.corpora.tables.leaks import leaking_columns
from awtsl_core.corpora.tables.matlab import read_matlab
from awtsl_core.corpora.tables.sheets import read_sheet
from awtsl_core.corpora.tables.stray_rows import stray_rows
from awtsl_core.corpora.tables.text import read_numbers
from awtsl_core.dataset import Dataset, Skipped
from awtsl_core.errors import InputError

SHEET_SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls"})
TABLE_SUFFIXES = SHEET_SUFFIXES | {".parquet", ".arff", ".mat", ".npy", ".npz"}
PICKLE_SUFFIXES = frozenset({".pkl", ".pickle", ".joblib", ".pt", ".pth"})
_MOST_CLASSES = 20
_HOW_TO_KEEP = "the Corpora page or awtsl corpora add --keep-column"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong while this file is read becomes one sentence that names it."""
    name = printable(path.name)
    try:
        limits.check_table_size(path.stat().st_size)
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise InputError(f"{name} cannot be opened: {error.strerror or 'no permission'}.") from None
    except (ImportError, MemoryError):
        raise
    except Exception as error:  # given a damaged file, these libraries raise errors of a dozen kinds
        raise InputError(f"{name} is damaged or is not a {path.suffix} file; save it again.") from error


def read_table(path: str | Path) -> Dataset:
    """Read CSV, TSV, Excel, Parquet, ARFF, MATLAB or NumPy. docs/tables.md says how the columns are told apart."""
    return open_table(Path(path).expanduser()).dataset


class Table(NamedTuple):
    """A table's clips and features, and how they were found."""

    dataset: Dataset
    notes: list[str]
    optional_columns: tuple[str, ...]  #: the columns of numbers that are features only if the user keeps them


def open_table(path: Path, keep: Collection[str] = ()) -> Table:
    """Read a table, and leave out the rows that are not clips and the columns that give the labels away.

    Args:
        path: The file.
        keep: Columns to use as features whatever their names and values. An unnamed one is "column 1" and so on.

    Returns:
        The table. Its dataset's `skipped` and `notes` name what was left out.

    Example:
        >>> open_table(Path("emodb.csv"), keep=["duration"]).dataset.columns[0]
        'duration'
    """
    with reading(path):
        content = _content(path, keep)
        _settle_names(content)
    _find_label_column(content)
    dataset, leaking = _without_leaks(_without_stray_rows(_dataset(printable(path.stem), content)), keep, _HOW_TO_KEEP)
    optional = dict.fromkeys([*content.spare, *leaking, *(name for name in keep if name in content.names)])
    return Table(dataset, [*content.notes, *dataset.notes], tuple(optional))


def make_dataset(
    X: Any, y: Any = None, speakers: Any = None, *, name: str = "corpus", keep: Collection[str] = ()
) -> Dataset:
    """Make a corpus from data in memory, by the rules for a table in a file.

    Args:
        X: Clips × features, as an array or a DataFrame. A DataFrame may have the columns `label`, `speaker` and `file`.
        y: A label for each clip. None, NaN and "" are no label.
        speakers: A speaker for each clip.
        name: What tables and plots call it.
        keep: Columns to use as features whatever their names and values. An array's are "column 1" and so on.

    Returns:
        A copy of the data. Its `notes` name any row that is not a clip, and any column that gives the labels away:
        those are left out.

    Raises:
        InputError: A cell is not a finite number, or the lengths differ.

    Example:
        >>> make_dataset(np.random.default_rng(0).normal(size=(6, 3)), ["Angry", "sad"] * 3).labels[:2].tolist()
        ['anger', 'sadness']
    """
    try:
        content = read_frame(X, keep) if hasattr(X, "columns") and hasattr(X, "index") else _array_content(X)
        for role, given in (("label", y), ("speaker", speakers)):
            if given is not None:
                cells = np.asarray(given, dtype=object)
                if cells.shape not in ((len(content.values),), (len(content.values), 1)):
                    raise InputError(
                        f"it has {len(content.values)} clips but {role}s of shape {cells.shape}; give each one"
                    )
                content.texts[role] = ["" if str(cell) in ("None", "<NA>") else str(cell) for cell in cells.ravel()]
        _settle_names(content)
    except InputError as error:
        raise InputError(f"{name}: {error}.") from None
    return _without_leaks(_without_stray_rows(_dataset(name, content)), keep, "make_dataset(keep=…)")[0]


def _array_content(X: Any) -> Content:
    try:
        values = np.array(X, dtype=None if getattr(X, "dtype", None) == np.float32 else float)
    except (TypeError, ValueError):
        raise InputError("it is not a path, a dataset, a DataFrame or a dense table of numbers") from None
    if values.ndim != 2 or not values.size:
        raise InputError(f"it must be a table of clips × features, not of shape {values.shape}")
    limits.check_shape(*values.shape)
    return Content(finite_float32(values))


def _dataset(name: str, content: Content) -> Dataset:
    blank = [""] * len(content.values)
    files, labels, speakers = (content.texts.get(role, blank) for role in ("file", "label", "speaker"))
    labels, speakers = canonical_labels(labels), canonical_speakers(speakers)
    if content.from_extractor and not any(speakers):
        labels, speakers = _from_file_names(files, labels, content.notes)
    files = [file.strip() if file.strip() not in ("", "unknown") else f"row {row}" for row, file in enumerate(files, 1)]
    texts = {"files": files, "labels": labels, "speakers": speakers, "paths": blank}
    arrays: dict[str, Any] = {role: np.array(cells, dtype=object) for role, cells in texts.items()}
    return Dataset(name, content.values, tuple(content.names), **arrays)


def _without_stray_rows(table: Dataset) -> Dataset:
    if not (strays := stray_rows(table.values, table.labels.tolist())):
        return table
    skipped = tuple(Skipped(table.files[row], reason) for row, reason in strays.items())
    named = listed([one.file for one in skipped])
    note = f"Rows that sum up the others, or lie far outside them, are left out: {named}."
    return replace(table.take(np.delete(np.arange(len(table)), list(strays))), skipped=skipped, notes=(note,))


def _without_leaks(table: Dataset, keep: Collection[str], how_to_keep: str) -> tuple[Dataset, list[str]]:
    """With the names of the columns that give the labels away, kept or not."""
    names = np.array(table.columns or [f"column {place + 1}" for place in range(table.values.shape[1])], dtype=object)
    leaking = leaking_columns(table.values, table.labels.tolist())
    if not leaking.any():
        return table, []
    left_out, notes = leaking & ~np.isin(names, list(keep)), list(table.notes)
    if left_out.all():
        raise InputError(f"{table.name} has no features: every column of numbers restates the labels.")
    if left_out.any():
        notes.append(
            f"Columns that can give the labels away are left out: {listed(names[left_out].tolist(), 20)}. To keep "
            f"one, use {how_to_keep}."
        )
    if (kept := leaking & ~left_out).any():
        notes.append(f"Columns that can give the labels away are kept as asked: {listed(names[kept].tolist(), 20)}.")
    table = replace(
        table,
        values=np.ascontiguousarray(table.values[:, ~left_out]),
        columns=tuple(names[~left_out]) if table.columns else (),
        leaks=tuple(names[left_out] if table.columns else np.flatnonzero(left_out).tolist()),
        notes=tuple(notes),
    )
    return table, names[leaking].tolist()


def _content(path: Path, keep: Collection[str]) -> Content:
    suffix = path.suffix.lower()
    if suffix in PICKLE_SUFFIXES:
        raise InputError("a pickle can run any code, so it is never opened; save the table as CSV or Parquet")
    if suffix not in TABLE_SUFFIXES:
        raise InputError(
            "it is not a table; give a folder of audio, or a CSV, TSV, Excel, Parquet, ARFF, MATLAB or NumPy file"
        )
    if suffix == ".mat":
        return read_matlab(path)
    if suffix in (".npy", ".npz"):
        return read_numpy(path)
    if suffix == ".parquet":
        return read_parquet(path, keep)
    return read_numbers(path, read_arff(path) if suffix == ".arff" else read_sheet(path), keep)


def _settle_names(content: Content) -> None:
    """Names match one table's columns to another's, so each is used once. 0, 1… and R's V1, V2… are only positions."""
    if repeated := [name for name, count in Counter(content.names).items() if count > 1]:
        raise InputError(f"two columns are called {repeated[0]}; rename or delete one")
    numbers = [re.sub(r"^(V|Var|Column)(?=\d)", "", name) for name in content.names]
    if numbers and any(set(numbers) == set(map(str, range(first, first + len(numbers)))) for first in (0, 1)):
        content.values = np.ascontiguousarray(content.values[:, np.argsort([int(number) for number in numbers])])
        content.names = []


def _find_label_column(content: Content) -> None:
    """Bare matrices often end or begin with the class's number, which must never be taken for a feature."""
    values = content.values
    if content.names or content.texts or values.shape[1] < 3:
        return
    for place, column, rest in (("last", values[:, -1], values[:, :-1]), ("first", values[:, 0], values[:, 1:])):
        classes = len(np.unique(column))
        if (
            (column % 1 == 0).all()
            and 1 < classes <= min(_MOST_CLASSES, len(column) / 2)
            and (rest % 1).any(0).mean() > 0.5
        ):
            content.values, content.texts["label"] = np.ascontiguousarray(rest), [str(int(cell)) for cell in column]
            content.notes.append(f"The {place} column holds a few whole numbers, and is taken as the labels.")
            return


def _from_file_names(files: list[str], labels: list[str], notes: list[str]) -> tuple[list[str], list[str]]:
    """The labels and speakers of an extractor's output, if all its names are those of one published corpus."""
    named = [found for file in files if (found := recognise("/" + file.replace("\\", "/")))]
    if len(named) < len(files) or len({found.layout.name for found in named}) > 1:
        return labels, [""] * len(files)
    keep = len(set(labels)) > 1  # openSMILE writes one dummy class unless it is told otherwise
    notes.append(f"Speakers{'' if keep else ' and labels'} are read from the file names, as in {named[0].layout.name}.")
    return labels if keep else [found.label for found in named], canonical_speakers(found.speaker for found in named)
