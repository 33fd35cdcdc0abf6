import numpy as np
import pytest
import soundfile


@pytest.fixture(scope="session")
def vowel():
    """Makes a vowel with a gliding pitch. It is the same sound at any sample rate, since nothing lies above 4 kHz."""

    def make(rate=16_000, seconds=0.6, hertz=140):
        time = np.arange(round(rate * seconds)) / rate
        phase = 2 * np.pi * hertz * (time + 0.02 * np.sin(5 * time))
        wave = sum(np.sin(k * phase) / k for k in range(1, int(3500 // hertz)))
        return np.rint(8000 * wave * np.sin(np.pi * time / seconds)) / 32768

    return make


@pytest.fixture
def save(tmp_path):
    def write(name, signal, rate=16_000, **options):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            soundfile.write(file, signal, rate, **{"format": path.suffix[1:], **options})
        return path

    return write
