"""Typed tables, through Arrow: Parquet files and DataFrames."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from awtsl_core.corpora import limits
from awtsl_core.corpora.tables.columns import find_columns
from awtsl_core.corpora.tables.content import Content, bad_cell, described, finite_float32, roles
from awtsl_core.corpora.tables.sheets import SAMPLE_ROWS
from awtsl_core.errors import InputError


def read_parquet(path: Path, keep: Collection[str] = ()) -> Content:
    from pyarrow.parquet import ParquetFile

    with ParquetFile(path) as file:
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_table_size(sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups)))
        return _read_arrow(file.read(), keep)


def read_frame(frame: Any, keep: Collection[str] = ()) -> Content:
    """A pandas DataFrame. An index of names counts as a column."""
    import pyarrow as pa

    frame = frame.rename(columns=str)
    limits.check_shape(*frame.shape)
    if frame.columns.has_duplicates:
        raise InputError(f"two columns are called {frame.columns[frame.columns.duplicated()][0]}; rename or delete one")
    if frame.index.dtype.kind == "O" and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index(names=None if all(frame.index.names) or "file" in frame else "file")
    mixed = {name: "string" for name, kind in frame.dtypes.items() if kind.kind == "O"}
    return _read_arrow(pa.Table.from_pandas(frame.astype(mixed), preserve_index=False), keep)


def _read_arrow(table: Any, keep: Collection[str]) -> Content:
    import pyarrow as pa

    if not table.num_rows:
        raise InputError("it has no rows")
    header = table.column_names
    # One number says as much about a column of floats as thirty would.
    first = [
        ["0.5"] * min(SAMPLE_ROWS, len(cells)) if pa.types.is_floating(cells.type) else _texts(cells[:SAMPLE_ROWS])
        for cells in table.columns
    ]
    columns = find_columns(header, list(zip(*first, strict=True)), keep=keep)
    if not columns.features:
        raise InputError("it has no column of numbers; give each feature a column of its own")
    names = [header[column] for column in columns.features]
    values = np.array([_numbers(table[column], header[column]) for column in columns.features]).T
    texts = {role: _texts(table[column]) for role, column in roles(columns).items()}
    return described(finite_float32(values, names), texts, header, columns)


def _texts(column: Any) -> list[str]:
    return ["" if cell is None else str(cell) for cell in column.to_pylist()]


def _numbers(column: Any, name: str) -> np.ndarray:
    if not column.null_count and (values := column.to_numpy()).dtype.kind in "iuf":
        return values
    numbers = []
    for row, cell in enumerate(column.to_pylist(), 1):
        try:
            numbers.append(float(cell))
        except (TypeError, ValueError):
            raise bad_cell(row, name, cell) from None
    return np.array(numbers)
