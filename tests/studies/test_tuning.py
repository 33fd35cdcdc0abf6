import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict

from awtsl_core.cli import main
from awtsl_core.experiments.defaults import default_params
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.splits import make_split
from awtsl_core.experiments.task import make_task
from awtsl_core.loading import load_dataset
from awtsl_core.methods import METHOD_NAMES
from awtsl_core.report.plots.tuning import tuning_figure
from awtsl_core.report.study_commands import tune_command
from awtsl_core.studies import grids
from awtsl_core.studies.circular import _soft_recall, circular_score
from awtsl_core.studies.trials import places
from awtsl_core.studies.tuning import Tuning


def tuned(corpora, method="tsdsl", axes=None, **settings):
    tuning = Tuning(corpora, Experiment("a", "b", method, **settings), axes, trials=6)
    tuning.run(workers=1)
    return tuning


@pytest.mark.parametrize("protocol", ["whole", "holdout"])
def test_the_label_free_choice_is_the_same_whatever_the_targets_labels(corpora, protocol):
    target = corpora["b"]
    expected = tuned(corpora, protocol=protocol)
    assert len(set(expected.search.circular(expected.outcomes))) > 1
    for labels in (np.random.default_rng(0).permutation(target.labels), np.full(len(target), "", dtype=object)):
        found = tuned(corpora | {"b": replace(target, labels=labels)}, protocol=protocol)
        assert found.search.circular(found.outcomes) == expected.search.circular(expected.outcomes)
        assert list(found.result().predicted) == list(expected.result().predicted)


@pytest.mark.parametrize("features", [24, 100])
def test_the_circular_score_agrees_with_plain_ridge_regressions(make_corpus, features):
    task = make_task([make_corpus("a", features=features)], make_corpus("b", features=features))
    split, guesses = make_split(task, "source"), places(task, task.target.labels.astype(str))
    Xs, Xt, Y = (A - A.mean(axis=0) for A in (split.Xs, split.Xt, np.eye(5)[guesses]))
    ridge = Ridge(1, fit_intercept=False)
    returned = _soft_recall(ridge.fit(Xt, Y).predict(Xs), places(task, split.ys.astype(str)))
    coherent = _soft_recall(cross_val_predict(ridge, Xt, Y, cv=LeaveOneOut()), guesses)
    assert circular_score(task, "source", guesses) == pytest.approx((returned + coherent) / 2, abs=1e-4)


def test_true_labels_score_above_renamed_noisy_and_collapsed_ones(corpora):
    task = make_task([corpora["a"]], corpora["b"])
    truth = places(task, task.target.labels.astype(str))
    noisy = np.where(np.arange(len(truth)) % 3, truth, np.random.default_rng(0).permutation(truth))
    for wrong in ((truth + 1) % 5, noisy, np.minimum(truth, 2), 0 * truth):
        assert circular_score(task, "speaker", wrong) < circular_score(task, "speaker", truth)


def test_the_three_choices_are_what_they_say(corpora, result_of):
    tuning = tuned(corpora)
    records = tuning.records()
    chosen = {select: record for record in records for select in record["chosen_by"]}
    assert chosen["defaults"]["uar"] == pytest.approx(result_of(corpora["a"], corpora["b"], method="tsdsl").score.uar)
    assert chosen["circular"]["circular"] == max(record["circular"] for record in records)
    assert chosen["target-labels"]["uar"] == pytest.approx(max(record["uar"] for record in records))
    for select in ("circular", "target-labels"):
        assert tuning.result(select).selected_by == select
        assert tuning.result(select).score.uar == pytest.approx(chosen[select]["uar"])


def test_the_defaults_win_a_tie(corpora):
    tuning = tuned(corpora, "pca", {"n_components": [50, 200]})
    assert tuning.choice("circular") == tuning.choice("target-labels") == 0


def test_a_held_weight_is_in_every_trial(corpora):
    trials = tuned(corpora, params={"beta": 3}).trials
    assert {trial.experiment.params["beta"] for trial in trials} == {3}
    assert len({trial.experiment.params["gamma"] for trial in trials}) == 7


@pytest.mark.parametrize("method", [name for name in METHOD_NAMES if name != "none"])
def test_every_method_can_be_searched(corpora, method):
    tuning = Tuning(corpora, Experiment("a", "b", method), trials=4)
    assert len(tuning.trials) > 1
    if method in grids.PAPER_GRIDS:
        assert grids.checked_axes(method, grids.paper_grid(method)) == grids.paper_grid(method)
    for name, param in method_class(method).parameters().items():
        assert 1 < len(grids.axis(param, default_params(tuning.task, tuning.experiment)[name])) <= 5


