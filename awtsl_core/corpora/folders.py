"""Work out the clips, labels and speakers of a folder of audio."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from awtsl_core.audio import AUDIO_SUFFIXES, VIDEO_SUFFIXES
from awtsl_core.corpora.corpus import Clip, Corpus, Reading
from awtsl_core.corpora.files import printable, suffix_of, without_suffix
from awtsl_core.corpora.guessing import FOLDER_A_LABEL, emotion_folders, folder_levels, guess
from awtsl_core.corpora.labels import EMOTIONS, canonical_speakers, emotion_named
from awtsl_core.corpora.layouts import Layout, Named, recognise
from awtsl_core.corpora.lists import Entry, Finder, read_list
from awtsl_core.corpora.tables.content import listed
from awtsl_core.corpora.tables.reading import SHEET_SUFFIXES
from awtsl_core.dataset import Skipped
from awtsl_core.errors import InputError

ARCHIVE_SUFFIXES = frozenset({".zip", ".rar", ".7z", ".tar", ".tgz", ".gz"})
_MOST_LISTS = 200  # more sheets of one kind than this are transcripts or features, one for each clip


def read_folder(root: Path, files: Iterable[str], reading: Reading, only: str = "") -> Corpus:
    """`files` are relative to `root`. With `only`, the corpus is what that one list names."""
    return _Folder(root, sorted(files)).read(reading, only)


def _sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


class _Folder:
    def __init__(self, root: Path, files: list[str]) -> None:
        self.root = root
        self.base = root.as_posix()
        self.audio = [file for file in files if suffix_of(file) in AUDIO_SUFFIXES]
        self.sheets = [file for file in files if suffix_of(file) in SHEET_SUFFIXES]
        self.notes: list[str] = []
        self.lists: list[str] = []  # the sheets that hold labels or speakers, or that may but cannot be read
        self.skipped = {file: "the folder cannot be read" for file in files if file.endswith("/")}
        self.skipped |= {file: "an archive is not opened here" for file in files if suffix_of(file) in ARCHIVE_SUFFIXES}

    def path(self, file: str) -> str:
        return posixpath.normpath(posixpath.join(self.base, file))

    def read(self, reading: Reading, only: str) -> Corpus:
        named = {file: found for file in self.audio if (found := recognise(self.path(file)))}
        layout = None if only or reading.label_level is not None else self._layout(named)
        if layout:
            name, clips = self._published(layout, named)
        else:
            name, clips = self._unpublished(self.audio if only else self._without_conversions(), named, reading)
        if (layout.labels_in if layout else reading.label_level is None) or only:
            used = self._apply_lists(clips, [only] if only else self._lists(layout), layout, bool(only))
            if layout and not used:
                self.notes.append(f"{layout.name}'s labels are in {layout.labels_in}.xlsx; put it in the folder.")
            elif used and not layout:
                name = f"Listed in {listed([printable(sheet) for sheet in used], 3)}"
        if reading.speaker_level is not None:
            _, _, chosen = guess(list(clips), self.root.name, reading)
            clips = {file: clip._replace(speaker=who) for (file, clip), who in zip(clips.items(), chosen, strict=True)}
        if name == FOLDER_A_LABEL:
            self.notes.append("The folders' names are taken as labels. If they are speakers, set the speaker level.")
        speakers = canonical_speakers(printable(clip.speaker) for clip in clips.values())
        return Corpus(
            name="",
            layout=name,
            clips=tuple(
                Clip(printable(file), printable(clip.label), speaker, self.path(file))
                for (file, clip), speaker in zip(clips.items(), speakers, strict=True)
            ),
            skipped=tuple(
                Skipped(printable(file), _sentence(printable(why))) for file, why in sorted(self.skipped.items())
            ),
            notes=tuple(self.notes),
            levels=tuple(tuple(map(printable, names)) for names in folder_levels(list(clips))),
            inputs=tuple(map(self.path, (*self.audio, *self.lists))),
        )

    def _layout(self, named: dict[str, Named]) -> Layout | None:
        """The layout that at least half of the files follow."""
        if not named or 2 * len(named) < len(self.audio):
            return None
        counts = Counter(found.layout.name for found in named.values())
        [(commonest, count)] = counts.most_common(1)
        if count < 0.9 * len(self.audio) and all(emotion_folders(self.audio)):
            return None  # recordings from several places, sorted by their owner
        main = [name for name, count in counts.most_common() if 20 * count > len(named) and count > 1]
        if len(main) > 1:
            raise InputError(
                f"{printable(self.root.name)} holds several corpora ({listed(main)}); choose the folder of one."
            )
        return next(found.layout for found in named.values() if found.layout.name == commonest)

    def _unpublished(self, files: list[str], named: dict[str, Named], reading: Reading) -> tuple[str, dict[str, Clip]]:
        """Clips that keep a published corpus's names keep its speakers."""
        name, labels, speakers = guess(files, self.root.name, reading)
        if not any(speakers):
            speakers = [f"{found.layout.name} {found.speaker}" if found else "" for found in map(named.get, files)]
        return name, {file: Clip(file, *about) for file, *about in zip(files, labels, speakers, strict=True)}

    def _published(self, layout: Layout, named: dict[str, Named]) -> tuple[str, dict[str, Clip]]:
        ours = {file: found for file, found in named.items() if found.layout is layout}
        self.skipped |= {file: f"its name is not one of {layout.name}'s" for file in self.audio if file not in ours}
        sizes = Counter(found.part for found in ours.values())
        part = next(part for part in ("", *layout.parts.values()) if sizes[part])
        self.skipped |= {file: f"it is {layout.name}'s {one.part}" for file, one in ours.items() if one.part != part}
        self.notes += [
            f"{layout.name}'s {other} is left out: {size:,} files." for other, size in sizes.items() if other != part
        ]
        files = self._one_of_each({file: found.identity for file, found in ours.items() if found.part == part})
        labels = [ours[file].label for file in files]
        if layout.labels_in:  # some users have sorted the clips into folders
            labels = [emotion_named(folder) for folder in emotion_folders(files)]
        clips = {file: Clip(file, label, ours[file].speaker) for file, label in zip(files, labels, strict=True)}
        return f"{layout.name} {part}".strip(), clips

    def _one_of_each(self, identities: dict[str, str]) -> list[str]:
        """Of the copies of a clip, keep a lossless one, else one that is no video, and the one nearest the top."""

        def demerit(file: str) -> tuple[bool, bool, int]:
            return suffix_of(file) not in (".wav", ".flac"), suffix_of(file) in VIDEO_SUFFIXES, file.count("/")

        kept: dict[str, str] = {}
        for file in sorted(identities, key=demerit):
            if (first := kept.setdefault(identities[file], file)) != file:
                self.skipped[file] = f"it is another copy of {first}"
        return sorted(kept.values())

    def _without_conversions(self) -> list[str]:
        """`1.wav` and `1.mp3` may be two recordings; where most names come in such pairs, a folder was converted."""
        stems = {file: without_suffix(file) for file in self.audio}
        counts = Counter(stems.values())
        pairs = sum(count > 1 for count in counts.values())
        return self._one_of_each(stems) if pairs > max(1, len(counts) / 2) else self.audio

    def _lists(self, layout: Layout | None) -> list[str]:
        own = [sheet for sheet in self.sheets if layout and layout.labels_in.lower() in sheet.lower()]
        inside = [sheet for sheet in self.sheets if not sheet.startswith("../")]
        kinds = Counter(map(suffix_of, inside))
        return sorted(own, key=lambda sheet: sheet not in inside)[:1] or [
            sheet for sheet in inside if kinds[suffix_of(sheet)] <= _MOST_LISTS
        ]

    def _apply_lists(self, clips: dict[str, Clip], sheets: list[str], layout: Layout | None, only: bool) -> list[str]:
        """Give `clips` what the lists say, and return the lists that said anything."""
        files = {self.path(file): file for file in clips}
        finder = Finder(files if sheets else ())
        said: dict[str, list[Entry]] = defaultdict(list)
        used = []
        for sheet in sheets:
            entries = self._entries(sheet, only)
            found = finder.find(entries, posixpath.dirname(self.path(sheet)))
            if not only and not any(len(paths) == 1 for paths in found):
                if entries and suffix_of(sheet) != ".txt":
                    self.skipped[sheet] = f"no row names exactly one audio file here (the first has {entries[0].file})"
                continue
            used.append(sheet)
            for entry, paths in zip(entries, found, strict=True):
                if len(paths) == 1:
                    said[files[paths[0]]].append(entry)
                elif not sheet.startswith("../"):  # a list from above names other folders' clips too
                    problem = f"which fits {len(paths)} files; give its folder" if paths else "but it was not found"
                    self.skipped[entry.file] = f"row {entry.row} of {sheet} names it, {problem}"
        unlisted = [file for file in clips if file not in said] if used else []
        has_labels = any(entry.label is not None for entries in said.values() for entry in entries)
        for file in unlisted:
            if only:
                del clips[file]
            elif has_labels and clips[file].label not in EMOTIONS:
                clips[file] = clips[file]._replace(label="")
        if unlisted and not only:
            self.notes.append(f"No row of the list names {printable(listed(unlisted, 3))}.")
        for file, rows in said.items():
            labels = {entry.label for entry in rows if entry.label}
            if len(labels) > 1:
                self.skipped[clips.pop(file).file] = f"it is listed as both {' and '.join(sorted(labels))}"
                continue
            label = labels.pop() if labels else "" if any(e.label == "" for e in rows) else clips[file].label
            speaker = next((entry.speaker for entry in rows if entry.speaker and not layout), clips[file].speaker)
            clips[file] = Clip(file, label, speaker)
        return used

    def _entries(self, sheet: str, only: bool) -> tuple[Entry, ...]:
        try:
            found = read_list(Path(self.path(sheet)))
        except InputError as error:
            if suffix_of(sheet) != ".txt":  # most are read-me files
                self.skipped[sheet] = str(error).removeprefix(f"{posixpath.basename(sheet)}: ").rstrip(".")
            self.lists.append(sheet)
            return ()
        says_something = any(entry.label or entry.speaker for entry in found.entries)
        if only or (says_something and not found.has_predictions):
            self.lists.append(sheet)
            return found.entries
        return ()
