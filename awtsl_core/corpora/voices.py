"""Synthetic speech: a source–filter voice whose pitch, energy, tempo and voice quality carry an emotion.

The voiced part is a sum of harmonics, each weighted by the vocal tract's response at its frequency. Breath and
consonants are noise shaped frame by frame. Nothing here was learned from, or copied from, a recording.
"""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np

from awtsl_core.audio import SAMPLE_RATE

_HOP = 80  # samples between the frames at which pitch, level and formants are set
_FRAME_RATE = SAMPLE_RATE / _HOP
_BINS = np.fft.rfftfreq(2 * _HOP, 1 / SAMPLE_RATE)

# The first three formants of a man's i, e, ɛ, a, ɔ, o and u, in Hz.
_VOWELS = np.array(
    [
        (290, 2250, 2950),
        (410, 2000, 2600),
        (560, 1780, 2500),
        (740, 1250, 2500),
        (580, 900, 2450),
        (440, 820, 2450),
        (320, 800, 2300),
    ]
)
_NEUTRAL_VOWEL = np.array([500, 1500, 2500])


@dataclass(frozen=True)
class _Consonant:
    formants: tuple[int, int, int]
    voicing: float  #: amplitude, against a vowel's
    hiss: float = 0
    hiss_hertz: float = 4000
    stop: bool = False  #: silence, then a burst


_CONSONANTS = (
    _Consonant((250, 1000, 2200), 0.4),  # m
    _Consonant((250, 1600, 2600), 0.4),  # n
    _Consonant((340, 1150, 2800), 0.55),  # l
    _Consonant((300, 680, 2200), 0.55),  # w
    _Consonant((260, 2150, 3000), 0.55),  # j
    _Consonant((320, 1500, 2600), 0, 0.16, 6000),  # s
    _Consonant((320, 1850, 2600), 0, 0.2, 3300),  # ʃ
    _Consonant((220, 900, 2150), 0.12, 0.1, 900, stop=True),  # b
    _Consonant((220, 1650, 2600), 0.12, 0.14, 3600, stop=True),  # d
    _Consonant((320, 1700, 2650), 0, 0.25, 4400, stop=True),  # t
    _Consonant((300, 1900, 2300), 0, 0.25, 2000, stop=True),  # k
)


@dataclass(frozen=True)
class Manner:
    """A way of speaking, as departures from a neutral one. A unit is about what a clear emotion does."""

    pitch: float = 0
    melody: float = 0  #: how far the pitch moves on a stressed syllable
    ending: float = 0  #: whether the phrase rises or falls
    energy: float = 0
    tempo: float = 0
    tension: float = 0  #: a pressed, bright voice against a lax, dull one
    breath: float = 0
    roughness: float = 0  #: jitter and shimmer
    tremor: float = 0
    smile: float = 0  #: spread lips, which raise the formants

    def varied(self, rng: np.random.Generator, spread: float, strength: float = 1) -> Self:
        """This manner at some strength, with a random departure in every respect."""
        values = strength * np.array(astuple(self))
        return type(self)(*rng.normal(values, spread))

    def __add__(self, other: Self) -> Self:
        return type(self)(*np.add(astuple(self), astuple(other)))


EMOTIONS = {
    "anger": Manner(pitch=0.5, melody=0.6, ending=-1, energy=1, tempo=0.5, tension=1.2, breath=-0.6, roughness=0.5),
    "disgust": Manner(pitch=-0.6, melody=0.2, ending=-0.5, tempo=-0.8, tension=0.4, roughness=1.2, smile=-1),
    "fear": Manner(pitch=1.2, melody=-0.7, ending=0.6, energy=-0.1, tempo=1, tension=-0.2, breath=0.7, tremor=1.2),
    "happiness": Manner(pitch=0.8, melody=1.2, ending=0.5, energy=0.6, tempo=0.2, tension=0.3, roughness=-0.5, smile=1),
    "sadness": Manner(pitch=-0.5, melody=-1, ending=-0.2, energy=-1, tempo=-1, tension=-1.1, breath=0.9, tremor=0.3),
}


