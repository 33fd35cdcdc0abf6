"""Open a folder, a list of files or a feature table, and read it again only when something has changed."""

import os
import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from awtsl_core.audio import AUDIO_SUFFIXES
from awtsl_core.corpora.corpus import Clip, Corpus, Reading
from awtsl_core.corpora.files import MISSING, Stamp, printable, stamp, suffix_of, walk
from awtsl_core.corpora.folders import ARCHIVE_SUFFIXES, read_folder
from awtsl_core.corpora.labels import canonical
from awtsl_core.corpora.layouts import LAYOUTS
from awtsl_core.corpora.lists import FileList, read_list
from awtsl_core.corpora.tables.columns import names_audio
from awtsl_core.corpora.tables.content import listed
from awtsl_core.corpora.tables.matlab import companions
from awtsl_core.corpora.tables.reading import PICKLE_SUFFIXES, SHEET_SUFFIXES, TABLE_SUFFIXES, open_table
from awtsl_core.dataset import Skipped
from awtsl_core.errors import InputError
from awtsl_core.runtime.cache import digest
from awtsl_core.runtime.privacy import public_names, public_text
from awtsl_core.runtime.workspace import workspace

SUFFIXES = frozenset(AUDIO_SUFFIXES) | TABLE_SUFFIXES | ARCHIVE_SUFFIXES | PICKLE_SUFFIXES
_INNER_FOLDER = re.compile(r"(audio|video|wave?|flac|mp3|data|files|clips)s?[ _-]?(wav|mp3|data|files|\d+k)?", re.I)


def short_name(path: Path) -> str:
    """`emodb` for `emodb/wav`."""
    if not path.is_dir():
        return printable(path.stem)
    names = [folder.name for folder in (path, *path.parents)[:3] if folder.name]
    return printable(next((name for name in names if not _INNER_FOLDER.fullmatch(name)), path.name or "corpus"))


def open_corpus(path: Path, name: str, reading: Reading, *, confined: bool = False, synthetic: bool = False) -> Corpus:
    """Read what lies at an absolute path. If `confined`, nothing outside that folder is opened or listed."""
    root, files, only = _survey(path, confined)
    version = digest(str(root), files, only, name, reading, synthetic)

    def read() -> Corpus:
        if any(map(names_audio, files)):
            corpus = read_folder(root, files, reading, only)
        elif reading.speaker_level or reading.label_level:
            raise InputError(f"{name} is a table, so it has no folder levels.")
        else:
            corpus = _table_corpus(root, files, only, reading)
        if not corpus.clips:
            raise InputError(f"{name} has no clip to use ({corpus.skipped[0].file}: {corpus.skipped[0].reason[:-1]}).")
        mapping = {canonical(found): used for found, used in reading.mapping.items()}
        return replace(
            corpus,
            name=name,
            clips=tuple(clip._replace(label=mapping.get(clip.label, clip.label)) for clip in corpus.clips),
            found_labels=tuple(clip.label for clip in corpus.clips),
            location=path,
            synthetic=synthetic,
            version=version,
        )

    return workspace.cache.get(("corpus", version), read)


def for_visitors(corpus: Corpus) -> Corpus:
    """The owner's corpus with none of the server's paths in what is shown of it."""

    def hide() -> Corpus:
        files = public_names([*(clip.file for clip in corpus.clips), *(one.file for one in corpus.skipped)])
        speakers = public_names(clip.speaker for clip in corpus.clips)
        return replace(
            corpus,
            layout=public_text(corpus.layout),
            clips=tuple(
                clip._replace(file=files.get(clip.file, clip.file), speaker=speakers.get(clip.speaker, clip.speaker))
                for clip in corpus.clips
            ),
            skipped=tuple(Skipped(files.get(one.file, one.file), public_text(one.reason)) for one in corpus.skipped),
            notes=tuple(map(public_text, corpus.notes)),
            table=corpus.table and replace(corpus.table, notes=tuple(map(public_text, corpus.table.notes))),
            levels=(),  # only the owner chooses among them
            version=version,
        )

    version = f"{corpus.version} for visitors"
    return workspace.cache.get(("corpus", version), hide)


