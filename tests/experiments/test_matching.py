"""Matching two corpora's columns, and finding the clips that both have."""

from dataclasses import replace

import numpy as np
import pytest

from awtsl_core.errors import InputError
from awtsl_core.experiments.task import make_task


def counts(corpus, seed, features, most):
    values = np.random.default_rng(seed).integers(most, size=(len(corpus), features)).astype(np.float32)
    return replace(corpus, values=values, columns=corpus.columns[:features])


@pytest.mark.parametrize(("features", "most"), [(1, 500), (4, 5), (4, 14), (16, 2)])
def test_coarse_features_that_agree_by_chance_are_not_the_same_audio(make_corpus, features, most):
    source, target = (counts(make_corpus(name, clips=600), seed, features, most) for seed, name in enumerate("ab"))
    assert {*map(bytes, source.values)} & {*map(bytes, target.values)}
    task = make_task([source], target)
    assert (len(task.target), task.skipped) == (600, ())
    with pytest.raises(InputError, match="the same clips"):
        make_task([source], replace(source, name="copy").take(np.arange(600)[::-1]))


def test_many_whole_numbers_that_agree_are_the_same_audio(make_corpus):
    source, target = (counts(make_corpus(name, clips=600), seed, 24, 5) for seed, name in enumerate("ab"))
    target.values[:7] = source.values[:7]
    assert len(make_task([source], target).skipped) == 7


def test_columns_with_no_name_in_common_are_refused(make_corpus):
    source, target = (
        replace(make_corpus(name), columns=tuple(f"{name}_{n}" for n in range(24))) for name in ("wav2vec", "hubert")
    )
    with pytest.raises(InputError, match=r"wav2vec_0.*hubert_0.*no column name in common"):
        make_task([source], target)
    with pytest.raises(InputError, match="no column name in common"):
        make_task([source, target], replace(make_corpus("bare"), columns=()))


def test_matching_by_position_is_said(make_corpus):
    named = make_corpus("named")
    turned = replace(named, name="turned", values=named.values[:, ::-1], columns=named.columns[::-1])
    task = make_task([turned, named], replace(make_corpus("bare"), columns=()))
    np.testing.assert_array_equal(task.source.values[:60], named.values)
    assert "bare have no names, so they are matched by position" in task.notes[0]
    assert make_task([named], make_corpus("other")).notes == ()