@pytest.mark.parametrize(
    "axes",
    [
        {"lambda": [0.01, 10], "mu": [1, 10], "gamma": [1]},
        {"lambda": [0.01, 10]},
        {"lambda": [0.01, 10], "gamma": [0, 1]},
    ],
)
def test_a_failed_trial_stays_in_its_cell_and_every_trial_can_be_clicked(corpora, axes):
    tuning = Tuning(corpora, Experiment("a", "b", "tsc", {"max_iter": 2}), axes, trials=6)
    go.Figure(tuning_figure(tuning).to_dict())
    tuning.run(workers=1)
    failed = [record for record in tuning.records() if record["error"]]
    assert 0 < len(failed) < len(tuning.trials) - 1
    assert all("every code" in record["error"] and not record["chosen_by"] for record in failed)
    drawn = [trace for trace in go.Figure(tuning_figure(tuning).to_dict()).data if trace.customdata]
    hovers = {place: text for trace in drawn for (place,), text in zip(trace.customdata, trace.hovertext, strict=True)}
    assert hovers.keys() | {0} == set(range(len(tuning.search.trials)))
    assert all("every code" in hovers[record["trial"]] for record in failed)


def test_the_command_gives_runs_answer_for_its_choice(awtsl, tables, tmp_path):
    words = [*tables[:2], "--method", "tsnmf"]
    found = awtsl(
        "tune", *words, "--grid", "paper", "--set", "n_components=8", "--workers", 1, "-o", tmp_path / "t.csv"
    )
    assert found["selected_by"] == "target-labels"  # n_components was set by hand, on a labelled target
    assert [trial["params"]["lambda"] for trial in found["trials"][1:]] == [0.001, 0.01, 0.1, 1, 10, 100, 1000]
    assert found["choices"].keys() == {"defaults", "circular", "target-labels"}
    assert found["uar"] == pytest.approx(found["choices"]["circular"]["uar"])
    again = awtsl("run", *words, *(f"--set={name}={value}" for name, value in found["params"].items()))
    assert again["predictions"] == found["predictions"]
    assert list(pd.read_csv(tmp_path / "t.csv")["uar"]) == pytest.approx([trial["uar"] for trial in found["trials"]])


@pytest.mark.parametrize("axes", [None, {"lambda": None, "kernel": None}])
def test_the_command_that_the_page_shows_runs_the_same_trials(awtsl, tables, axes):
    corpora = {path: load_dataset(path) for path in tables[:2]}
    experiment = Experiment(*corpora, "tca", {"n_components": 5}, normalize="corpus", seed=3)
    awtsl(*shlex.split(tune_command(Tuning(corpora, experiment, axes, 4)))[1:], "--workers", 1)
    assert Tuning(corpora, experiment, axes, 4).finished


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method none", "no weight left"),
        ("--sweep delta", "no parameter 'delta'"),
        ("--sweep alpha=1,big", "must be a number"),
        ("--sweep alpha=-1", "0 or more"),
        ("--sweep alpha --set alpha=1", "both set and swept"),
        ("--sweep alpha --trials 5", "leave --trials out"),
        ("--method pca --grid paper", "no grid for pca"),
        ("--trials 0", "from 1 to"),
        ("--trials 1000000000", "from 1 to"),
        ("--workers -2", "workers"),
        ("--method tsc --set lambda=10 --trials 2 --workers 1", "every code"),
    ],
)
def test_a_fault_is_one_sentence(tables, capsys, options, message):
    assert main(["tune", *tables[:2], *options.split()]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert (output.out, output.err.count("\n")) == ("", 1)


def test_an_unlabelled_target_is_tuned_but_not_by_its_labels(tables, capsys):
    pd.read_csv(tables[1]).drop(columns="label").to_csv(tables[1], index=False)
    words = ["tune", *tables[:2], "--method", "pca", "--trials", "3", "--workers", "1"]
    assert main([*words, "--select", "target-labels"]) == 2
    assert main(words) == 0
    output = capsys.readouterr()
    assert "no labels to choose by" in output.err
    assert "Label-free choice" in output.out
    assert "optimistic" not in output.out
