"""Audio to vectors. This module names the feature sets, and imports nothing heavy."""

from typing import TYPE_CHECKING, Protocol

from awtsl_core.errors import InputError

if TYPE_CHECKING:
    import numpy as np

#: Name → what a menu shows, in the order that menus show them.
FEATURE_TITLES = {
    "is10": "IS10 (1,582 features)",
    "egemaps": "eGeMAPS (88 features)",
    "compare": "ComParE (6,373 features)",
    "is09": "IS09 (384 features)",
    "whisper-base": "Whisper base",
    "whisper-small": "Whisper small",
}

FEATURE_NAMES = tuple(FEATURE_TITLES)


OPENSMILE_TERMS = "openSMILE, and the features that it extracts, are licensed for research and teaching only."


class Extractor(Protocol):
    """Turns one clip into one vector. Making one costs nothing; `load` does the heavy work."""

    @property
    def settings(self) -> str:
        """Everything but the sound that the vector depends on. It is part of the store's key."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The features' names, once loaded."""

    def download_notice(self) -> str | None:
        """A sentence with the size of what `load` would fetch, or None if it would fetch nothing."""

    def load(self) -> None:
        """Get ready. It is called once, and only if some clip is not in the store. It may raise `InputError`."""

    def __call__(self, signal: "np.ndarray") -> "np.ndarray":
        """The float32 features of a signal from `read_audio`. Several threads may call this at once.

        `InputError` skips the clip. `ExtractorError` and `MemoryError` stop the extraction. Neither is stored.
        """


def get_extractor(name: str) -> Extractor:
    """The extractor of that feature set, not yet loaded."""
    if name not in FEATURE_NAMES:
        raise InputError(f"There is no feature set '{name}'; choose from {', '.join(FEATURE_NAMES)}.")
    if name.startswith("whisper-"):
        from awtsl_core.features.whisper import Whisper

        return Whisper(name.removeprefix("whisper-"))
    from awtsl_core.features.smile import Smile

    return Smile(name)
