"""Clips grouped by speaker, corpus or label."""

import numpy as np
from scipy.sparse import csr_array


class Groups:
    """The clips of each distinct key.

    Attributes:
        names: The keys, sorted.
        index: For each clip, its place in `names`.
        sizes: The clips of each name.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self.names, self.index, self.sizes = np.unique(keys, return_inverse=True, return_counts=True)
        rows, starts = np.argsort(self.index, kind="stable"), np.concatenate([[0], np.cumsum(self.sizes)])
        self._members = csr_array((np.ones(len(rows), np.float32), rows, starts), (len(self.names), len(rows)))

    def __len__(self) -> int:
        return len(self.names)

    def sums(self, A: np.ndarray) -> np.ndarray:
        """The sum of each group's rows of A."""
        return self._members @ A

    def means(self, A: np.ndarray) -> np.ndarray:
        """The mean of each group's rows of A."""
        sums = self.sums(A)
        return (sums.T / self.sizes.astype(sums.dtype)).T


def pooled_voices(speakers: np.ndarray, corpora: np.ndarray) -> np.ndarray:
    """A name for each clip's voice, such that no voice spans two corpora.

    A corpus's unknown speakers, and those with one clip, count as one voice, which carries the corpus's offset.
    Other names change only where two corpora share them.
    """
    if len(set(corpora)) < 2:
        return speakers
    prefixes = np.char.add(corpora, "/")
    tagged = np.char.add(prefixes, speakers)
    voices, names = Groups(tagged), Groups(speakers)
    clips = voices.sizes[voices.index]
    return np.where(
        (speakers == "") | (clips == 1), prefixes, np.where(clips < names.sizes[names.index], tagged, speakers)
    )
