"""The lessons' speech: demo voices, heard over lines that get worse, as features. It is all made in memory."""

from itertools import product
from typing import Any

import numpy as np

from awtsl_core.audio import SAMPLE_RATE
from awtsl_core.corpora.demo import demo_voice
from awtsl_core.corpora.voices import EMOTIONS
from awtsl_core.corpora.voices_channels import add_noise, band_pass, studio
from awtsl_core.dataset import Dataset
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.running import evaluate
from awtsl_core.experiments.task import make_task
from awtsl_core.features import get_extractor
from awtsl_core.runtime.threads import on_all_cores
from awtsl_core.runtime.workspace import workspace

#: Name → whether the band is a telephone's, and the signal-to-noise ratio in dB if there is noise.
LINES: dict[str, tuple[bool, float | None]] = {
    "studio": (False, None),
    "faint noise": (False, 40),
    "telephone": (True, None),
    "noisy telephone": (True, 20),
    "loud noise": (False, 10),
}

ABOUT = "Synthetic voices, as IS09 features: 100 clips of four speakers to train on, and 100 of four others to test."

_TRAINING_SPEAKERS, _NEW_SPEAKERS, _TAKES = range(4), range(4, 8), range(5)

_Clip = tuple[int, str, int]  # speaker, emotion, take


def run_on_voices(method: str, line: str = "noisy telephone", **settings: Any) -> Result:
    """From four speakers in the studio to four others over that line. `settings` go to `Experiment`."""
    task = make_task([_corpus(_TRAINING_SPEAKERS, "studio")], _corpus(_NEW_SPEAKERS, line))
    return evaluate(task, Experiment("studio", line, method, features="is09", **settings))


def uar(result: Result) -> float:
    """In per cent."""
    assert result.score
    return 100 * result.score.uar


def example(line: str) -> np.ndarray:
    """One of the new speakers says a phrase in each emotion, over that line."""
    pause = np.zeros(SAMPLE_RATE // 4)
    return np.concatenate([part for one in EMOTIONS for part in (_heard((_NEW_SPEAKERS[0], one, 0), line), pause)])


def _heard(clip: _Clip, line: str) -> np.ndarray:
    speaker, emotion, take = clip
    telephone, snr = LINES[line]
    rng = np.random.default_rng([speaker, list(EMOTIONS).index(emotion), take])
    signal = workspace.cache.get(("lesson voice", clip), lambda: demo_voice("demo-studio", *clip))
    signal = signal if snr is None else add_noise(signal, snr, rng)
    return studio(band_pass(signal) if telephone else signal, rng)


def _corpus(speakers: range, line: str) -> Dataset:
    def make() -> Dataset:
        clips = list(product(speakers, EMOTIONS, _TAKES))
        extractor, rows = get_extractor("is09"), {}  # the quickest set, so that a slider keeps up with a lecturer
        on_all_cores(lambda clip: rows.update({clip: extractor(_heard(clip, line))}), clips)
        voices, labels, _ = np.array(clips, dtype=str).T
        files, unknown = np.array(["/".join(map(str, clip)) for clip in clips]), np.full(len(clips), "")
        values = np.array([rows[clip] for clip in clips])
        return Dataset(line, values, (), files, labels, voices, unknown, features="is09", synthetic=True)

    return workspace.cache.get(("lesson corpus", speakers, line), make)
