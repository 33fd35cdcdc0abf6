"""From a corpus's name or path to its features."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from awtsl_core.corpora.corpus import Corpus
from awtsl_core.corpora.library import Library
from awtsl_core.dataset import Dataset, Skipped
from awtsl_core.errors import InputError
from awtsl_core.features.extraction import extract
from awtsl_core.jobs import Progress, no_progress
from awtsl_core.memo import Memo

_KEPT_BYTES = 600e6
_datasets: Memo[Dataset] = Memo(_KEPT_BYTES, lambda dataset: dataset.values.nbytes + 1000 * len(dataset))


def load_dataset(
    spec: str | Path, features: str = "is10", *, library: Library | None = None, progress: Progress = no_progress
) -> Dataset:
    """The features of a corpus given by name, folder, list of files or table. A table brings its own features.

    Asking again for an unchanged corpus gives the same object, for the cost of listing its files.
    """
    corpus = (library or Library()).open(spec)
    key = corpus.version, "" if corpus.is_table else features
    return _datasets.get(key, lambda: _dataset(corpus, features, progress))


def _dataset(corpus: Corpus, features: str, progress: Progress) -> Dataset:
    if corpus.table is not None:
        labels = np.array([clip.label for clip in corpus.clips], dtype=object)
        return replace(corpus.table, name=corpus.name, labels=labels)

    extracted = extract([Path(clip.path) for clip in corpus.clips], features, progress=progress)
    failures = [Skipped(corpus.clips[index].file, reason) for index, reason in sorted(extracted.failures.items())]
    usable = [clip for index, clip in enumerate(corpus.clips) if index not in extracted.failures]
    if not usable:
        raise InputError(
            f"No clip of {corpus.name} can be used ({failures[0].file}: {failures[0].reason.rstrip('.')})."
        )
    files, labels, speakers, paths = (np.array(column, dtype=object) for column in zip(*usable, strict=True))
    return Dataset(
        name=corpus.name,
        values=extracted.values,
        columns=tuple(extracted.columns),
        files=files,
        labels=labels,
        speakers=speakers,
        paths=paths,
        skipped=(*corpus.skipped, *failures),
        features=features,
        synthetic=corpus.synthetic,
    )
