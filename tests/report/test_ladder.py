import re
from dataclasses import replace

import numpy as np
import pytest

from awtsl_core import run
from awtsl_core.api.functions import compare
from awtsl_core.experiments.registry import method_class
from awtsl_core.lessons import LESSONS
from awtsl_core.methods import METHOD_NAMES
from awtsl_core.report.ladder import verdict
from pages.widgets.common import jargon

NAMES = ["Chance", "Source only", "Normalised", "AWTSL", "Trained in the target"]


def test_every_form_of_a_result_has_the_same_rungs(corpora, tables, awtsl):
    report = run(*tables[:2])
    assert list(report.scores_table().index) == NAMES
    for text in (str(report), report._repr_html_(), repr(compare(tables[:2], ["awtsl"], workers=1))):
        assert re.search(".*".join(NAMES), text, re.DOTALL)
    answer = awtsl("run", *tables[:2])
    alone = awtsl("run", *tables[:2], "--method", "none", "--normalize", "source")
    assert (answer["chance"], answer["source_only"]["confusion"]) == (0.2, alone["confusion"])


def test_source_only_learns_nothing_from_the_target(corpora, result_of):
    whole, part = (result_of(target=corpora["b"].take(rows)) for rows in (slice(None), slice(0, 60, 7)))
    assert part.source_only_predicted.tolist() == whole.source_only_predicted[::7].tolist()


@pytest.mark.parametrize(
    ("fixed", "expected"), [(0, "no change"), (1, "gain of 1.7, within"), (99, "beyond the noise")]
)
def test_the_sentence_says_whether_the_gain_is_within_the_noise(fixed, expected, make_corpus, result_of):
    result = result_of(target=make_corpus("b", speakers=12, noise=4))
    predicted, truth = result.unadapted_predicted.copy(), result.task.target.labels
    wrong = np.flatnonzero(predicted != truth)[:fixed]
    predicted[wrong] = truth[wrong]
    assert expected in verdict(replace(result, predicted=predicted))
    worse = np.roll(truth, 1).astype(str)
    assert re.search("a loss of .*, beyond the noise", verdict(replace(result, predicted=worse)))


def test_every_slider_has_a_plain_name_and_every_link_a_lesson():
    labels = [
        jargon.slider_label(name, one) for name in METHOD_NAMES for one in method_class(name).parameters().values()
    ]
    assert all(one.label for name in METHOD_NAMES for one in method_class(name).parameters().values())
    linked = {*re.findall(r"lesson=(\w+)", " ".join(labels)), *jargon.METHOD_LESSONS.values()}
    assert linked | {lesson for _, lesson in jargon.RUNGS.values() if lesson} <= LESSONS.keys()
