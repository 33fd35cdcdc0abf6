"""JDA and TJM against the figures published for Office+Caltech10 with SURF features."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import scipy.io

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.running import run

# In the order of `permutations`: C→A, C→W, C→D, A→C, …
DOMAINS = ["Caltech10", "amazon", "webcam", "dslr"]
JDA = [44.78, 41.69, 45.22, 39.36, 37.97, 39.49, 31.17, 32.78, 89.17, 31.52, 33.09, 89.49]
TJM = [46.76, 38.98, 44.59, 39.45, 42.03, 45.22, 30.19, 29.96, 89.17, 31.43, 32.78, 85.42]


@pytest.fixture(scope="module")
def tables(real_corpora, tmp_path_factory):
    """Each histogram divided by its sum, as the authors' code does first."""
    folder = tmp_path_factory.mktemp("surf")
    for name in DOMAINS:
        data = scipy.io.loadmat(real_corpora / "office_caltech_surf" / f"{name}_SURF_L10.mat")
        table = pd.DataFrame(data["fts"] / data["fts"].sum(axis=1, keepdims=True)).add_prefix("bin")
        table.assign(label=data["labels"].ravel()).to_parquet(folder / f"{name}.parquet")
    return [folder / f"{name}.parquet" for name in DOMAINS]


def scores(tables, method, **params):
    settings = {"method": method, "params": params, "normalize": "corpus", "classifier": "1nn"}
    return [run(Experiment(source, target, **settings)).score for source, target in permutations(tables, 2)]


def test_jda_matches_every_published_figure_to_one_sample(tables):
    for score, published in zip(scores(tables, "jda"), JDA, strict=True):
        assert abs(np.trace(score.confusion) - round(published / 100 * score.confusion.sum())) <= 1


def test_tjm_matches_the_published_mean_to_a_point(tables):
    found = np.array([100 * score.accuracy for score in scores(tables, "tjm", n_components=20)])
    assert abs(found.mean() - np.mean(TJM)) < 1
    assert np.abs(found - TJM).max() < 3
