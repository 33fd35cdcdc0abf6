"""Write a corpus's features as a table that reads back exactly."""

import tempfile
from pathlib import Path

import numpy as np

from awtsl_core.dataset import Dataset
from awtsl_core.errors import InputError
from awtsl_core.plaintext import for_spreadsheet


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(f"{path.name} must end in .csv or .parquet.")


def write_table(dataset: Dataset, path: str | Path) -> None:
    """As .csv or .parquet. A file that is already there is replaced only once the new one is whole."""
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
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            partial = Path(folder, "table")
            if is_csv:
                plain = not any(mark in name for name in names for mark in ',"\r\n')
                csv.write_csv(table, partial, csv.WriteOptions(quoting_header="none" if plain else "needed"))
            else:
                parquet.write_table(table, partial, use_dictionary=False, write_statistics=False)
            partial.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from None
