from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from awtsl_core.errors import InputError
from awtsl_core.experiments.task import PAPERS_EMOTIONS, make_task

SEVEN = [*PAPERS_EMOTIONS, "neutral", "surprise"]


def unlabelled(corpus):
    return replace(corpus, labels=np.full(len(corpus), "", dtype=object))


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [(SEVEN, PAPERS_EMOTIONS), (["anger", "neutral", "calm"], ("anger", "neutral")), ([""], tuple(sorted(SEVEN)))],
)
def test_default_emotions(make_corpus, theirs, expected):
    task = make_task([make_corpus("a", 70, labels=SEVEN)], make_corpus("b", labels=theirs))
    assert task.classes == expected
    assert set(task.source.labels) == set(expected)
    assert set(task.target.labels) <= {*expected, ""}


def test_emotions_are_named_in_any_case_and_the_target_may_lack_one(make_corpus, result_of):
    result = result_of(
        target=make_corpus("b", labels=["anger", "disgust"]), emotions="Anger, DISGUST,fear", method="none"
    )
    assert result.task.classes == ("anger", "disgust", "fear")
    assert result.score.uar == pytest.approx(np.mean(result.score.recall[:2]))
    assert "no clip of fear" in result.notes[0]


@pytest.mark.parametrize(
    ("target", "emotions", "message"),
    [
        ({"labels": ["calm", "neutral"]}, (), "share fewer than two"),
        ({}, ("anger", "rage"), "no clip labelled 'rage'"),
        ({}, ("anger",), "at least two"),
        ({"features": 7}, (), "a has 24 features and b has 7"),
    ],
)
def test_refusals_name_the_cause(make_corpus, target, emotions, message):
    with pytest.raises(InputError, match=message):
        make_task([make_corpus("a")], make_corpus("b", **target), emotions)


def test_ratings_in_place_of_labels_are_refused(make_corpus):
    ratings = [f"{rating / 10}" for rating in range(60)]
    with pytest.raises(InputError, match="60 labels to tell apart"):
        make_task([make_corpus("a", labels=ratings)], make_corpus("b", labels=[""]))


def test_columns_are_matched_by_name(make_corpus, result_of):
    source = make_corpus("a")
    turned = replace(
        source, values=source.values[:, ::-1], columns=tuple(name.upper() for name in source.columns[::-1])
    )
    assert result_of(source=turned).predicted.tolist() == result_of(source=source).predicted.tolist()
    with pytest.raises(InputError, match="no column 'f23'"):
        result_of(source=replace(source, columns=(*source.columns[:-1], "other")))


def test_clips_on_both_sides_are_kept_out_of_the_score(make_corpus, result_of):
    source, target = make_corpus("a"), make_corpus("b")
    result = result_of(source, replace(target, values=np.concatenate([source.values[:10], target.values[10:]])))
    assert result.score.confusion.sum() == 50
    assert [one.file for one in result.task.skipped] == target.files[:10].tolist()
    with pytest.raises(InputError, match="same clips"):
        result_of(source, replace(source, name="copy"))


def test_clips_on_both_sides_are_still_labelled_when_nothing_is_scored(make_corpus, result_of):
    result = result_of(make_corpus("a"), unlabelled(make_corpus("a")))
    assert len(result.predicted) == 60
    assert result.score is result.unadapted is result.within_target is None


def test_pooled_sources_keep_their_speakers_apart(make_corpus):
    task = make_task([make_corpus("a"), make_corpus("c")], make_corpus("b"))
    assert (task.source.name, len(task.source), len(set(task.source.speakers))) == ("a + c", 120, 8)


def test_a_subsample_is_stratified_without_the_targets_labels(make_corpus):
    source, target = make_corpus("a", 500), make_corpus("b", 400)
    task, blind = (make_task([source], one, max_clips=100) for one in (target, unlabelled(target)))
    assert set(Counter(task.source.labels).values()) == {20}
    assert set(Counter(task.target.speakers).values()) == {25}
    assert task.target.files.tolist() == blind.target.files.tolist()


def test_an_unlabelled_target_gets_only_the_emotions_that_most_sources_have(make_corpus):
    sources = [make_corpus("a"), make_corpus("b", labels=["anger", "boredom", "fear"])]
    target = replace(make_corpus("c"), labels=np.full(60, ""))
    assert make_task(sources, target).classes == ("anger", "fear")
