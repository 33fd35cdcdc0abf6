"""The library and users' own code, beside their peers: `python -m benchmarks.library`. `hf:` needs its extra."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

import numpy as np
import skada
from sklearn.preprocessing import Normalizer as UnitRows
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from awtsl_core import TCA, CrossCorpusClassifier, load_dataset, run
from awtsl_core.audio import read_audio
from awtsl_core.runtime.workspace import workspace
from benchmarks.browser import ROOT
from benchmarks.timing import Race, corpus, print_races, seconds

MODEL = "facebook/wav2vec2-base-960h"


def estimator_races(source: str, target: str) -> Iterator[Race]:
    """TCA and a linear SVM, from raw features to labels."""
    one, other = (load_dataset(corpus(name)) for name in (source, target))
    Xs, ys, Xt = one.values, np.unique(one.labels, return_inverse=True)[1], other.values
    X, y = np.vstack([Xs, Xt]), np.append(ys, np.full(len(Xt), -1))
    steps = skada.PerDomain(StandardScaler()), UnitRows(), skada.TransferComponentAnalysisAdapter("linear", 100)
    pipeline, domain = skada.make_da_pipeline(*steps, SVC(kernel="linear")), np.where(y < 0, -2, 1)
    peer = seconds(lambda: pipeline.fit(X, y, sample_domain=domain).predict(Xt, sample_domain=domain[len(Xs) :]))
    ways = {
        "`CrossCorpusClassifier`": lambda: CrossCorpusClassifier(TCA(), normalize="corpus").fit(Xs, ys, Xt).predict(Xt),
        "`run` on arrays": lambda: run((Xs, ys), Xt, method="tca", normalize="corpus"),
    }
    for name, work in ways.items():
        yield f"{name}, {len(X):,} clips", seconds(work, 3, workspace.cache.clear), "skada's pipeline", peer, "2×"


def own_method_race() -> Race:
    def command(method: str) -> float:
        words = [sys.executable, "-m", "awtsl_core", "run", corpus("ravdess"), corpus("emodb"), "--method", method]
        return seconds(lambda: subprocess.run(words, cwd=ROOT, check=True, capture_output=True))

    own = command("examples/subspace_alignment.py:SubspaceAlignment")
    return "`awtsl run` with the example method", own, "`--method pca`", command("pca"), ""


def encoder_race(clips: int = 100) -> Race:
    import torch
    from transformers import AutoFeatureExtractor, AutoModel

    paths = load_dataset(corpus("emodb")).paths[:clips]

    def plain() -> None:
        model, prepare = AutoModel.from_pretrained(MODEL), AutoFeatureExtractor.from_pretrained(MODEL)
        with torch.inference_mode():
            for path in paths:
                model(**prepare(read_audio(path), sampling_rate=16_000, return_tensors="pt"), output_hidden_states=True)

    peer = seconds(plain, 1)
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, AWTSL_HOME=folder):
        (copies := Path(folder, "clips")).mkdir()
        for path in paths:
            shutil.copy(path, copies)
        ours = seconds(lambda: load_dataset(copies, f"hf:{MODEL}"), 1)
    return f"`hf:` wav2vec2, layers 3 to 6, {clips} clips", ours, "a loop over the model", peer, "2×"


def main() -> None:
    races = [*estimator_races("emodb", "emovo"), *estimator_races("ravdess", "nemo"), own_method_race()]
    print_races("The library", [*races, *([encoder_race()] if find_spec("transformers") else [])])


if __name__ == "__main__":
    main()
