"""Feature tables: one row a clip, with the columns `file`, `speaker` and `label`, then the features."""

from pathlib import Path

import numpy as np

from awtsl_core.dataset import Dataset
from awtsl_core.plaintext import csv_text, from_spreadsheet


def read_table(path: str | Path) -> Dataset:
    import pandas as pd

    path = Path(path)
    roles = ("file", "label", "speaker")
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
    else:
        frame = pd.read_csv(path, converters=dict.fromkeys(roles, from_spreadsheet))
    blank = np.full(len(frame), "", dtype=object)
    files, labels, speakers = (frame.pop(role).to_numpy(object) if role in frame else blank for role in roles)
    return Dataset(path.stem, frame.to_numpy(np.float32), tuple(frame.columns), files, labels, speakers, blank, blank)


def write_table(dataset: Dataset, path: str | Path) -> None:
    import pandas as pd

    about = pd.DataFrame({"file": dataset.files, "speaker": dataset.speakers, "label": dataset.labels})
    frame = pd.concat([about, pd.DataFrame(dataset.values, columns=list(dataset.columns) or None)], axis=1)
    if Path(path).suffix == ".parquet":
        frame.to_parquet(path)
    else:
        Path(path).write_text(csv_text(frame), encoding="utf-8")
