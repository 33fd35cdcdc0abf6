"""A corpus as features: what flows from `corpora` and `features` into `experiments`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from awtsl_core.runtime.cache import digest

_PER_CLIP = ("values", "files", "labels", "speakers", "paths")


@dataclass(frozen=True)
class Skipped:
    """A file that was left out, and why."""

    file: str
    reason: str


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A corpus's features, one row a clip. `load_dataset` and `make_dataset` build one.

    Args:
        name: What tables and plots call it.
        values: Clips × features.
        columns: The features' names.
        files, labels, speakers, paths: A `str` for each clip, with "" for what is not known.
        skipped: The files or rows that were left out, and why.
        features, synthetic, notes, leaks: What must be said beside a score on it.

    Returns:
        A corpus that can be given wherever a path can.

    Example:
        >>> load_dataset("demo-studio")
        <Dataset demo-studio: 180 clips × 1,582 features, 5 labels, 6 speakers>
    """

    name: str
    values: np.ndarray  #: clips × features, float32, all finite
    columns: tuple[str, ...]  #: the features' names; empty for a table that does not name them
    files: np.ndarray  #: as shown to the user: relative to the corpus, with forward slashes
    labels: np.ndarray
    speakers: np.ndarray
    paths: np.ndarray  #: where the audio can be read; "" for a row of a table
    skipped: tuple[Skipped, ...] = ()
    features: str = ""  #: the feature set's name; "" for a table
    synthetic: bool = False
    notes: tuple[str, ...] = ()  #: sentences on what was left out, to stand beside any score
    leaks: tuple[str | int, ...] = ()  #: columns left out for giving the labels away: names, or else positions

    def __repr__(self) -> str:
        labels, speakers = (len(set(column) - {""}) for column in (self.labels, self.speakers))
        size = f"{len(self):,} clips × {self.values.shape[1]:,} features"
        return f"<Dataset {self.name}: {size}, {labels} labels, {speakers} speakers>"

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever anything that a result holds or depends on does."""
        per_clip = (getattr(self, name) for name in _PER_CLIP)
        return digest(self.name, self.columns, self.notes, self.leaks, *per_clip)

    def take(self, rows: np.ndarray) -> Self:
        """The clips picked by an index array or a mask."""
        return replace(self, **{name: getattr(self, name)[rows] for name in _PER_CLIP})
