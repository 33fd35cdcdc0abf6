"""openSMILE's feature names, in a phonetician's words."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

OTHER = "other"

#: What is measured, frame by frame. The first pattern that is found in a name wins.
DESCRIPTORS = {
    "timing and rate": r"Turn_|PerSec|SegmentLength",
    "jitter": r"jitter",
    "shimmer": r"shimmer",
    "formants": r"^F[123](frequency|bandwidth|amplitude)",
    "voicing and breathiness": r"voicing|voiceProb|HNR|logRelF0|Harmonicity",
    "pitch": r"^F0",
    "loudness": r"loudness|RMSenergy|SoundLevel|L1norm",
    "MFCC": r"mfcc",
    "band energies": r"MelFreqBand|audSpec_Rfilt|fband",
    "line spectral pairs": r"lspFreq",
    "spectral shape": r"spectral|alphaRatio|hammarberg|^slope|Sharpness|zcr",
}

#: How the frames are summed up over a clip.
FUNCTIONALS = {
    "peaks and segments": r"peak|SegLen|Turn_|PerSec|SegmentLength",
    "place of the extremes": r"(max|min)Pos|centroid$",
    "error of the trend": r"regerr",
    "trend": r"regc\d|Slope$",
    "spread": r"stddev|iqr|range",
    "mean": r"mean$|dBp$",
    "quartiles": r"quartile|percentile[258]0",
    "extremes": r"percentile|_(max|min)$",
    "skewness and kurtosis": r"(skewness|kurtosis)$",
    "time near the top": r"upleveltime",
}


@lru_cache(maxsize=8)
def groupings(columns: tuple[str, ...], width: int) -> dict[str, np.ndarray]:
    """Ways to group the features, each with every feature's group. Names that are not openSMILE's go by position."""
    descriptors = _classify(columns, DESCRIPTORS)
    if len(columns) and (descriptors != OTHER).mean() > 0.5:
        return {"what is measured": descriptors, "functional": _classify(columns, FUNCTIONALS)}
    stems = np.array([re.sub(r"[\W_]*\d+\W*$", "", name) for name in columns])
    if 1 < len(set(stems)) <= 24:
        return {"name": stems}
    runs = np.array_split(np.arange(width), min(width, 12))
    return {"position": np.array([f"features {run[0] + 1}–{run[-1] + 1}" for run in runs for _ in run])}


def group_means(values: np.ndarray, groups: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The groups, and the mean of `values` over each one's features, which run along the last axis."""
    names = list(dict.fromkeys(groups.tolist()))
    return names, np.stack([values[..., groups == name].mean(axis=-1) for name in names], axis=-1)


def _classify(columns: Sequence[str], patterns: dict[str, str]) -> np.ndarray:
    def group(name: str) -> str:
        return next((group for group, pattern in patterns.items() if re.search(pattern, name, re.I)), OTHER)

    return np.array([group(name) for name in columns])
