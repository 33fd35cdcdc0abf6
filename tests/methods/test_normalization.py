import numpy as np
import pytest

from awtsl_core.errors import InputError
from awtsl_core.methods import NORMALIZATIONS
from awtsl_core.methods.classifiers import LinearSVM
from awtsl_core.methods.linalg import unit_rows
from awtsl_core.methods.normalization import Normalizer

FEATURES = 40
EMOTIONS = np.random.default_rng(0).normal(size=(4, FEATURES)) * 0.5


def voices(seed, speakers=12, clips=24, voice=0.7, single=0):
    """X, labels and speakers. The first `single` speakers have one emotion each."""
    rng = np.random.default_rng(seed)
    who = np.repeat(np.arange(speakers), clips)
    labels = np.where(who < single, who % 4, np.arange(len(who)) % 4)
    X = EMOTIONS[labels] + voice * rng.normal(size=(speakers, FEATURES))[who] + rng.normal(size=(len(who), FEATURES))
    return (X * np.geomspace(1e-3, 1e3, FEATURES) + 5).astype(np.float32), labels.astype(str), who.astype(str)


def fitted(kind, source, target):
    return Normalizer(kind).fit(*source[:2], target[0], speakers=source[2], target_speakers=target[2])


def right(kind, source, target):
    normalizer = fitted(kind, source, target)
    return (
        LinearSVM(normalizer.transform(*source[::2], corpus="source"), source[1])
        .predict(normalizer.transform(*target[::2]))
        .labels
        == target[1]
    )


def test_the_plain_kinds_are_z_scores_with_the_population_spread():
    source, target = voices(1), voices(2, speakers=3)
    Xs, Xt = source[0].astype(float), target[0].astype(float)
    pooled = np.concatenate([Xs, Xt])
    for kind, references in {"corpus": (Xs, Xt), "pooled": (pooled, pooled), "source": (Xs, Xs)}.items():
        normalizer = fitted(kind, source, target)
        results = normalizer.transform(*source[::2], corpus="source"), normalizer.transform(*target[::2])
        for result, X, reference in zip(results, (Xs, Xt), references, strict=True):
            assert result == pytest.approx(unit_rows((X - reference.mean(0)) / reference.std(0)), abs=1e-6)


@pytest.mark.parametrize("kind", NORMALIZATIONS)
def test_rows_are_float32_of_length_one_and_a_constant_column_is_zero(kind):
    source, target = voices(1), voices(2)
    source[0][:, 3] = target[0][:, 3] = 0.1
    before = target[0].copy()
    Z = fitted(kind, source, target).transform(*target[::2])
    assert Z.dtype == np.float32
    assert np.linalg.norm(Z, axis=1) == pytest.approx(1, abs=1e-5)
    assert not Z[:, 3].any()
    assert np.array_equal(target[0], before)


@pytest.mark.parametrize("voice", [2, 5, 8])
def test_voices_are_removed_however_much_they_differ(voice):
    source, target = voices(1, voice=voice), voices(2, voice=voice)
    assert right("speaker", source, target).mean() > 0.9
    assert right("corpus", source, target).mean() < 0.8
    assert fitted("speaker", source, target).notes_ == []


@pytest.mark.parametrize(
    "shape",
    [{"single": 24}, {"clips": 3}, {"clips": 2}, {"clips": 3, "single": 24}],
    ids=["one emotion each", "three clips", "two clips", "three clips of one emotion"],
)
def test_awkward_speakers_do_no_worse_than_per_corpus(shape):
    tasks = [(voices(seed, voice=0.4), voices(seed + 50, speakers=24, voice=0.4, **shape)) for seed in range(6)]
    ours, plain = (np.mean([right(kind, *task) for task in tasks]) for kind in ("speaker", "corpus"))
    assert ours > plain - 0.02


def test_a_single_emotion_is_kept_on_either_side_and_the_user_is_told():
    mixed, single = voices(1, voice=0.4), voices(2, voice=0.4, single=12)
    assert right("speaker", single, mixed).mean() > 0.8
    assert right("speaker", mixed, single).mean() > 0.8
    assert "target's speakers have too little variety" in fitted("speaker", mixed, single).notes_[0]


@pytest.mark.parametrize(
    ("names", "note"),
    [(np.full(288, ""), "are not known"), (np.arange(288).astype(str), "one clip each"), (np.full(288, "a"), None)],
)
def test_with_no_voices_to_tell_apart_it_is_per_corpus(names, note):
    source, target = (*voices(1)[:2], names), (*voices(2)[:2], names)
    speaker, corpus = fitted("speaker", source, target), fitted("corpus", source, target)
    assert np.array_equal(
        speaker.transform(*source[::2], corpus="source"), corpus.transform(*source[::2], corpus="source")
    )
    assert np.array_equal(speaker.transform(*target[::2]), corpus.transform(*target[::2]))
    assert [note in sentence for sentence in speaker.notes_] == ([True, True] if note else [])


def test_a_held_out_clip_depends_on_no_other_and_may_be_of_a_new_speaker():
    source, (X, _, names) = voices(1), voices(2)
    normalizer = Normalizer().fit(*source[:2], X[:200], speakers=source[2], target_speakers=names[:200])
    together = normalizer.transform(X[190:], names[190:])
    assert np.array_equal(normalizer.transform(X[205:206], names[205:206]), together[15:16])
    z = (X[-1:] - X[:200].mean(0, dtype=float)) / X[:200].std(0, dtype=float)
    assert together[-1:] == pytest.approx(unit_rows(z.clip(-2, 2)), abs=1e-4)


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="choose from speaker"):
        Normalizer("voice").fit(np.eye(2), [0, 1], np.eye(2))
