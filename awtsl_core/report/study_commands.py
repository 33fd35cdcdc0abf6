"""The command that runs the same study. It shares the app's stored trials, and can take them to a cluster."""

import shlex
from collections.abc import Sequence

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.report.repeat import command, method_spec
from awtsl_core.studies.comparison import Comparison
from awtsl_core.studies.tuning import Tuning


def tune_command(tuning: Tuning) -> str:
    search = [f"--sweep={name}={','.join(map(str, values))}" for name, values in tuning.axes.items()]
    return _joined("tune", tuning.experiment, search or ["--trials", str(tuning.size)])


def compare_command(comparison: Comparison) -> str:
    plan, (*others, last) = comparison.plan, comparison.corpora
    options = ["--methods", ",".join(map(method_spec, plan.methods)), "--select", plan.select, "--metric", plan.metric]
    if plan.select != "defaults":
        options += ["--trials", str(plan.trials), "--grid", "paper" if plan.paper_grids else "around"]
    options += ["--preset", plan.paper] if plan.paper else []
    options += [f"--set={method}.{name}={value}" for method, held in plan.held.items() for name, value in held.items()]
    return _joined("compare", Experiment(others, last, **plan.setup), options)


def _joined(name: str, experiment: Experiment, options: Sequence[str]) -> str:
    """`awtsl run`'s words for the corpora and the set-up, which the other commands share."""
    words = shlex.split(command(experiment))[2:]
    if name == "compare":
        at = words.index("--method")
        del words[at : at + 2]
    return shlex.join(["awtsl", name, *words, *options])
