import pytest

from awtsl_core import Experiment
from awtsl_core.runtime.workspace import workspace
from awtsl_core.studies import trials


@pytest.mark.parametrize("protocol", ["whole", "holdout"])
def test_trials_past_a_dead_beta_are_not_fitted_and_get_their_own_fits_outcome(make_corpus, monkeypatch, protocol):
    corpora = {name: make_corpus(name) for name in "ab"}
    grid = [{"alpha": alpha, "beta": beta} for alpha in (0.01, 1) for beta in (1e-4, 1e-3, 3e-3, 1, 10, 100, 1e-5)]
    experiments = [Experiment("a", "b", params=params, protocol=protocol) for params in grid]
    planned = [trials.Trial.of(trials.task_of(corpora, one), one) for one in experiments]

    def run(trial):
        outcome = trials.run_trial(corpora, trial)
        return outcome.predicted.tolist(), outcome.circular, outcome.notes

    alone = [workspace.cache.clear() or run(trial) for trial in planned]
    workspace.cache.clear()
    fitted, evaluate = [], trials.evaluate
    monkeypatch.setattr(trials, "evaluate", lambda task, one: fitted.append(one.params["beta"]) or evaluate(task, one))
    assert [run(trial) for trial in planned] == alone
    assert max(fitted) <= 1
    assert fitted.count(1e-5) == 2
