"""Which column of a table is which."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from awtsl_core.audio import AUDIO_SUFFIXES
from awtsl_core.corpora.files import suffix_of
from awtsl_core.corpora.labels import canonical, emotion_named


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Names as `key` spells them, the likeliest first.
FILE = _words(
    "file filename filepath path audiofile audiopath audiofilename wavfile wavpath wavfilename files filenames "
    "clipname audio wav name names instancename utterance utteranceid uttid recording clip clipid id"
)
LABEL = _words(
    "label emotion labels emotions emotionlabel emotionname emotionclass emotioncategory labelname emo class classes "
    "classlabel classname category target gnd emotioncode emotionid labelid classid"
)
SPEAKER = _words(
    "speaker speakerid speakers speakername spk spkid subject subjectid subjectlabel actor actorid participant "
    "participantid talker"
)
TIMES = _words("frametime frameindex start end starttime endtime time timestamp duration")
# Numbers that describe a clip, or give its label away, and are not measured from its sound.
_NOT_FEATURES = re.compile(
    r"unnamed\d+|(row)?(index|idx|number|no)|row|indexlevel\d+|level0|gender|sex|age|fold|split|session|sentence|take"
    r"|(sample|file|recording|session|sentence|utt)(id|no|number)"
    r"|arousal|valence|dominance|predicted|confidence|(emotion|label|class|target|speaker)(code|id|idx|index|num|number|encoded|\d)"
)
_NUMERIC = re.compile(r"\W{0,3}\d[\d\s.,'’]*([eE][-+]?\d+)?\W{0,2}|[-+]?(nan|inf|infinity)", re.IGNORECASE)


def key(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def looks_numeric(cell: str) -> bool:
    """Loosely: `1,234.5` and `12%` too, so that they are refused by name and never passed over as words."""
    return bool(_NUMERIC.fullmatch(cell.strip()))


def names_audio(cell: str) -> bool:
    return suffix_of(cell.strip(" '")) in AUDIO_SUFFIXES


_KNOWN = frozenset((*FILE, *LABEL, *SPEAKER))


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names a column that we know, and is not data in which a label happens to be `target`."""
    if len(cells) > 40:  # the named columns stand at one end or the other
        cells = [*cells[:20], *cells[-20:]]
    known = _KNOWN.intersection(map(key, cells))
    if not known or any(map(names_audio, cells)):
        return False
    return bool(known & {"file", "label", "emotion", "speaker"}) or not any(map(looks_numeric, cells))


@dataclass(frozen=True)
class Columns:
    """Positions in the header."""

    file: int | None
    label: int | None
    speaker: int | None
    features: list[int]
    ignored: list[int]
    numeric: list[int]  #: those of `ignored` that hold numbers, so that they could be features


def find_columns(
    header: Sequence[str], sample: Sequence[Sequence[str]], nominal: Collection[int] = (), keep: Collection[str] = ()
) -> Columns:
    """By name where a name is known, and otherwise by what the first rows hold. `keep` names further features."""
    keys = [key(name) for name in header]
    headed = any(keys)
    first_named = next((column for column, name in enumerate(keys) if name), 0)

    def cells(column: int) -> list[str]:
        return [row[column] for row in sample]

    def is_text(column: int) -> bool:
        return not any(looks_numeric(row[column]) for row in sample) and any(map(canonical, cells(column)))

    texts = [column for column in range(len(keys)) if column in nominal or is_text(column)]
    taken: set[int] = set()

    def pick(names: tuple[str, ...], fits: Callable[[str], object] | None = None) -> int | None:
        named = sorted((c for c, name in enumerate(keys) if name in names), key=lambda c: names.index(keys[c]))
        fitting = [c for c in (named or texts) if c not in taken and fits and any(map(fits, cells(c)))]
        taken.update(named, fitting[:1])
        return next(iter(fitting + named), None)

    speaker = pick(SPEAKER)
    file = pick(FILE, names_audio)
    if file is None and first_named - 1 in texts and not any(map(emotion_named, cells(first_named - 1))):
        taken.add(file := first_named - 1)  # an index of names
    predicted = {column for column in texts if keys[column].startswith("predict")}
    texts = [column for column in texts if column not in predicted]
    label = pick(LABEL if "x" in keys or set(keys) & set(LABEL) else ("y",), emotion_named)
    spare = [column for column in texts if column not in taken]
    if label is None and spare and (spare[-1] == len(keys) - 1 in nominal or (not headed and len(spare) == 1)):
        label = spare[-1]  # where Weka and most headerless tables keep the class
        taken.add(label)

    def is_feature(column: int) -> bool:
        if not keys[column]:  # left of the first name, it is the index that pandas and R write
            return column >= first_named and any(cell.strip() for cell in cells(column))
        return keys[column] not in TIMES and not _NOT_FEATURES.fullmatch(keys[column])

    others = taken | predicted | set(texts)
    features = [column for column in range(len(keys)) if column not in others and is_feature(column)]
    roles = {file, label, speaker}
    asked = [column for column, name in enumerate(header) if name in keep and column not in (*roles, *texts)]
    features = sorted({*features, *asked})
    used = roles.union(features)
    ignored = [column for column, name in enumerate(keys) if name and column not in used]
    numeric = [column for column in ignored if column not in texts and any(map(looks_numeric, cells(column)))]
    return Columns(file, label, speaker, features, ignored, numeric)