@dataclass(frozen=True)
class Speaker:
    hertz: float  #: usual pitch
    tract: float  #: formants, against a typical man's
    habit: Manner

    @classmethod
    def random(cls, rng: np.random.Generator, high: bool) -> Self:
        hertz, tract = (200, 1.16) if high else (115, 1)
        return cls(hertz * rng.lognormal(0, 0.08), tract * rng.lognormal(0, 0.03), Manner().varied(rng, 0.25))


def speak(speaker: Speaker, manner: Manner, rng: np.random.Generator, syllables: int = 5) -> np.ndarray:
    """A phrase of nonsense syllables at 16 kHz."""
    manner += speaker.habit
    formants, voicing, hiss, hiss_hertz, stress = _articulate(manner, rng, syllables)
    formants = formants * speaker.tract * np.exp(manner.smile * np.array([0.02, 0.05, 0.03]))
    hertz = speaker.hertz * 2 ** (_intonation(manner, stress, rng) / 12)
    voicing = voicing * 10 ** (stress * (3 + manner.energy) / 20)

    def tract(frequencies: np.ndarray) -> np.ndarray:
        return _resonances(frequencies, formants, speaker.tract, np.exp(0.2 * (manner.breath - manner.tension)))

    breath = _unit_rows(tract(_BINS) * _BINS / (_BINS + 1500)) * (0.05 * np.exp(0.7 * manner.breath) * voicing)[:, None]
    friction = _unit_rows(1 / (1 + ((_BINS / hiss_hertz[:, None] - 1) / 0.25) ** 2)) * hiss[:, None]

    harmonics = hertz[:, None] * np.arange(1, 5500 // hertz.min() + 1)
    slope = 1 - 0.3 * np.clip(manner.tension, -2.5, 2)  # 1 is the usual 6 dB an octave, lips included
    amplitudes = tract(harmonics) * harmonics**-slope * np.clip((5500 - harmonics) / 800, 0, 1)
    voice = _voiced(hertz, _unit_rows(amplitudes) * voicing[:, None], np.exp(0.7 * manner.roughness), rng)
    return 0.035 * 10 ** (4 * manner.energy / 20) * (voice + _noise(np.hypot(breath, friction), rng))


def _articulate(manner: Manner, rng: np.random.Generator, syllables: int) -> tuple[np.ndarray, ...]:
    """Frame by frame: three formants, the amplitudes of voice and hiss, the hiss's frequency, and stress."""
    pace = np.exp(-0.16 * manner.tempo)
    stressed = {rng.integers(2), syllables - 1 - rng.integers(2)}
    clarity = np.clip(0.85 + 0.1 * manner.energy, 0.5, 1.05)
    pause = (0.05, *_NEUTRAL_VOWEL, 0, 0, 4000, 0)
    segments = [pause]
    for syllable in range(syllables):
        consonant = _CONSONANTS[rng.integers(len(_CONSONANTS))]
        vowel = _NEUTRAL_VOWEL + clarity * (_VOWELS[rng.integers(len(_VOWELS))] - _NEUTRAL_VOWEL)
        place, accent = consonant.hiss_hertz, float(syllable in stressed)
        if consonant.stop:
            segments.append((0.04 * pace, *consonant.formants, consonant.voicing, 0, place, 0))
        seconds = 0.02 if consonant.stop else 0.06 * pace
        segments.append((seconds, *consonant.formants, consonant.voicing, consonant.hiss, place, 0))
        seconds = (0.1 + 0.05 * accent + 0.05 * (syllable == syllables - 1)) * pace * rng.lognormal(0, 0.1)
        segments.append((seconds, *vowel, 1, 0, place, accent))
    table = np.array([*segments, pause])
    frames = np.repeat(table[:, 1:], np.ceil(table[:, 0] * _FRAME_RATE).astype(int), axis=0)
    tracks = [_smooth(track, width) for track, width in zip(frames.T, (11, 13, 13, 7, 3, 3, 35), strict=True)]
    return np.column_stack(tracks[:3]), *tracks[3:]


def _intonation(manner: Manner, stress: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Semitones above the speaker's usual pitch, frame by frame."""
    position = np.linspace(0, 1, len(stress))
    seconds = np.arange(len(stress)) / _FRAME_RATE
    accents = 3.2 * np.exp(0.6 * manner.melody) * (stress - stress.mean())
    phrase = 2 * (0.5 - position) + (3 * manner.ending - 1) * position**3
    tremor = 0.2 * np.exp(manner.tremor) * np.sin(2 * np.pi * (rng.uniform(6, 8) * seconds + rng.random()))
    drift = 1.2 * _smooth(rng.standard_normal(len(stress)), 25)
    return np.clip(3.5 * manner.pitch + accents + phrase + tremor + drift, -10, 15)


def _resonances(frequencies: np.ndarray, formants: np.ndarray, tract: float, damping: float) -> np.ndarray:
    """The gain of a cascade of resonators: three that move, and those above them. Frames × frequencies."""
    squares = np.square(frequencies, dtype=np.float32)
    centres = [*formants.T[:, :, None], 3500 * tract, 4500 * tract, 5600 * tract]
    loss = np.ones((len(formants), 1), np.float32)
    for centre, bandwidth in zip(centres, (80, 100, 150, 250, 350, 900), strict=True):
        inverse = np.asarray(centre**-2.0, np.float32)
        loss = loss * ((1 - squares * inverse) ** 2 + squares * inverse**2 * np.float32(bandwidth * damping) ** 2)
    return loss**-0.5


def _voiced(hertz: np.ndarray, amplitudes: np.ndarray, roughness: float, rng: np.random.Generator) -> np.ndarray:
    """Harmonics of a pitch track, with `amplitudes` (frames × harmonics) whose squares sum to the power."""
    frames, count = amplitudes.shape
    position = np.arange(frames * _HOP) / _HOP

    def between_frames(track: np.ndarray) -> np.ndarray:
        return np.interp(position, np.arange(frames), track)

    jitter, shimmer = rng.lognormal(0, [[0.008 * roughness], [0.05 * roughness]], (2, frames))
    cycles = np.cumsum(between_frames(hertz * jitter)) / SAMPLE_RATE
    phase = (2 * np.pi * (cycles % 1)).astype(np.float32).reshape(frames, _HOP, 1)
    order = np.arange(1, count + 1, dtype=np.float32)
    waves = np.sin(phase * order - 0.03 * order**2)  # the lag spreads each pulse out, as a vocal tract does
    ends = waves @ np.stack([amplitudes, np.roll(amplitudes, -1, axis=0)], axis=2, dtype=np.float32)
    fade = np.arange(_HOP) / _HOP
    return np.sqrt(2) * (ends[..., 0] * (1 - fade) + ends[..., 1] * fade).ravel() * between_frames(shimmer)


def _noise(amplitudes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise whose spectrum follows `amplitudes` (frames × bins), whose squares sum to the power."""
    spectra = amplitudes * np.exp(2j * np.pi * rng.random(amplitudes.shape, np.float32))
    grains = np.fft.irfft(spectra) * np.sin(np.pi * (np.arange(2 * _HOP) + 0.5) / (2 * _HOP)) * np.sqrt(2) * _HOP
    return (grains[:, _HOP:] + np.roll(grains[:, :_HOP], -1, axis=0)).ravel()


def _unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def _smooth(track: np.ndarray, width: int) -> np.ndarray:
    window = np.hanning(width + 2)[1:-1]
    return np.convolve(np.pad(track, width // 2, mode="edge"), window / window.sum(), mode="valid")
