"""Three small synthetic corpora, for a user who has none yet. They are made on first use, from fixed seeds."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np

from awtsl_core.audio import wav_bytes
from awtsl_core.corpora import voices_channels as channels
from awtsl_core.corpora.voices import EMOTIONS, Manner, Speaker, speak
from awtsl_core.errors import InputError
from awtsl_core.runtime.store import storage_error
from awtsl_core.runtime.threads import on_all_cores
from awtsl_core.runtime.workspace import workspace

#: In the folder's name. Raise it with any change to the sound, so that the corpora are made again.
VERSION = 1

SPEAKERS = 6
TAKES = 6


@dataclass(frozen=True)
class _Demo:
    seed: int
    channel: Callable[[np.ndarray, np.random.Generator], np.ndarray]
    strength: float  #: how plainly its speakers show an emotion
    custom: float  #: how far its way of showing each emotion is from the common one


_DEMOS = {
    "demo-studio": _Demo(1, channels.studio, strength=1, custom=0.2),
    "demo-telephone": _Demo(2, channels.telephone, strength=1, custom=0.4),
    "demo-room": _Demo(3, channels.room, strength=1, custom=0.4),
}

DEMO_NAMES = tuple(_DEMOS)


def demo_folder(name: str) -> Path:
    """The corpus's audio, as `<speaker>/<emotion>/<n>.wav`. The folder appears whole or not at all."""
    if name not in _DEMOS:
        raise InputError(f"There is no demo corpus '{name}'; choose from {', '.join(DEMO_NAMES)}.")
    folder = workspace.home / "demo" / f"v{VERSION}" / name
    if not folder.is_dir():
        try:
            _make(name, folder)
        except OSError as error:
            raise storage_error(folder.parent, error) from None
    return folder


def demo_voice(name: str, speaker: int, emotion: str, take: int) -> np.ndarray:
    """One clip of a demo corpus as it leaves the speaker's mouth, before the corpus's channel."""
    demo, code = _DEMOS[name], list(EMOTIONS).index(emotion)
    person = Speaker.random(_rng(demo, 0, speaker), high=speaker % 2 == 0)
    customary = EMOTIONS[emotion].varied(_rng(demo, 1, code), demo.custom)
    personal = customary + Manner().varied(_rng(demo, 2, speaker, code), 0.15)
    rng = _rng(demo, 3, speaker, code, take)
    return speak(person, personal.varied(rng, 0.25, demo.strength * rng.uniform(0.6, 1.2)), rng)


def _rng(demo: _Demo, *stream: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(demo.seed, spawn_key=stream))


def _make(name: str, folder: Path) -> None:
    from filelock import FileLock

    demo, unfinished = _DEMOS[name], folder.with_suffix(".unfinished")

    def write(clip: tuple[int, str, int]) -> None:
        speaker, emotion, take = clip
        rng = _rng(demo, 4, speaker, list(EMOTIONS).index(emotion), take)
        path = unfinished / f"{name.removeprefix('demo-')}{speaker + 1}" / emotion / f"{take + 1}.wav"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(wav_bytes(demo.channel(demo_voice(name, *clip), rng)))

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            shutil.rmtree(unfinished, ignore_errors=True)
            on_all_cores(write, product(range(SPEAKERS), EMOTIONS, range(TAKES)))
            unfinished.rename(folder)
