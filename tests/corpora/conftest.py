import io
import zipfile
from itertools import count

import numpy as np
import pytest

from awtsl_core.audio import wav_bytes
from awtsl_core.corpora.library import Library


@pytest.fixture
def library():
    return Library()


@pytest.fixture
def sound():
    """A new short WAV file's bytes on each call."""
    seeds = count()
    return lambda seconds=0.2: wav_bytes(0.1 * np.random.default_rng(next(seeds)).normal(size=int(16000 * seconds)))


@pytest.fixture
def tree(tmp_path, sound):
    """Makes a folder from names, each of which gets a sound, or from names and their contents."""

    def make(names, contents=None, root="speech"):
        for name, content in {**dict.fromkeys(names), **(contents or {})}.items():
            path = tmp_path / root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            content = sound() if content is None else content
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / root

    return make


@pytest.fixture
def zipped(sound):
    def make(members, compression=zipfile.ZIP_DEFLATED):
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w", compression) as archive:
            for name in members:
                archive.writestr(name, members[name] if isinstance(members, dict) else sound())
        return file

    return make


@pytest.fixture
def understood(library):
    """File → (label, speaker)."""
    return lambda spec: {clip.file: (clip.label, clip.speaker) for clip in library.open(spec).clips}
