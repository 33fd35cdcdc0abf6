from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from awtsl_core.experiments.task import Task
from awtsl_core.studies import statistics


def scorer(corpus, metric="uar"):
    return statistics.Scorer(Task(corpus, corpus, tuple(sorted(set(corpus.labels) - {""}))), metric)


def test_scores_weigh_classes_or_clips_and_pass_over_unlabelled_ones(make_corpus):
    corpus = replace(make_corpus("a", clips=5), labels=np.array(["x", "x", "x", "y", ""], dtype=object))
    assert scorer(corpus)(np.zeros(5)) == pytest.approx(0.5)
    assert scorer(corpus, "accuracy")(np.zeros(5)) == pytest.approx(0.75)


def test_with_equal_speakers_the_test_and_interval_are_the_textbook_ones(make_corpus):
    rng = np.random.default_rng(0)
    gain = (rng.random((8, 20)) < rng.random((8, 1))) - (rng.random((8, 20)) < 0.3).astype(float)
    scorers, by_speaker = [scorer(make_corpus("a", clips=160, speakers=8))], gain.mean(axis=1)
    exact = stats.permutation_test([by_speaker], np.mean, permutation_type="samples")
    assert statistics.paired_p(scorers, [gain.ravel()]) == pytest.approx(exact.pvalue)
    found = statistics.mean(scorers, [gain.ravel()])
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(by_speaker, 0).confidence_interval())


def test_one_speakers_gain_is_no_finding_however_many_clips_and_pairs_repeat_it(make_corpus):
    one, gain = scorer(make_corpus("a", clips=600, speakers=6)), np.repeat([1.0, 0, 0, 0, 0, 0], 100)
    assert statistics.paired_p([one] * 5, [gain] * 5) == 1
    assert statistics.mean([one] * 5, [gain] * 5).low < 0
    assert statistics.mean([one] * 5, [gain] * 5).high == pytest.approx(statistics.mean([one], [gain]).high)


def test_speakers_of_different_corpora_are_different_people(make_corpus):
    scorers = [scorer(make_corpus(name, speakers=4)) for name in "ab"]
    assert statistics.paired_p(scorers, [np.ones(60)] * 2) == 2 / 2**8


def test_with_unknown_speakers_it_is_the_sign_test_on_clips(make_corpus):
    corpus = replace(make_corpus("a", clips=100), speakers=np.full(100, "", dtype=object))
    p = statistics.paired_p([scorer(corpus, "accuracy")], [np.repeat([1.0, -1, 0], [30, 18, 52])])
    assert p == pytest.approx(stats.binomtest(30, 48).pvalue, abs=0.005)


def test_false_alarms_and_coverage_hold_when_speakers_differ(make_corpus):
    rng, scorers = np.random.default_rng(0), [scorer(make_corpus(name, clips=120, speakers=6)) for name in "ab"]
    alarms = misses = 0
    for _ in range(300):
        rates = [rng.uniform(0.1, 0.9, (6, 1)) for _ in scorers]
        gains = [((rng.random((6, 20)) < p) - (rng.random((6, 20)) < 1 - p) * 1.0).ravel() for p in rates]
        estimate = statistics.mean(scorers, gains)
        alarms += statistics.paired_p(scorers, gains) < 0.05
        misses += not estimate.low <= 0 <= estimate.high
    assert 0.01 < alarms / 300 < 0.08
    assert 0.01 < misses / 300 < 0.08


def test_holm():
    assert statistics.holm({"a": 0.04, "b": 0.01, "c": 0.03, "d": 0.9}) == pytest.approx(
        {"b": 0.04, "c": 0.09, "a": 0.09, "d": 0.9}
    )
    assert statistics.holm({}) == {}
