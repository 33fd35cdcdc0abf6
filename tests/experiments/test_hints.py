"""What `evaluate` is told of the target, and the targets that `make_task` takes."""

from dataclasses import replace

import numpy as np
import pytest

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.running import evaluate
from awtsl_core.experiments.task import make_task

PROTOCOLS = pytest.mark.parametrize("protocol", ["whole", "holdout"])


def test_one_labelled_clip_is_a_target_among_all_of_the_sources_emotions(make_corpus):
    task = make_task([make_corpus("a")], make_corpus("b").take(np.array([2])))
    result = evaluate(task, Experiment("a", "b"))
    assert result.probabilities.shape == (1, 5)
    assert any("trained on the source" in note for note in result.notes)


def test_each_pooled_clip_keeps_its_corpus_through_a_subsample(make_corpus):
    task = make_task([make_corpus("a"), make_corpus("c")], make_corpus("b"), ["anger", "fear"], max_clips=20)
    assert [file[0] for file in task.source.files] == ["ac"[number] for number in task.corpora]


@PROTOCOLS
def test_the_probabilities_agree_with_the_labels(result_of, protocol):
    result = result_of(method="selftrain", protocol=protocol)
    assert result.probabilities.sum(axis=1) == pytest.approx(1)
    assert np.array_equal(np.array(result.task.classes)[result.probabilities.argmax(axis=1)], result.predicted)
    assert np.array_equal(result.probabilities.max(axis=1), result.confidence)


@PROTOCOLS
def test_known_clips_keep_their_labels_and_are_never_scored(make_corpus, protocol):
    task, experiment = make_task([make_corpus("a")], make_corpus("b")), Experiment("a", "b", protocol=protocol)
    result = evaluate(task, experiment, known=["fear"] * 10 + [""] * 50)
    assert result.predicted[:10].tolist() == ["fear"] * 10
    assert [one.confusion.sum() for one in (result.score, result.unadapted, result.source_only)] == [50] * 3
    assert result.fingerprint != evaluate(task, experiment, known=["anger"] * 10 + [""] * 50).fingerprint


def test_shares_reach_the_fit_and_no_target_label_does(make_corpus):
    source, target, experiment = make_corpus("a"), make_corpus("b"), Experiment("a", "b", "selftrain")
    told, blind = (
        evaluate(make_task([source], one), experiment, shares={"fear": 0.6})
        for one in (target, replace(target, labels=target.labels[::-1]))
    )
    assert np.mean(told.predicted == "fear") > 0.5
    assert np.array_equal(told.probabilities, blind.probabilities)
    assert told.split.shares["fear"] == pytest.approx(0.6)
