"""What chose the weights: one answer everywhere, which lasts only as long as it is true."""

import shlex

import pandas as pd
import pytest

from awtsl_core import Experiment, run
from awtsl_core.experiments.task import make_task
from awtsl_core.report import repeat
from awtsl_core.report.link import from_query, to_query
from awtsl_core.studies.search import Search


@pytest.fixture
def chosen(awtsl, tables, monkeypatch):
    """A label-free choice that is not the default."""
    monkeypatch.setattr("awtsl_core.studies.search.DEFAULTS_LEAD", -1)
    found = awtsl("tune", *tables[:2], "--method", "pca", "--sweep", "n_components=3,5,10,20", "--workers", 1)
    assert found["selected_by"] == "circular" and found["experiment"]["params"]["n_components"] < 100
    return Experiment(**found["experiment"])


@pytest.mark.parametrize(("held", "expected"), [(3, {"target-labels"}), (100, {"defaults", "circular"})])
def test_every_command_gives_one_answer_for_a_weight_set_by_hand(awtsl, tables, held, expected):
    search, setting = ["--trials", 3, "--workers", 1], ["--set", f"n_components={held}"]
    tuned = awtsl("tune", *tables[:2], "--method", "tca", *setting, *search)
    answers = [awtsl("run", *tables[:2], "--method", "tca", *setting), tuned, tuned["choices"]["circular"]]
    for options in (["--workers", 1], ["--select", "circular", *search]):
        compared = awtsl("compare", *tables[:2], "--methods", "tca", *setting, *options)
        answers += [compared, *(one for one in compared["results"] if one["method"] == "tca")]
        assert ("optimistic" in " ".join(compared["notes"])) == (held == 3)
    assert {answer["selected_by"] for answer in answers} == expected


@pytest.mark.parametrize(
    "change",
    [{"normalize": "corpus"}, {"classifier": "1nn"}, {"protocol": "holdout"}, {"seed": 1}, {"max_clips": 40},
     {"emotions": ["anger", "fear"]}, {"target": 2}, {"source": 2}],
)  # fmt: skip
def test_the_claim_goes_with_any_change(chosen, tables, change):
    change = {name: tables[value] if name in ("source", "target") else value for name, value in change.items()}
    assert run(chosen).selected_by == "circular"
    assert run(chosen.replace(**change)).selected_by == "target-labels"
    edited = run(Experiment(**chosen.to_dict() | change))  # as in a link or a run file that was edited
    assert (edited.selected_by, edited.experiment.selected_by) == ("target-labels", "")


def test_the_claim_goes_when_a_corpus_changes_under_its_name(chosen, tables):
    pd.read_csv(tables[2]).to_csv(tables[1], index=False)
    assert run(chosen).selected_by == "target-labels"


def test_the_command_the_link_and_the_run_file_carry_the_claim(chosen, awtsl, tmp_path):
    words = shlex.split(repeat.command(chosen))[1:]
    assert awtsl(*words, "--save", tmp_path / "run.json")["selected_by"] == "circular"
    assert awtsl("run", tmp_path / "run.json")["selected_by"] == "circular"
    assert repeat.read_run_file(tmp_path / "run.json")[0].search_id == chosen.search_id
    assert from_query(to_query([chosen]), chosen) == [chosen]
    for again in (words, ["run", tmp_path / "run.json"]):
        assert awtsl(*again, "--normalize", "corpus")["selected_by"] == "target-labels"


@pytest.mark.parametrize(("better_by", "place"), [(0.01, 0), (0.03, 1)])
def test_the_defaults_stand_unless_a_trial_clearly_beats_them(corpora, monkeypatch, better_by, place):
    search = Search(make_task([corpora["a"]], corpora["b"]), Experiment("a", "b", "pca"), [{"n_components": 3}])
    monkeypatch.setattr(search, "circular", lambda outcomes: [0.5, 0.5 + better_by])
    assert search.choose({}, "circular") == place
