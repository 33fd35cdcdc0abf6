"""Colours that stay apart for colour-blind readers (Okabe and Ito's, with three more), on white and on black."""

from collections.abc import Sequence
from itertools import cycle

from awtsl_core.methods.base import Method

BLUE, ORANGE, GREEN, PINK, SKY, RED = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"
GREY, OLIVE, VIOLET, YELLOW = "#8C8C8C", "#8F8F2E", "#8468D8", "#D9C92B"
ACCENT = "#3B82D6"

CYCLE = (BLUE, ORANGE, GREEN, PINK, SKY, RED, VIOLET, OLIVE, YELLOW, GREY)
EMOTIONS = {
    "anger": RED,
    "disgust": GREEN,
    "fear": PINK,
    "happiness": ORANGE,
    "sadness": BLUE,
    "neutral": GREY,
    "surprise": SKY,
    "boredom": OLIVE,
    "calm": VIOLET,
}
CORPORA = {"source": SKY, "target": ORANGE}


def label_colors(labels: Sequence[str]) -> dict[str, str]:
    """An emotion always has the same colour. Pass all of a corpus's labels, so that filtering changes no other's."""
    taken = {EMOTIONS[label] for label in labels if label in EMOTIONS}
    spare = cycle([color for color in CYCLE if color not in taken] or CYCLE)
    return {label: EMOTIONS.get(label) or next(spare) for label in labels}


def curve_colors(method: Method | type[Method]) -> dict[str, str]:
    """By history key."""
    terms = dict(zip(method.terms, cycle((SKY, ORANGE, GREEN, PINK, RED))))
    return {"objective": ACCENT, **terms, **dict.fromkeys(method.monitors, VIOLET)}
