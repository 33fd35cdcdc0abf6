import numpy as np
import pytest

from awtsl_core.errors import InputError
from awtsl_core.experiments.values import round_values
from awtsl_core.methods.classifiers import LinearSVM
from awtsl_core.methods.confidence import separation
from awtsl_core.methods.linalg import unit_rows
from awtsl_core.methods.selftrain import SelfTraining

LABELS = np.array(["anger", "fear", "happiness", "sadness"])


def shifted(seed=0, clips=320, features=120, signal=0.4):
    """Two corpora whose classes lie in partly different directions."""
    rng = np.random.default_rng(seed)
    shared, labels = rng.normal(size=(4, features)), np.arange(clips) % 4
    Xs, Xt = (
        unit_rows(
            signal * (0.6 * shared + 0.8 * rng.normal(size=shared.shape))[labels] + rng.normal(size=(clips, features))
        )
        for _ in range(2)
    )
    return Xs, LABELS[labels], Xt, LABELS[labels]


def hits(method, scores, labels):
    return np.mean(method.classes_[scores.argmax(axis=1)] == labels)


def test_it_beats_the_source_alone_on_fitted_and_on_unseen_clips():
    Xs, ys, Xt, yt = shifted(clips=480)
    speakers = np.array([f"s{clip // 4 % 5}" for clip in range(480)])
    method = SelfTraining().fit(Xs, ys, Xt[:320], target_speakers=speakers[:320])
    baseline = np.mean(LinearSVM(Xs, ys).predict(Xt).labels == yt)
    unseen = method.transform(Xt[320:], speakers[320:])
    assert hits(method, method.target_embedding_, yt[:320]) > baseline + 0.15
    assert hits(method, unseen, yt[320:]) > baseline + 0.15
    assert unseen.std() == pytest.approx(method.target_embedding_.std(), rel=0.1)
    assert method.transform(Xt[320:321], speakers[320:321]) == pytest.approx(unseen[:1], abs=1e-5)


