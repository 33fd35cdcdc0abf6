"""The corpora that one person can open."""

from dataclasses import replace
from pathlib import Path

from awtsl_core.corpora.corpus import Clip, Corpus, Reading
from awtsl_core.corpora.demo import DEMO_NAMES, demo_folder
from awtsl_core.corpora.files import stamp, walk
from awtsl_core.corpora.folders import read_folder
from awtsl_core.corpora.tables import read_table
from awtsl_core.errors import InputError
from awtsl_core.features.audio import AUDIO_SUFFIXES
from awtsl_core.memo import Memo, digest

_opened: Memo[Corpus] = Memo(16)


class Library:
    def __init__(self, visitor: str | None = None) -> None:
        self.visitor = visitor

    def names(self) -> list[str]:
        return list(DEMO_NAMES)

    def open(self, spec: str | Path) -> Corpus:
        demo = spec in DEMO_NAMES
        path = demo_folder(str(spec)) if demo else Path(spec).expanduser().resolve()
        if not demo and (self.visitor is not None or not path.exists()):
            raise InputError(f"There is no corpus called {spec}; choose one of {', '.join(self.names())}.")
        files = walk(path, frozenset(AUDIO_SUFFIXES)) if path.is_dir() else {"": stamp(path)}
        version = digest(str(path), files)

        def read() -> Corpus:
            if path.is_dir():
                corpus = read_folder(path, sorted(files), Reading(speaker_level=1 if demo else None))
            else:
                table = read_table(path)
                corpus = Corpus("", "Table", tuple(map(Clip, table.files, table.labels, table.speakers)), table=table)
            return replace(
                corpus, name=str(spec) if demo else path.stem, synthetic=demo, version=version, location=path
            )

        return _opened.get(version, read)
