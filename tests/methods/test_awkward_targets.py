"""Targets as users have them: one clip, one mood, uneven emotions, unknown speakers, and what a user can tell a fit."""

import subprocess
import sys
from dataclasses import fields
from functools import cache

import numpy as np
import pytest

from awtsl_core import run
from awtsl_core.errors import InputError
from awtsl_core.experiments.registry import method_class
from awtsl_core.methods import METHOD_NAMES, NORMALIZATIONS
from awtsl_core.methods.cross_corpus import CrossCorpusClassifier
from awtsl_core.methods.doubt import unsure, worth_hearing
from awtsl_core.methods.guided import GuidedAWTSL
from awtsl_core.methods.hints import share_vector
from awtsl_core.methods.none import NoAdaptation
from awtsl_core.methods.normalization import Normalizer
from awtsl_core.methods.selftrain import SelfTraining
from awtsl_core.methods.source_model import fit_linear_model
from awtsl_core.runtime.cache import Cache

FEATURES = 60
CLASSES = np.array(["anger", "happiness", "neutral", "sadness"])
MEANS = np.random.default_rng(0).normal(size=(4, FEATURES)) * 0.4
EVEN, SKEWED = np.arange(160) % 4, np.array([2, 2, 0, 2, 2, 1, 2, 2, 3, 2] * 16)
METHODS = pytest.mark.parametrize("method", [SelfTraining, GuidedAWTSL, NoAdaptation])


def corpus(seed, codes=EVEN, speakers=8, voice=0.5, offset=0.5):
    """X, labels and speakers."""
    rng, who = np.random.default_rng(seed), np.arange(len(codes)) * speakers // len(codes)
    X = MEANS[codes] + offset * rng.normal(size=FEATURES) + voice * rng.normal(size=(speakers, FEATURES))[who]
    return X + rng.normal(size=X.shape), CLASSES[codes], who.astype(str)


def pool(*corpora):
    """X, labels, speakers and corpora. The speakers' names repeat from one corpus to the next."""
    names = np.repeat(np.arange(len(corpora)), [len(one[0]) for one in corpora]).astype(str)
    return *map(np.concatenate, zip(*corpora, strict=True)), names


@cache
def source():
    return pool(corpus(1), corpus(2))


def fitted(method, target, pooled=None, **told):
    X, labels, speakers, corpora = pooled or source()
    return CrossCorpusClassifier(method()).fit(
        X, labels, target[0], speakers=speakers, corpora=corpora, target_speakers=target[2], **told
    )


def accuracy(method, target, pooled=None, **told):
    return np.mean(fitted(method, target, pooled, **told).predict(target[0]) == target[1])


@pytest.mark.parametrize("name", METHOD_NAMES)
def test_every_method_labels_one_clip_as_the_source_alone_does(name):
    small, clip = pool(corpus(1, EVEN[:48], 4)), corpus(5, np.array([3]), 1)
    probabilities = fitted(method_class(name), clip, small).predict_proba(clip[0])
    assert probabilities == pytest.approx(fit_linear_model(*small).probabilities(clip[0]), abs=1e-4)


@pytest.mark.parametrize("kind", NORMALIZATIONS)
def test_one_clip_is_not_normalised_away(kind):
    clip = corpus(5, np.array([3]), 1)[0]
    assert np.linalg.norm(Normalizer(kind).fit(*source()[:2], clip).transform(clip)) == pytest.approx(1)


@METHODS
@pytest.mark.parametrize(("clips", "speakers"), [(5, 1), (40, 1), (40, 10), (120, 6)])
def test_one_mood_keeps_its_mood(method, clips, speakers):
    targets = [corpus(10 + code, np.full(clips, code), speakers) for code in range(4)]
    assert np.mean([accuracy(method, target) for target in targets]) > 0.9


@METHODS
def test_a_skewed_target_beats_always_saying_its_common_class(method):
    target = corpus(20, SKEWED)
    model = fitted(method, target)
    assert np.mean(model.predict(target[0]) == target[1]) > 0.85
    assert model.normalizer_.shares_["neutral"] == pytest.approx(0.7, abs=0.08)
    assert "seem uneven" in model.normalizer_.notes_[0]


