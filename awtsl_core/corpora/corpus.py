"""What was understood of a corpus, before any feature is extracted."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from awtsl_core.dataset import Dataset, Skipped


class Clip(NamedTuple):
    """A recording or a table's row. What is not known is ""."""

    file: str  #: as shown to the user: relative to the corpus, with forward slashes
    label: str = ""
    speaker: str = ""
    path: str = ""  #: where the audio can be read


@dataclass(frozen=True)
class Reading:
    """The user's choices of how a corpus is read. Folder levels count from 1; 0 is "none" and None is "guess"."""

    mapping: dict[str, str] = field(default_factory=dict)  #: label as found → label to use, or "" for none
    speaker_level: int | None = None
    label_level: int | None = None
    keep_columns: list[str] = field(default_factory=list)  #: of a table: features, whatever their names and values


@dataclass(frozen=True, eq=False)
class Corpus:
    name: str
    layout: str  #: in words
    clips: tuple[Clip, ...]
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[str, ...] = ()  #: anything else that the user should know about how it was read
    table: Dataset | None = None  #: a table's features, one row for each clip
    levels: tuple[tuple[str, ...], ...] = ()  #: the folder names at each level
    found_labels: tuple[str, ...] = ()  #: for each clip, before the user's mapping
    location: Path = Path()
    synthetic: bool = False
    version: str = ""  #: changes whenever a file or the reading does
    inputs: tuple[str, ...] = ()  #: the paths of the files that it was read from
    optional_columns: tuple[str, ...] = ()  #: of a table: those that are features only if `keep_columns` names them

    @property
    def is_table(self) -> bool:
        return self.table is not None
