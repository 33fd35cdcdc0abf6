import numpy as np
import pytest
import soundfile

from awtsl_core.corpora.demo import demo_voice

SAID = ("anger", "sadness", "happiness", "fear")


@pytest.fixture
def talk(tmp_path):
    """A recording of sixteen phrases with pauses between, and each phrase's start and end in seconds."""
    parts, spans, rng = [np.zeros(8000)], [], np.random.default_rng(0)
    for number in range(16):
        phrase = demo_voice("demo-studio", 0, SAID[number % 4], number // 4)
        start = sum(map(len, parts)) / 16000
        spans.append((start, start + len(phrase) / 16000))
        parts += [phrase, np.zeros(16000)]
    signal = np.concatenate(parts)
    soundfile.write(tmp_path / "talk.wav", signal + 1e-4 * rng.normal(size=len(signal)), 16000)
    return tmp_path / "talk.wav", spans


@pytest.fixture
def voices(tmp_path):
    """A small labelled corpus of audio, as a folder."""
    for speaker, emotion, take in np.ndindex(2, len(SAID), 2):
        file = tmp_path / "voices" / SAID[emotion] / f"{speaker}-{take}.wav"
        file.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(file, demo_voice("demo-studio", speaker + 1, SAID[emotion], take), 16000)
    return tmp_path / "voices"