def _table_corpus(root: Path, files: Iterable[str], name: str, reading: Reading) -> Corpus:
    table, notes, optional_columns = open_table(root / name, reading.keep_columns)
    return Corpus(
        name="",
        layout=f"A table of {table.values.shape[1]:,} features",
        clips=tuple(map(Clip, table.files, table.labels, table.speakers)),
        skipped=table.skipped,
        notes=tuple(notes),
        table=table,
        inputs=tuple(str(root / file) for file in files),
        optional_columns=optional_columns,
    )


def _survey(path: Path, confined: bool) -> tuple[Path, dict[str, Stamp], str]:
    """A folder, every file that the corpus depends on, and the one table or list that defines it, if one does."""
    if not path.is_dir():
        return _survey_file(path, confined)
    files = walk(path, SUFFIXES, follow_links=not confined)
    if any(map(names_audio, files)):
        return path, files if confined else files | _lists_above(path), ""
    return _survey_file(_only_table(path, files), confined)


def _lists_above(root: Path) -> dict[str, Stamp]:
    names = [layout.labels_in + suffix for layout in LAYOUTS if layout.labels_in for suffix in (".xlsx", ".csv")]
    stamps = {up + name: stamp(f"{root}/{up}{name}") for up in ("../", "../../") for name in names}
    return {file: found for file, found in stamps.items() if found != MISSING}


def _only_table(root: Path, files: dict[str, Stamp]) -> Path:
    name = printable(root.name)
    tables = sorted(file for file in files if suffix_of(file) in TABLE_SUFFIXES)
    tables = [file for file in tables if suffix_of(file) != ".txt"] or [
        f for f in tables if len(tables) == 1 and "readme" not in f.lower()
    ]
    if len(tables) == 2 and suffix_of(tables[0]) == ".mat" and companions(root / tables[0]) == [root / tables[1]]:
        return root / max(tables, key=lambda file: files[file][0])
    if len(tables) > 1:
        raise InputError(f"{name} holds no audio and several tables ({printable(listed(tables, 4))}); give one table.")
    if "./" in files:
        raise InputError(f"{name} cannot be read; check its permissions.")
    # Opening an archive or a pickle gives the message that suits it.
    if candidates := tables or sorted(file for file in files if suffix_of(file) in ARCHIVE_SUFFIXES | PICKLE_SUFFIXES):
        return root / candidates[0]
    raise InputError(f"{name} holds no audio and no feature table; choose the folder that the clips are in.")


def _survey_file(path: Path, confined: bool) -> tuple[Path, dict[str, Stamp], str]:
    suffix, name = path.suffix.lower(), printable(path.name)
    if suffix in ARCHIVE_SUFFIXES:
        raise InputError(f"{name} is an archive; unpack it first, or add a zip to your corpora on its own.")
    if suffix in AUDIO_SUFFIXES:
        raise InputError(f"{name} is one recording; give the folder that holds all the clips.")
    files = {file.name: stamp(file) for file in (path, *(companions(path) if suffix == ".mat" else ()))}
    if suffix in SHEET_SUFFIXES:
        found = workspace.cache.get(("list", path, files[path.name]), lambda: read_list(path))
        audio = {} if confined or not found.entries else _listed_audio(path.parent, found)
        if found.entries and not audio and not found.has_numbers:
            raise InputError(
                f"{name} has no features, and the audio that it lists (such as {found.entries[0].file}) is not there; "
                "keep the list and its audio in one folder."
            )
        files |= audio
    return path.parent, files, path.name


def _listed_audio(folder: Path, found: FileList) -> dict[str, Stamp]:
    """The files where the list says they are and, unless that is all of them, whatever else lies under its folder."""
    base = folder.as_posix()
    paths = {posixpath.normpath(entry.file) for entry in found.entries}
    stamps = {path: stamp(os.path.join(base, path)) for path in sorted(paths) if names_audio(path)}  # noqa: PTH118
    audio = {path.removeprefix(f"{base}/"): seen for path, seen in stamps.items() if seen != MISSING}
    if len(audio) == len(paths) or (found.has_numbers and not audio):
        return audio
    return audio | walk(folder, frozenset(AUDIO_SUFFIXES))
