"""Finding a target's voices by clustering, when its speakers are not known."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.linalg import solve

from awtsl_core.methods.linalg import unit_rows

FEWEST_CLIPS = 60  #: in a target whose voices are looked for

_MOST_CLIPS = 2000  # are clustered; the rest go to the nearest voice
_FINE_CLIPS = 20  # in a cluster, while the distances are being learnt
_ROUNDS = 2
_RIDGE = 0.003  # as a share of the total variance


def find_voices(Z: np.ndarray, emotion_axes: np.ndarray, voice_axes: np.ndarray) -> np.ndarray:
    """Features × voices, for a target's own z-scores: a clip's voice is the column that scores it highest.

    The axes are those of a `SourceModel`.

    Clips differ more by their words and emotion than by their speaker. So what the emotion scores explain is removed,
    and the first clusters are found along the directions that tell the source's speakers apart. Each round then
    clusters the clips by which cluster a regression that never saw them would put them in.

    There are √n / 3 voices. Two speakers taken for one cost little, but one speaker split by emotion loses it.
    """
    Z = Z[np.sort(np.random.default_rng(0).permutation(len(Z))[:_MOST_CLIPS])]
    Z = Z - Z.mean(axis=0)
    n, axes = len(Z), emotion_axes.astype(np.float32)
    explained = np.linalg.pinv(Z @ axes, 1e-4) @ Z
    Z -= Z @ axes @ explained
    gram = Z @ Z.T
    regression = solve(gram + (_RIDGE * np.trace(gram) + 1e-6) * np.eye(n, dtype=np.float32), Z, assume_a="pos")
    others = regression @ Z.T
    np.fill_diagonal(others, 0)

    places = Z @ voice_axes
    for _ in range(_ROUNDS):
        members = _clusters(places, n // _FINE_CLIPS)
        places = others @ (members / np.sqrt(members.sum(axis=0)))
    voices = regression.T @ _clusters(places, round(n**0.5 / 3))
    return voices - axes @ (explained @ voices)


def _clusters(places: np.ndarray, k: int) -> np.ndarray:
    """Clips × clusters, one-hot, by Ward's method on the rows' directions."""
    index = fcluster(linkage(unit_rows(places), "ward"), k, "maxclust") - 1
    return np.eye(index.max() + 1, dtype=np.float32)[index]
