"""Work out the labels and speakers of a folder of audio."""

from pathlib import Path

from awtsl_core.corpora.corpus import Clip, Corpus, Reading
from awtsl_core.corpora.files import without_suffix
from awtsl_core.corpora.labels import canonical, emotion_named
from awtsl_core.corpora.layouts import LAYOUTS


def read_folder(root: Path, files: list[str], reading: Reading) -> Corpus:
    for layout in LAYOUTS:
        matches = {file: m for file in files if (m := layout.regex.search(f"{root.as_posix()}/{without_suffix(file)}"))}
        if 2 * len(matches) > len(files) and not layout.labels_in:
            clips = [
                Clip(file, canonical(layout.codes.get(m["label"].lower(), m["label"])), m["speaker"], f"{root}/{file}")
                for file, m in matches.items()
            ]
            return Corpus("", layout.name, tuple(clips))
    clips = []
    for file in files:
        folders = file.split("/")[:-1]
        label = next(filter(None, map(emotion_named, folders)), "")
        clips.append(
            Clip(file, label, folders[reading.speaker_level - 1] if reading.speaker_level else "", f"{root}/{file}")
        )
    return Corpus("", "A folder an emotion", tuple(clips))
