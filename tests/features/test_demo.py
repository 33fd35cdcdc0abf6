import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from awtsl_core.audio import read_audio
from awtsl_core.corpora import demo
from awtsl_core.corpora.demo import DEMO_NAMES, demo_folder
from awtsl_core.corpora.voices import EMOTIONS, Manner, Speaker, speak
from awtsl_core.corpora.voices_channels import add_noise, band_pass
from awtsl_core.errors import InputError
from awtsl_core.features import get_extractor
from awtsl_core.features.extraction import extract


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(demo, "SPEAKERS", 2)
    monkeypatch.setattr(demo, "TAKES", 1)


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_shift_costs_accuracy_even_with_z_scores_by_speaker():
    corpora = []
    for name in DEMO_NAMES[:2]:
        paths = sorted(demo_folder(name).rglob("*.wav"))
        extracted = extract(paths, "is10")
        assert not extracted.failures and len(np.unique(extracted.values, axis=0)) == 180
        speakers, labels = np.array([path.parts[-3:-1] for path in paths]).T
        values = np.vstack([scale(extracted.values[speakers == one].astype(float)) for one in np.unique(speakers)])
        corpora.append((values, labels, speakers))
    (Xs, ys, _), (Xt, yt, speakers) = corpora
    across = SVC(kernel="linear").fit(Xs, ys).score(Xt, yt)
    within = cross_val_score(SVC(kernel="linear"), Xt, yt, groups=speakers, cv=LeaveOneGroupOut()).mean()
    assert 0.5 < across < 0.8
    assert within > across + 0.1


@pytest.mark.parametrize("name", DEMO_NAMES)
def test_a_corpus_is_the_same_wherever_it_is_made(small, name, tmp_path, monkeypatch):
    first = files(demo_folder(name))
    assert set(first) == {f"{name[5:]}{n}/{emotion}/1.wav" for n in (1, 2) for emotion in EMOTIONS}
    assert all(0.01 < np.abs(read_audio(demo_folder(name) / file)).max() < 0.99 for file in first)
    monkeypatch.setenv("AWTSL_HOME", str(tmp_path))
    assert files(demo_folder(name)) == first


def test_a_corpus_is_made_once_even_if_asked_for_at_once_and_again_for_a_new_version(small, monkeypatch):
    made, voice = [], demo.demo_voice
    monkeypatch.setattr(demo, "demo_voice", lambda *clip: made.append(clip) or voice(*clip))
    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(lambda name: len(files(demo_folder(name))), ["demo-room"] * 3)) == {10}
    assert len(made) == 10
    monkeypatch.setattr(demo, "VERSION", demo.VERSION + 1)
    demo_folder("demo-room")
    assert len(made) == 20


def test_a_full_disk_leaves_no_half_made_corpus(small, monkeypatch):
    write = Path.write_bytes

    def write_until_full(path, data):
        if path.parent.name == "sadness":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", write_until_full)
        with pytest.raises(InputError, match="No space left"):
            demo_folder("demo-studio")
    assert len(files(demo_folder("demo-studio"))) == 10


@pytest.mark.parametrize(
    ("cue", "feature", "sign"),
    [
        ("pitch", "F0semitoneFrom27.5Hz_sma3nz_percentile50.0", 1),
        ("melody", "F0semitoneFrom27.5Hz_sma3nz_pctlrange0-2", 1),
        ("energy", "equivalentSoundLevel_dBp", 1),
        ("tempo", "loudnessPeaksPerSec", 1),
        ("tension", "alphaRatioV_sma3nz_amean", 1),
        ("roughness", "HNRdBACF_sma3nz_amean", -1),
    ],
)
def test_each_cue_moves_the_measure_that_a_phonetician_would_take(cue, feature, sign):
    egemaps = get_extractor("egemaps")
    egemaps.load()
    low, high = (
        egemaps(speak(Speaker(150, 1, Manner()), Manner(**{cue: amount}), np.random.default_rng(0)))
        for amount in (-1.5, 1.5)
    )
    assert sign * (high - low)[egemaps.columns.index(feature)] > 0


def test_the_channels_do_what_they_say(vowel):
    rng = np.random.default_rng(0)
    assert 20 * np.log10(vowel().std() / (add_noise(vowel(), 12, rng) - vowel()).std()) == pytest.approx(12)
    tones = np.sin(2 * np.pi * np.outer([100, 1000, 5000], np.arange(16_000) / 16_000))
    assert [band_pass(tone).std() / tone.std() for tone in tones] == pytest.approx([0, 1, 0], abs=0.03)
