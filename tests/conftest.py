import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from awtsl_core import features
from awtsl_core.cli import main
from awtsl_core.dataset import Dataset
from awtsl_core.experiments import registry
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.running import evaluate
from awtsl_core.experiments.task import make_task
from awtsl_core.runtime.workspace import workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test stores into an empty folder of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("AWTSL_HOME", str(folder))
    monkeypatch.setattr(workspace, "chosen_model_folder", None)
    return folder


@pytest.fixture(autouse=True)
def own_code(monkeypatch):
    """What a test registers ends with it."""
    for module in (registry, features):
        monkeypatch.setattr(module, "_own", {})
        monkeypatch.setattr(module, "_names", {})
    monkeypatch.setattr(features, "_hub_models", [])
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture(autouse=True)
def main_module(monkeypatch):
    """Streamlit's AppTest leaves its script as `__main__`, which a process spawned by a later test would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def real_corpora():
    """The folder that holds emodb, emovo, ravdess and office_caltech_surf."""
    folder = os.environ.get("AWTSL_CORPORA")
    if not folder:
        pytest.skip("AWTSL_CORPORA does not name a folder of real corpora")
    return Path(folder)


@pytest.fixture
def real_store(home, tmp_path_factory, monkeypatch):
    """One store for all tests on real speech, in all workers, so that it is extracted once."""
    base = tmp_path_factory.getbasetemp()
    monkeypatch.setenv("AWTSL_HOME", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "real-store"))


EMOTIONS = np.array(["anger", "disgust", "fear", "happiness", "sadness"])


@pytest.fixture(scope="session")
def make_corpus():
    """`make_corpus(name)`: made-up features in which emotion, speaker and corpus each move the clips."""

    def make(name, clips=60, features=24, speakers=4, labels=EMOTIONS, noise=1.0):
        rng = np.random.default_rng(list(name.encode()))
        codes, voices = np.arange(clips) % len(labels), np.arange(clips) * speakers // clips
        values = np.random.default_rng(0).normal(size=(len(labels), features))[codes] * 0.6
        values += rng.normal(size=(speakers, features))[voices] * 0.5 + rng.normal(size=features)
        values += noise * rng.normal(size=(clips, features))
        nothing = np.full(clips, "", dtype=object)
        return Dataset(
            name=name,
            values=values.astype(np.float32),
            columns=tuple(f"f{column}" for column in range(features)),
            files=np.array([f"{name}{clip}.wav" for clip in range(clips)], dtype=object),
            labels=np.array(labels, dtype=object)[codes],
            speakers=np.array([f"s{voice}" for voice in voices], dtype=object),
            paths=nothing,
        )

    return make


@pytest.fixture
def result_of(make_corpus):
    """`result_of(source, target, **settings)`, on two made-up corpora unless others are given."""

    def result(source=None, target=None, **settings):
        source, target = source or make_corpus("a"), target or make_corpus("b")
        experiment = Experiment(source.name, target.name, **settings)
        task = make_task([source], target, experiment.emotions, experiment.max_clips, experiment.seed)
        return evaluate(task, experiment)

    return result


@pytest.fixture
def corpora(make_corpus):
    return {name: make_corpus(name, noise=1.5) for name in "abc"}


@pytest.fixture
def tables(corpora, tmp_path):
    """The same corpora as files."""
    for name, corpus in corpora.items():
        table = pd.DataFrame(corpus.values, columns=corpus.columns)
        table.assign(file=corpus.files, speaker=corpus.speakers, label=corpus.labels).to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    return [str(tmp_path / f"{name}.csv") for name in corpora]


@pytest.fixture
def awtsl(capsys):
    """Runs a command that must succeed, in this process, and gives its JSON."""

    def run(*words):
        status = main([*map(str, words), "--json"])
        output = capsys.readouterr()
        assert status == 0, output.err
        return json.loads(output.out)

    return run
