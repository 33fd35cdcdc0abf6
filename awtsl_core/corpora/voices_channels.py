"""What lies between a mouth and a file: background noise, a telephone line, a room."""

from collections.abc import Callable

import numpy as np

from awtsl_core.audio import SAMPLE_RATE


def add_noise(signal: np.ndarray, snr: float, rng: np.random.Generator) -> np.ndarray:
    """With pink noise `snr` decibels below the signal."""
    noise = _filter(rng.standard_normal(len(signal)), lambda hertz: (hertz + 100) ** -0.5)
    return signal + noise * (signal.std() / noise.std() * 10 ** (-snr / 20))


def band_pass(signal: np.ndarray, low: float = 300, high: float = 3400) -> np.ndarray:
    """Only the band between two frequencies; by default, a telephone's."""
    return _filter(signal, lambda hertz: ((1 + (low / (hertz + 1)) ** 8) * (1 + (hertz / high) ** 24)) ** -0.5)


def studio(signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A good microphone in a quiet booth."""
    return signal + rng.normal(0, 1e-4, len(signal))


def telephone(signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A call from a noisy place: a narrow band, a gain control that evens out loudness, and 8-bit μ-law coding."""
    line = band_pass(add_noise(signal, rng.uniform(14, 26), rng))
    line *= (0.06 / line.std()) ** 0.6
    coded = np.rint(127 * np.sign(line) * np.log1p(255 * np.minimum(np.abs(line), 1)) / np.log(256)) / 127
    return band_pass(np.sign(coded) * (256 ** np.abs(coded) - 1) / 255, low=0)


def room(signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A distant microphone in a bare room: echoes that take about half a second to fall by 60 dB, and a fan."""
    seconds = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    response = rng.standard_normal(len(seconds)) * 1000 ** (-seconds / rng.uniform(0.35, 0.6)) * (seconds > 0.004)
    response *= rng.uniform(0.5, 0.9) / np.linalg.norm(response)
    response[0] = 1
    size = _fft_size(len(signal) + len(response))
    echoed = np.fft.irfft(np.fft.rfft(signal, size) * np.fft.rfft(response, size))[: len(signal) + SAMPLE_RATE // 10]
    return 0.5 * rng.lognormal(0, 0.25) * add_noise(echoed, rng.uniform(18, 28), rng)


def _filter(signal: np.ndarray, gain: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    size = _fft_size(len(signal))
    return np.fft.irfft(np.fft.rfft(signal, size) * gain(np.fft.rfftfreq(size, 1 / SAMPLE_RATE)))[: len(signal)]


def _fft_size(length: int) -> int:
    """A length with small factors, and room for a filter's ringing."""
    return (length // 2048 + 2) * 2048
