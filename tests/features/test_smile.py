import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import opensmile
import pytest
from opensmile.core.lib import OpenSMILE

from awtsl_core.audio import MIN_SECONDS
from awtsl_core.errors import InputError
from awtsl_core.features import FEATURE_TITLES, get_extractor
from awtsl_core.features.extraction import extract

SETS = {"is10": "IS10", "egemaps": "eGeMAPSv02", "compare": "ComParE_2016", "is09": "IS09"}


@pytest.mark.parametrize("name", SETS)
def test_features_equal_opensmiles_own_whatever_came_before(vowel, name):
    extractor, peer = get_extractor(name), opensmile.Smile(opensmile.FeatureSet[SETS[name]])
    extractor.load()
    assert list(extractor.columns) == peer.feature_names
    assert f"({len(extractor.columns):,} features)" in FEATURE_TITLES[name]
    for signal in (vowel(), vowel(seconds=MIN_SECONDS, hertz=220), vowel(hertz=90), vowel()):
        features = extractor(signal.astype(np.float32))
        assert np.isfinite(features).all()
        np.testing.assert_array_equal(features, peer(signal.astype(np.float32), 16_000).ravel())


@pytest.mark.parametrize("name", SETS)
def test_both_ends_of_a_long_clip_count(vowel, name):
    middle, one, other = vowel(seconds=11), vowel(), vowel(hertz=300)  # openSMILE's buffers start at 10 s
    extractor = get_extractor(name)
    plain = extractor(np.concatenate([one, middle, one]))
    for parts in ([other, middle, one], [one, middle, other]):
        assert np.mean(extractor(np.concatenate(parts)) != plain) > 0.3


def test_opensmile_may_be_installed_under_a_path_with_accents(tmp_path):
    packages = tmp_path / "Zoë Müller"
    shutil.copytree(Path(opensmile.__file__).parent, packages / "opensmile")
    code = (
        "import numpy, opensmile; from awtsl_core.features import get_extractor;"
        "assert 'Zo' in opensmile.__file__; print(len(get_extractor('is10')(numpy.sin(numpy.arange(8000) / 9))))"
    )
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(packages), *sys.path])}
    assert subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip() == "1582"


def test_an_unknown_feature_set_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'mfcc'.*is10, egemaps"):
        get_extractor("mfcc")


SHORT_OF_MEMORY = """
import os, resource, numpy
from awtsl_core.features import get_extractor

def size():
    return int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()

extractor, signal = get_extractor("is10"), numpy.sin(numpy.arange(16000 * 8, dtype="f4") ** 1.1 / 50) / 2
extractor.load()
for megabytes in (1000, *range(2, 44, 2)):
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_AS, (size() + megabytes * 10**6,) * 2)
        try:
            print(megabytes, extractor(signal).sum(), flush=True)
        finally:
            os._exit(0)
    os.wait()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it limits memory as Linux does")
def test_short_of_memory_a_clip_gives_all_its_features_or_none():
    exact = {"MALLOC_ARENA_MAX": "1", "MALLOC_MMAP_THRESHOLD_": "65536", "OPENBLAS_NUM_THREADS": "1"}
    environment = os.environ | exact | {"PYTHONPATH": os.pathsep.join(sys.path)}
    printed = subprocess.check_output([sys.executable, "-c", SHORT_OF_MEMORY], env=environment, text=True)
    sums = dict(line.split() for line in printed.splitlines())
    assert set(sums.values()) == {sums["1000"]}
    assert "16" in sums  # with every spectrum kept, 8 s need over 40 MB


def test_features_of_part_of_a_clip_are_an_error_and_are_not_stored(save, vowel, monkeypatch):
    path, write = save("long.wav", vowel(seconds=4)), OpenSMILE.external_audio_source_write_data
    with monkeypatch.context() as cut:
        cut.setattr(OpenSMILE, "external_audio_source_write_data", lambda api, to, data: write(api, to, data[:64000]))
        with pytest.raises(InputError, match=r"long\.wav.*stopped before the end"):
            extract([path], "is10")
    assert extract([path], "is10").values[0, -1] == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("name", SETS)
def test_a_pure_tone_is_whole_though_the_pitch_smoother_holds_frames_back(name):
    tone = np.sin(2 * np.pi * 1000 * np.arange(48000) / 16000).astype(np.float32) / 2
    assert np.isfinite(get_extractor(name)(tone)).all()
