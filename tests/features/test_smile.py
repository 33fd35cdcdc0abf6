import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import opensmile
import pytest

from awtsl_core.errors import InputError
from awtsl_core.features import FEATURE_TITLES, get_extractor
from awtsl_core.features.audio import MIN_SECONDS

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
