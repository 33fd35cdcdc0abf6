"""The values that an experiment leaves to the defaults."""

from awtsl_core.evaluation.experiment import Experiment
from awtsl_core.evaluation.splits import make_split
from awtsl_core.evaluation.task import Task
from awtsl_core.memo import Memo
from awtsl_core.methods import method_class
from awtsl_core.methods.params import Value

_defaults: Memo[dict[str, Value]] = Memo(256)


def pin(task: Task, experiment: Experiment) -> Experiment:
    """The same experiment with nothing left to a default."""
    return experiment.restate(params=default_params(task, experiment) | dict(experiment.params), emotions=task.classes)


def default_params(task: Task, experiment: Experiment) -> dict[str, Value]:
    """Every parameter's default on this task. One that follows the data may follow the experiment's dimension too."""
    kind = method_class(experiment.method)
    fixed = {name: param.default for name, param in kind.parameters().items() if param.default is not None}
    if len(fixed) == len(kind.parameters()):
        return fixed
    size = {name: experiment.params.get(name, value) for name, value in fixed.items() if name == "n_components"}
    setting = experiment.normalize, experiment.protocol, experiment.seed

    def resolve() -> dict[str, Value]:
        split = make_split(task, *setting)
        return kind.from_params(size, experiment.seed).resolve_params(split.Xs, split.ys, split.Xt) | fixed

    return dict(_defaults.get((task.fingerprint, kind.name, setting, *size.values()), resolve))
