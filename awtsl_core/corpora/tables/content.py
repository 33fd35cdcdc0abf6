"""What every reader of a feature table hands back."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from awtsl_core.corpora.tables.columns import TIMES, Columns, key
from awtsl_core.errors import InputError


@dataclass
class Content:
    values: np.ndarray  #: float32, all finite
    names: list[str] = field(default_factory=list)
    texts: dict[str, list[str]] = field(default_factory=dict)  #: by role: "file", "label" or "speaker"
    notes: list[str] = field(default_factory=list)
    from_extractor: bool = False  #: openSMILE's own output, which knows its clips only by name
    spare: list[str] = field(default_factory=list)  #: columns of numbers that their names kept out of the features


def roles(columns: Columns) -> dict[str, int]:
    found = {"file": columns.file, "label": columns.label, "speaker": columns.speaker}
    return {role: column for role, column in found.items() if column is not None}


def described(values: np.ndarray, texts: dict[str, list[str]], header: Sequence[str], columns: Columns) -> Content:
    """The content of a table with this header."""
    names = [header[column] for column in columns.features]
    if any(header) and "" in names:
        raise InputError(
            f"column {columns.features[names.index('')] + 1} has numbers but no name; name it or delete it"
        )
    ignored = [header[column] for column in columns.ignored]
    notes = [f"Columns that are not used as features: {listed(ignored)}."] if ignored else []
    if opensmile_name := columns.file is not None and header[columns.file] == "name":
        texts["file"] = [name[1:-1] if name[:1] == name[-1:] == "'" else name for name in texts["file"]]
    from_extractor = opensmile_name or any(key(name) in TIMES for name in ignored)
    spare = [header[column] for column in columns.numeric]
    return Content(values, names if any(names) else [], texts, notes, from_extractor, spare)


def listed(names: Sequence[str], most: int = 8) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def bad_cell(row: int, column: str, cell: object) -> InputError:
    text = "" if cell is None else str(cell).strip()
    problem = f'holds "{text[:40]}", which is not a plain finite number' if text else "is empty"
    return InputError(f"row {row}, column {column} {problem}; correct the cell or delete the row")


def finite_float32(values: np.ndarray, names: Sequence[str] = ()) -> np.ndarray:
    with np.errstate(over="ignore"):
        single = np.ascontiguousarray(values, dtype=np.float32)
    if not np.isfinite(single).all():
        row, column = np.argwhere(~np.isfinite(single))[0]
        raise bad_cell(row + 1, names[column] if names else str(column + 1), values[row, column])
    return single
