"""How published corpora name their files. A new layout is one entry in `LAYOUTS`."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from awtsl_core.corpora.files import without_suffix
from awtsl_core.corpora.labels import canonical


@dataclass(frozen=True)
class Layout:
    """`pattern` matches the end of a clip's path, from the start of a name and without the suffix, in any case.

    Its groups are `speaker` and `label`. Two files with the same matched text are copies of one clip; an empty group
    `take` marks where that text starts, if copies differ before it.
    """

    name: str
    pattern: str
    codes: dict[str, str] = field(default_factory=dict)  #: lower-case code → label; other labels stand for themselves
    labels_in: str = ""  #: the list that holds the labels, without its suffix, if the names do not
    speakers: dict[str, str] = field(default_factory=dict)  #: misspelt speaker → speaker
    parts: dict[str, str] = field(default_factory=dict)  #: the start of a name → a part that is not the corpus proper

    @cached_property
    def regex(self) -> re.Pattern[str]:
        # Converters leave tails such as `_16k`, ` (1)` and `.avi` on a name.
        return re.compile(rf"/{self.pattern}(?:[ ._(-][^/]*)?$", re.IGNORECASE)

    def decode(self, code: str) -> str:
        return self.codes.get(code.lower(), code)


def _codes(text: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in text.split())


LAYOUTS = (
    Layout(
        "Emo-DB",
        r"(?P<speaker>\d\d)[ab]\d\d(?P<label>[WEAFTLN])[a-z]",
        _codes("w=anger e=disgust a=fear f=happiness t=sadness l=boredom n=neutral"),
    ),
    Layout(
        "EMOVO",
        r"(?P<label>rab|dis|pau|gio|tri|sor|neu)-(?P<speaker>[mf]\d)-[a-z]\d",
        _codes("rab=anger dis=disgust pau=fear gio=happiness tri=sadness sor=surprise neu=neutral"),
    ),
    Layout(
        "RAVDESS",
        r"0[1-3]-(?P<take>)0[12]-(?P<label>0[1-8])-\d\d-\d\d-\d\d-(?P<speaker>\d\d)",
        _codes("01=neutral 02=calm 03=happiness 04=sadness 05=anger 06=fear 07=disgust 08=surprise"),
        parts={"0[13]-02": "song", "02": "video with no sound"},
    ),
    # Only the folders are trusted: some names carry another speaker's number, and some follow no pattern.
    Layout(
        "eNTERFACE'05",
        r"subject[ _]?(?P<speaker>\d+)/(?P<label>anger|disgust|fear|happiness|sadness|surprise)/"
        r"(?:sentence[ _]?\d+/[^/]+|s_?\d+_[a-z]{2})",
    ),
    # The two parts of BAUM-1 use the same clip names, so only a folder's name tells them apart.
    Layout(
        "BAUM-1s",
        r"baum[ _-]?1s[^/]*/(?:[^/]+/){0,2}(?P<speaker>S\d{3})_\d{3}",
        labels_in="Annotations_BAUM1s",
    ),
    Layout("BAUM-1a", r"(?P<speaker>S\d{3})_\d{3}", labels_in="Annotations_BAUM1a"),
    Layout("CREMA-D", r"(?P<speaker>\d{4})_[A-Z]{3}_(?P<label>ANG|DIS|FEA|HAP|NEU|SAD)_[A-Z]{1,2}"),
    Layout(
        "SAVEE",
        r"(?P<speaker>DC|JE|JK|KL)[/_](?P<label>a|d|f|h|n|sa|su)\d\d",
        _codes("a=anger d=disgust f=fear h=happiness n=neutral sa=sadness su=surprise"),
    ),
    Layout(
        "TESS",
        r"(?P<speaker>[OY]AF?)_[a-z]+_(?P<label>angry|disgust|fear|happy|sad|neutral|ps)",
        _codes("ps=surprise"),
        speakers={"OA": "OAF"},
    ),
    Layout(
        "AESDD",
        r"(?P<label>[adfhs])\d\d ?\((?P<speaker>\d+)\) ?[a-z]?",
        _codes("a=anger d=disgust f=fear h=happiness s=sadness"),
    ),
    # Last, since any folder called `s3` above another corpus would fit.
    Layout(
        "RML",
        r"(?:rml-\d/)?(?P<speaker>s\d+)/(?:(?!s\d+/)[^/]+/){0,3}(?P<label>an|di|fe|ha|sa|su)\d+",
        _codes("an=anger di=disgust fe=fear ha=happiness sa=sadness su=surprise"),
    ),
)


class Named(NamedTuple):
    """What a path says of its clip."""

    layout: Layout
    label: str
    speaker: str
    identity: str
    part: str  #: one of the layout's `parts`, or ""


def recognise(path: str) -> Named | None:
    """By the first layout that fits a path with forward slashes."""
    stem = without_suffix(path)
    for layout in LAYOUTS:
        if match := layout.regex.search(stem):
            label = canonical(layout.decode(match.groupdict().get("label", "")))
            identity = stem[match.start("take" if "take" in layout.regex.groupindex else 0) :].lower()
            part = next((part for start, part in layout.parts.items() if re.match(f"/{start}", match[0])), "")
            return Named(layout, label, layout.speakers.get(match["speaker"], match["speaker"]), identity, part)
    return None
