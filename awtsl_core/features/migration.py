"""Which entries that release 0.1 left in the feature store can be kept.

That release stored whatever an extractor gave. Short of memory, openSMILE gave a failure, or the features of the first
part of a clip, and both were kept for good. Its entries are therefore checked once, when their clip is next opened.
"""

import numpy as np

from awtsl_core.features.smile import UNCOUNTED_SECONDS

#: openSMILE's vectors of longer clips are extracted again. These took the memory, and most sets cannot show a cut.
_LONGEST_TRUSTED_SECONDS = 30

_IS10_LENGTH = "F0final__Turn_duration"


def is_whole(vector: np.ndarray, columns: tuple[str, ...], settings: str, seconds: float) -> bool:
    """Whether a vector that was stored unchecked describes the whole of its clip.

    Args:
        vector: The stored features.
        columns: Their names.
        settings: The `Extractor.settings` that they were stored under.
        seconds: The clip's length.

    Returns:
        False if the clip must be extracted again.

    Example:
        >>> is_whole(np.array([1.9]), ("F0final__Turn_duration",), "opensmile 2.6.0", seconds=3)
        False
    """
    if not settings.startswith("opensmile"):
        return True
    covered = float(vector[columns.index(_IS10_LENGTH)]) if _IS10_LENGTH in columns else seconds
    return seconds <= _LONGEST_TRUSTED_SECONDS and covered >= seconds - UNCOUNTED_SECONDS["is10"]
