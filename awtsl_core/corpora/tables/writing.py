"""Write a corpus's features as a table that reads back exactly."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from awtsl_core.dataset import Dataset
from awtsl_core.errors import InputError
from awtsl_core.plaintext import for_spreadsheet
from awtsl_core.runtime.saving import saving


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path.name} must end in .csv or .parquet.")


def write_table(dataset: Dataset, path: str | Path, inputs: Iterable[str | Path] = ()) -> None:
    """As .csv or .parquet. An older file is replaced only once the new one is whole, and never if it is in `inputs`."""
    import pyarrow as pa
    from pyarrow import csv, parquet

    path = Path(path)
    check_table_name(path)
    is_csv = path.suffix.lower() == ".csv"
    escape = for_spreadsheet if is_csv else str
    about = {"file": dataset.files, "speaker": dataset.speakers, "label": dataset.labels}
    names = [*about, *(dataset.columns or map(str, range(dataset.values.shape[1])))]
    texts = [pa.array([escape(cell) for cell in cells], pa.string()) for cells in about.values()]
    numbers = [pa.array(column) for column in np.ascontiguousarray(dataset.values.T)]
    table = pa.table(texts + numbers, names=[escape(name) for name in names])
    with saving(path, inputs) as file:
        if is_csv:
            plain = not any(mark in name for name in names for mark in ',"\r\n')
            csv.write_csv(table, file, csv.WriteOptions(quoting_header="none" if plain else "needed"))
        else:
            parquet.write_table(table, file, use_dictionary=False, write_statistics=False)
