"""The one description of an experiment: what the app, the command line and Python all run, cache, link and save."""

import csv
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from awtsl_core.errors import InputError
from awtsl_core.features import FEATURE_NAMES
from awtsl_core.methods import method_class
from awtsl_core.methods.normalization import NORMALIZATIONS
from awtsl_core.methods.params import Value

CLASSIFIERS = ("svm", "1nn", "selftrain")
PROTOCOLS = ("whole", "holdout")
SEARCHES = ("circular", "target-labels")

#: The set-up that scores best in `docs/accuracy.md`.
MOST_ACCURATE: dict[str, Any] = {"method": "selftrain", "features": "whisper-small", "normalize": "speaker"}


@dataclass(frozen=True)
class Experiment:
    """Checked when it is made, and hashable.

    Attributes:
        source: A folder, table or name; or several, which are pooled.
        params: The method's parameters by their public names. Those left out take their defaults.
        emotions: Empty for the papers' five where both corpora have them, else the labels that they share.
        max_clips: Take a stratified subsample of at most this many clips from each side; 0 takes all.
        selected_by: The search that chose `params`, if one did: "circular" or "target-labels".
        search_id: A digest of the data and settings that the search chose. If it no longer fits, `selected_by` is void.

    Raises:
        InputError: A name is unknown or a value is out of range.
    """

    source: str | Sequence[str]
    target: str
    method: str = "awtsl"
    params: Mapping[str, Value] = field(default_factory=dict)
    features: str = "is10"
    normalize: str = "speaker"
    classifier: str = "svm"
    protocol: str = "whole"
    emotions: Sequence[str] = ()
    seed: int = 0
    max_clips: int = 0
    selected_by: str = ""
    search_id: str = ""

    def __post_init__(self) -> None:
        sources = [self.source] if isinstance(self.source, str | os.PathLike) else self.source
        emotions = self.emotions
        if isinstance(emotions, str):
            emotions = next(csv.reader([" ".join(emotions.splitlines())], skipinitialspace=True))
        tidy = {
            "source": tuple(dict.fromkeys(map(os.fspath, sources))),
            "target": os.fspath(self.target),
            "params": method_class(self.method).check_params(self.params),
            "emotions": tuple(dict.fromkeys(name.strip() for name in emotions if name.strip())),
            "seed": _whole("seed", self.seed),
            "max_clips": _whole("max_clips", self.max_clips),
            "search_id": str(self.search_id) if self.selected_by else "",
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        if not self.source:
            raise InputError("Name at least one source corpus.")
        for name, allowed in (
            ("features", FEATURE_NAMES),
            ("normalize", NORMALIZATIONS),
            ("classifier", CLASSIFIERS),
            ("protocol", PROTOCOLS),
            ("selected_by", ("", *SEARCHES)),
        ):
            if getattr(self, name) not in allowed:
                choices = ", ".join(filter(None, allowed))
                raise InputError(f"{name} must be one of {choices}, not '{getattr(self, name)}'.")

    def __hash__(self) -> int:
        return hash(repr(self))

    def replace(self, **changes: Any) -> Self:
        """A changed copy. Another method starts from its defaults, and any change clears `selected_by`."""
        if changes.get("method", self.method) != self.method:
            changes.setdefault("params", {})
        changed = self.restate(**changes)
        return changed if changed == self or "selected_by" in changes else changed.restate(selected_by="")

    def restate(self, **changes: Any) -> Self:
        """A copy that means the same, such as with a default written out. It keeps `selected_by`."""
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Ready for JSON; `Experiment(**it)` gives it back."""
        settings = {name: value for name, value in asdict(self).items() if value or name != "search_id"}
        return settings | {"source": list(self.source), "emotions": list(self.emotions)}


def _whole(name: str, value: object) -> int:
    if not (str(value).isdecimal() and len(str(value)) <= 10 and int(str(value)) < 2**32):
        raise InputError(f"{name} must be a whole number from 0 to {2**32 - 1}, not '{value}'.")
    return int(str(value))