@pytest.mark.parametrize("method", [SelfTraining, GuidedAWTSL])
def test_new_clips_are_labelled_with_the_fitted_ones_shares(method):
    X, labels, speakers = corpus(20, np.tile(SKEWED, 2))
    seen = np.random.default_rng(0).random(len(X)) < 0.6
    model = fitted(method, (X[seen], None, speakers[seen]))
    assert np.mean(model.predict(X[~seen], speakers[~seen]) == labels[~seen]) > 0.85


@pytest.mark.parametrize(
    "target",
    [corpus(30), corpus(31, offset=20), corpus(32, np.arange(160) // 20 % 4)],
    ids=["plain", "far away", "one mood a speaker"],
)
def test_a_large_even_target_is_left_wholly_to_the_method(target):
    normalizer = fitted(NoAdaptation, target).normalizer_
    assert (normalizer.trust_, normalizer.shares_) == (1, None)


def test_a_few_wild_features_do_not_make_a_mixture_look_like_one_mood():
    X, labels, speakers = corpus(30)
    X[:, :2] *= 1e4
    assert accuracy(SelfTraining, (X, labels, speakers)) > 0.85


def test_a_channel_that_moves_features_out_of_range_is_not_taken_for_uneven_emotions():
    split = run("demo-studio", "demo-telephone", method="none", features="egemaps").split
    assert (split.trust, split.shares) == (1, None)


@METHODS
def test_the_labels_follow_the_shares_that_are_told(method):
    target = corpus(30)
    predicted = fitted(method, target, shares={"anger": 0.55}).predict(target[0])
    assert np.mean(predicted == "anger") == pytest.approx(0.55, abs=0.1)


@METHODS
def test_known_labels_are_kept_even_against_the_evidence(method):
    target = corpus(30)
    known = np.where(np.arange(160) == 0, "sadness", "")
    model = fitted(method, target, known=known)
    assert (target[1][0], model.predict(target[0][:1])[0]) == ("anger", "sadness")
    assert model.predict_proba(target[0][:1]).tolist() == [[0, 0, 0, 1]]


def test_known_labels_correct_the_clips_that_are_not_known():
    X, labels, speakers = corpus(40, np.full(30, 2), 1)
    target = X + 0.7 * (MEANS[3] - MEANS[2]), labels, speakers  # a neutral voice that sounds sad
    assert accuracy(SelfTraining, target) < 0.2
    assert accuracy(SelfTraining, target, known=np.where(np.arange(30) < 3, labels, "")) > 0.9


def test_voices_are_found_when_the_speakers_are_not_known():
    X, labels, _ = corpus(50, np.tile(EVEN, 2), speakers=5, voice=2)
    pooled, unknown = pool(corpus(1, voice=2), corpus(2, voice=2)), np.full(len(X), "")
    found = fitted(NoAdaptation, (X, labels, unknown), pooled)
    one_voice = accuracy(NoAdaptation, (X, labels, np.full(len(X), "a")), pooled)
    assert np.mean(found.predict(X) == labels) > max(0.85, one_voice + 0.1)
    assert "voices by sound" in found.normalizer_.notes_[0]


def test_pooled_corpora_may_lack_emotions_and_speakers():
    X, labels, speakers, corpora = pool(
        corpus(1, EVEN % 2, offset=3), corpus(2, EVEN // 2 + 1, offset=3), corpus(3, EVEN // 2 + 2, offset=3)
    )
    unknown, target = np.full(len(X), ""), corpus(60)
    apart = accuracy(NoAdaptation, target, (X, labels, unknown, corpora))
    assert apart > max(0.85, accuracy(NoAdaptation, target, (X, labels, unknown, None)) + 0.05)
    assert accuracy(NoAdaptation, target, (X, labels, speakers, corpora)) > 0.85


def test_the_source_is_learnt_once_for_many_targets(monkeypatch):
    memory = Cache(1e8, 1e8)
    Normalizer(memory=memory).fit(*source()[:2], corpus(5)[0][:1])
    monkeypatch.delattr("awtsl_core.methods.normalization.fit_source_model")
    Normalizer(memory=memory).fit(*source()[:2], corpus(6)[0][:1])


def test_the_rest_of_the_shares_is_split_evenly():
    assert share_vector({"neutral": 0.7}, CLASSES) == pytest.approx([0.1, 0.1, 0.7, 0.1])
    assert share_vector({0: 0.33, 1: 0.33, 2: 0.33}, np.arange(3)) == pytest.approx([1 / 3] * 3)


@pytest.mark.parametrize("told", [{"shares": {"anger": 1}}, {"shares": {"anger": 0}}, {"known": CLASSES[EVEN]}])
@METHODS
def test_extreme_hints_give_probabilities(method, told):
    target = corpus(30)
    assert fitted(method, target, **told).predict_proba(target[0]).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"shares": {"joy": 0.5}}, "shares names 'joy'"),
        ({"shares": {"anger": 70}}, "from 0 to 1"),
        ({"shares": {"anger": float("nan")}}, "from 0 to 1"),
        ({"shares": {"anger": 0.7, "neutral": 0.7}}, "sum to 1.4"),
        ({"shares": dict.fromkeys(CLASSES, 0.1)}, "sum to 0.4"),
        ({"shares": [0.25] * 4}, "must map"),
        ({"known": ["anger"]}, "each of the 160"),
        ({"known": ["joy"] * 160}, "known names 'joy'"),
    ],
)
def test_hints_that_do_not_fit_are_refused(told, message):
    with pytest.raises(InputError, match=message):
        fitted(SelfTraining, corpus(30), **told)