@pytest.mark.parametrize(
    "rows",
    [lambda y: (y == "anger") | (np.arange(len(y)) < len(y) // 3), lambda y: y != "fear", lambda y: np.arange(20)],
    ids=["skewed", "an emotion missing", "twenty clips"],
)
def test_an_awkward_target_costs_nothing_against_no_adaptation(rows):
    gains = []
    for seed in range(30):
        Xs, ys, Xt, yt = shifted(seed)
        Xt, yt = Xt[rows(yt)], yt[rows(yt)]
        Xt = unit_rows(Xt - Xt.mean(axis=0))
        ours = LABELS[SelfTraining().fit(Xs, ys, Xt).target_embedding_.argmax(axis=1)]
        theirs = LinearSVM(Xs, ys).predict(Xt).labels
        gains.append(np.mean([np.mean(ours[yt == k] == k) - np.mean(theirs[yt == k] == k) for k in set(yt)]))
    assert np.mean(gains) > -0.01


@pytest.mark.parametrize("features", [4, 30])
def test_a_source_of_one_point_a_class_is_enough(features):
    rng = np.random.default_rng(0)
    points, labels = np.eye(4, features) + 0.3, np.arange(200) % 4
    Xt = unit_rows(points[labels] + 0.2 * rng.normal(size=(200, features)))
    method = SelfTraining().fit(unit_rows(points[labels]), LABELS[labels], Xt)
    assert hits(method, method.target_embedding_, LABELS[labels]) > 0.95


def test_confidence_follows_how_hard_the_target_is():
    confidence = {}
    for signal in (0.12, 0.6):
        Xs, ys, Xt, yt = shifted(signal=signal)
        method = SelfTraining().fit(Xs, ys, Xt)
        probabilities = method.probabilities(method.target_embedding_)
        assert probabilities.sum(axis=1) == pytest.approx(1)
        assert (probabilities.argmax(axis=1) == method.target_embedding_.argmax(axis=1)).all()
        confidence[signal] = probabilities.max(axis=1).mean()
    assert confidence[0.6] == pytest.approx(hits(method, method.target_embedding_, yt), abs=0.05)
    assert confidence[0.12] < 0.75 < 0.9 < confidence[0.6]


def test_the_evidence_for_confidence_is_neutral_on_noise():
    noise = np.random.default_rng(0).normal(size=(4000, 5))
    clustered = noise + 6 * np.eye(5)[np.arange(4000) % 5]
    assert separation(noise - noise.mean(axis=1, keepdims=True)) == pytest.approx(1, abs=0.03)
    assert separation(clustered - clustered.mean(axis=1, keepdims=True)) > 1.4


def test_each_rounds_embedding_is_that_of_a_fit_stopped_there():
    Xs, ys, Xt, _ = shifted()
    seen = []
    SelfTraining(max_iter=3).fit(Xs, ys, Xt, callback=lambda step: seen.append(step.embed()))
    assert len(seen) == 3
    for rounds, embedding in enumerate(seen, start=1):
        assert np.array_equal(embedding[len(Xs) :], SelfTraining(max_iter=rounds).fit(Xs, ys, Xt).target_embedding_)


@pytest.mark.parametrize("name", SelfTraining.parameters())
def test_every_slider_acts_and_leaves_nothing_behind_in_the_cache(name):
    Xs, ys, Xt, _ = shifted()

    def scores(**params):
        method = SelfTraining.from_params(params)
        return method.fit(Xs, ys, Xt, target_speakers=np.arange(len(Xt)) // 40).target_embedding_

    default, stops = scores(), round_values(SelfTraining.parameters()[name])
    assert np.abs(scores(**{name: stops[0]}) - scores(**{name: stops[-1]})).max() > 0.1
    assert np.array_equal(scores(), default)


def test_other_speakers_are_another_fit():
    Xs, ys, Xt, _ = shifted()
    known = SelfTraining().fit(Xs, ys, Xt, target_speakers=np.arange(len(Xt)) // 40).target_embedding_
    assert np.abs(known - SelfTraining().fit(Xs, ys, Xt).target_embedding_).max() > 0.1


@pytest.mark.parametrize("lam", [0.01, 100])
@pytest.mark.parametrize("mu", [0.01, 100])
@pytest.mark.parametrize("temperature", [0.03, 3])
def test_degenerate_data_give_finite_probabilities(lam, mu, temperature):
    Xs, ys, Xt, _ = shifted(clips=40)
    twins = np.arange(600) % 2
    for source, labels, target in (
        (Xs[:2], ys[:2], Xt[twins]),
        (Xs[twins], ys[twins], Xt[:2]),
        (Xs, ys, np.zeros_like(Xt)),
        (np.ones_like(Xs), ys, Xt),
        (Xs[:, :1], ys, Xt[:, :1]),
        (Xs * 1e30, ys, Xt * 1e-30),
    ):
        method = SelfTraining(lam=lam, mu=mu, temperature=temperature, max_iter=3)
        method.fit(source.astype("f"), labels, target.astype("f"), target_speakers=np.arange(len(target)) == 0)
        assert np.isfinite(method.probabilities(method.target_embedding_)).all()
    with pytest.raises(InputError, match="same features"):
        method.fit(np.ones_like(Xs), ys, np.ones_like(Xt))


def test_a_speaker_has_no_extra_say_while_their_voice_is_left_in():
    Xs, ys, Xt, _ = shifted()
    speakers = np.arange(len(Xt)) // 40
    Xt = unit_rows(Xt + 0.05 * np.random.default_rng(0).normal(size=(8, Xt.shape[1]))[speakers])
    told, untold = (SelfTraining().fit(Xs, ys, Xt, target_speakers=one) for one in (speakers, None))
    assert np.array_equal(told.target_embedding_, untold.target_embedding_)
