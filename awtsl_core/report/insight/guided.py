"""What guided AWTSL's P, Z and W say."""

import numpy as np

from awtsl_core.methods.guided import GuidedAWTSL
from awtsl_core.methods.linalg import row_norms


def feature_shares(method: GuidedAWTSL) -> np.ndarray:
    """Each feature's share of the label directions' weight."""
    lengths = row_norms(method.P_).astype(float)
    return lengths / (lengths.sum() or 1)


def features_needed(shares: np.ndarray) -> int:
    """How many of the heaviest features hold 90% of the weight."""
    return min(int(np.searchsorted(np.cumsum(np.sort(shares)[::-1]), 0.9 * shares.sum())) + 1, len(shares))