def test_the_linear_model_is_plain_arrays_and_not_overconfident():
    model = fit_linear_model(*source())
    assert all(getattr(model, field.name).dtype.kind in "fU" for field in fields(model))
    X, labels, _ = map(np.concatenate, zip(*(corpus(seed, EVEN[:16], 2) for seed in range(70, 100)), strict=True))
    probabilities = model.probabilities(X)
    right = np.mean(model.classes[probabilities.argmax(axis=1)] == labels)
    assert right > 0.8
    assert 0.5 < probabilities.max(axis=1).mean() < right + 0.05
    with pytest.raises(InputError, match="60 features"):
        model.probabilities(X[:, 1:])


@pytest.mark.parametrize("clips", [1, 6])
def test_a_tiny_corpus_of_one_emotion_does_the_linear_model_no_harm(clips):
    own, (X, labels, _) = corpus(7, np.full(clips, 3), 1, offset=3), corpus(8)
    before, after = fit_linear_model(*source()), fit_linear_model(*pool(corpus(1), corpus(2), own))
    right = [np.mean(CLASSES[model.probabilities(X).argmax(axis=1)] == labels) for model in (before, after)]
    assert right[1] > right[0] - 0.04
    assert after.probabilities(own[0])[:, 3].mean() >= before.probabilities(own[0])[:, 3].mean() - 0.02


def test_a_saved_model_needs_neither_scipy_nor_scikit_learn():
    code = "import sys, awtsl_core.methods.linear_model, awtsl_core.methods.doubt; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"scipy", "sklearn"} & set(modules)


def test_a_clip_is_unsure_when_no_class_is_likely_or_two_nearly_tie():
    probabilities = np.array([[0.7, 0.2, 0.1], [0.45, 0.3, 0.25], [0.52, 0.48, 0]])
    assert unsure(probabilities).tolist() == [False, True, True]


def test_the_closest_calls_are_heard_first_and_known_clips_never():
    probabilities = np.array([[0.9, 0.1], [0.45, 0.55], [0.5, 0.5], [0.2, 0.8]])
    assert worth_hearing(probabilities, np.array([False, False, True, False])).tolist() == [1, 3, 0]
    assert not len(worth_hearing(probabilities, np.ones(4, bool)))


def test_typical_clips_are_heard_too_when_one_class_prevails():
    first = np.linspace(0.5, 1, 100)
    order = worth_hearing(np.column_stack([first, 1 - first]))
    assert sorted(order) == list(range(100))
    assert {0, 1, 2, 3, 4} < set(order[:10])
    assert order[:10].max() > 50
