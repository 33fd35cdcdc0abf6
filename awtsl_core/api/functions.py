"""One call for each of the commands `run`, `tune` and `compare`."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from awtsl_core.api.reports import ComparisonReport, Report, TuningReport
from awtsl_core.corpora.library import Library
from awtsl_core.dataset import Dataset
from awtsl_core.errors import InputError
from awtsl_core.experiments import running
from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.inputs import as_dataset, is_named, named_corpora
from awtsl_core.features import features_name
from awtsl_core.loading import load_dataset
from awtsl_core.runtime.jobs import Progress, no_progress
from awtsl_core.studies.comparison import DEFAULT_METHODS, Comparison, Plan, check_count
from awtsl_core.studies.grids import DEFAULT_TRIALS
from awtsl_core.studies.tuning import Tuning


def run(
    source: Any,
    target: Any = None,
    *,
    library: Library | None = None,
    progress: Progress = no_progress,
    **settings: Any,
) -> Report:
    """Train on the source, label the target, and score it if it has labels.

    Args:
        source: An `Experiment`; or a corpus as `Experiment` takes it, such as a path, a DataFrame or `(X, y)`.
        target: A corpus, unless `source` is an `Experiment`.
        library: Whose named corpora to look in; the owner's by default.
        progress: Called with the clips done and their total, while features are extracted.
        settings: `Experiment`'s other arguments, such as `method` and `params`.

    Returns:
        The result, with its tables and figures.

    Raises:
        InputError: A corpus cannot be read, or the corpora do not fit each other or the method.

    Example:
        >>> source, target = load_dataset("demo-studio"), load_dataset("demo-room")
        >>> report = run((source.values, source.labels), target.values, method=TSNMF(lam=1000))
        >>> report.predicted.shape
        (180,)
    """
    return Report.of(running.run(_experiment(source, target, settings), library=library, progress=progress))


def tune(
    source: Any,
    target: Any = None,
    *,
    sweep: Mapping[str, Sequence[object] | None] | None = None,
    trials: int = DEFAULT_TRIALS,
    select: str = "circular",
    workers: int = 0,
    scheduler: str = "",
    **settings: Any,
) -> TuningReport:
    """Search a method's weights on one pair of corpora. Finished trials are stored, so a search resumes.

    Args:
        source: As in `run`.
        target: As in `run`. It needs no labels.
        sweep: The values to try, by parameter; None for five around the default. Without it, every weight is searched.
        trials: How many settings to try when there is no `sweep`.
        select: "circular", which reads no target label, or "target-labels", which is optimistic.
        workers: How many processes to use; 0 is one a core.
        scheduler: The address of a Dask cluster to use instead.
        settings: `Experiment`'s other arguments. Its `params` are held in every trial.

    Returns:
        The trials, and the chosen one's report.

    Raises:
        InputError: As `run` does, or there is nothing to search.

    Example:
        >>> search = tune("demo-studio", "demo-room", method="tsnmf", sweep={"lambda": [1, 1e4]}, workers=1)
        >>> len(search.trials_table()), search.best.selected_by
        (3, 'circular')
    """
    experiment = _experiment(source, target, settings)
    corpora = _loaded([*experiment.source, experiment.target], experiment.data, experiment.features)
    tuning = Tuning(corpora, experiment, sweep, trials)
    tuning.check_select(select)
    tuning.run(workers=workers, scheduler=scheduler)
    return TuningReport(tuning, Report.of(tuning.result(select)))


def compare(
    corpora: Mapping[str, Any] | Sequence[Any],
    methods: Sequence[Any] = DEFAULT_METHODS,
    *,
    select: str = "defaults",
    trials: int = DEFAULT_TRIALS,
    metric: str = "uar",
    workers: int = 0,
    scheduler: str = "",
    **settings: Any,
) -> ComparisonReport:
    """Run methods on every ordered pair of some corpora. The ladder's other rungs are always included.

    Args:
        corpora: Labelled corpora as `Experiment` takes them: a list, or a dict that names them.
        methods: Names, classes or estimators, each method once.
        select: What chooses the weights: "defaults", "circular" or "target-labels".
        trials: How many settings a search tries for each method and pair.
        metric: "uar" or "accuracy".
        workers: How many processes to use; 0 is one a core.
        scheduler: The address of a Dask cluster to use instead.
        settings: `Experiment`'s `features`, `normalize`, `classifier`, `protocol`, `emotions`, `seed` or `max_clips`.

    Returns:
        The pairs × methods table. A method that fails on a pair is named under it, and stops no other.

    Raises:
        InputError: The corpora are too few or unlabelled, or no two of them fit each other.

    Example:
        >>> from sklearn.decomposition import FactorAnalysis
        >>> comparison = compare(["demo-studio", "demo-room"], ["tca", FactorAnalysis(10)], workers=1)
        >>> list(comparison.scores_table().columns)
        ['Source only', 'Normalised', 'TCA', 'FactorAnalysis', 'Trained in the target']
    """
    check_count(1 if is_named(corpora) else len(corpora))
    for name in settings.keys() - {"features", "normalize", "classifier", "protocol", "emotions", "seed", "max_clips"}:
        raise InputError(
            f"compare takes no argument '{name}'; to set a weight, pass an estimator such as AWTSL(gamma=0)."
        )
    settings["features"] = features_name(settings.get("features", Experiment.features))
    if isinstance(corpora, Mapping):
        loaded = {
            name: load_dataset(one, settings["features"]) if is_named(one) else one for name, one in corpora.items()
        }
        datasets = {str(name): as_dataset(one, str(name)) for name, one in loaded.items()}
    else:
        names, data = named_corpora(corpora, {}, [f"corpus {number + 1}" for number in range(len(corpora))])
        datasets = _loaded(names, data, settings["features"])
    chosen = [
        Experiment("source", "target", method)
        for method in (methods if isinstance(methods, list | tuple) else [methods])
    ]
    for name, times in Counter(one.method for one in chosen).items():
        if times > 1:
            raise InputError(f"{name} is given {times} times; a comparison has one column for each method.")
    held = {one.method: one.params for one in chosen if one.params}
    comparison = Comparison(
        datasets, Plan([one.method for one in chosen], select, metric, trials, setup=settings, held=held)
    )
    comparison.run(workers=workers, scheduler=scheduler)
    return ComparisonReport(comparison)


def _experiment(source: Any, target: Any, settings: dict[str, Any]) -> Experiment:
    if isinstance(source, Experiment) and target is None:
        return source.replace(**settings) if settings else source
    if target is None or isinstance(source, Experiment):
        raise InputError("Give a source and a target, or one Experiment.")
    return Experiment(source, target, **settings)


def _loaded(names: Sequence[str], data: Mapping[str, Dataset], features: str) -> dict[str, Dataset]:
    return dict(zip(names, running.load_datasets(names, data, features), strict=True))
