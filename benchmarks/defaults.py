"""Choose the constants of the speaker normalisation, `selftrain` and guided AWTSL, with each corpus left out in turn.

    python -m benchmarks.defaults

For each corpus C, the constants are chosen on the twelve ordered pairs without C and scored on the eight with it, so
each pair is scored twice. The defaults are then chosen in the same way on all twenty pairs. The criterion is mean UAR.
Target labels pick a target's clips and score the answers; no normalisation or fit sees them.

A grid is a list of stages. Each stage tries every combination of its values, with the winners of earlier stages fixed.
"""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from awtsl_core.blas import one_blas_thread
from awtsl_core.loading import load_dataset
from awtsl_core.methods import guided_steps
from awtsl_core.methods.classifiers import LinearSVM
from awtsl_core.methods.confidence import separation, sharpness
from awtsl_core.methods.normalization import Normalizer
from awtsl_core.methods.selftrain import SelfTraining
from awtsl_core.runtime.workspace import workspace
from benchmarks.timing import ALL_NAMES as CORPORA
from benchmarks.timing import corpus, print_table

FIVE = ("anger", "disgust", "fear", "happiness", "sadness")
FOUR = ("anger", "happiness", "neutral", "sadness")
PAIRS = list(itertools.permutations(CORPORA, 2))

Values = dict[str, float]
Stage = Mapping[str, Sequence[float]]

#: An infinite `limit` or `spread_clips`, a `variety` of −1, and 0 elsewhere, switch that part off.
NORMALIZATION: list[Stage] = [
    {"limit": (np.inf, 3, 2), "spread_clips": (np.inf, 10), "mean_clips": (0,), "variety": (-1,)},
    {"mean_clips": (0, 3), "variety": (-1, 0.5, 0.7)},
]
SELFTRAIN: list[Stage] = [
    {"class_means": (0, 1), "speaker_weight": (0, 0.5), "temperature": (0.3, 0.5)},
    {"lam": (0.1, 0.2), "mu": (0.2, 0.4), "few_clips": (0, 200)},
]
SELFTRAIN_START: Values = {"lam": 0.2, "mu": 0.4, "few_clips": 200}
#: `few_clips` is selftrain's. α and γ are sliders, so 0 is not offered here. The ablation says what they are worth.
GUIDED: list[Stage] = [
    {"lam": (1, 2), "beta": (10, 20), "whiten": (0, 0.5)},
    {"ridge": (0.1, 0.15, 0.2), "mu": (0.3, 0.5)},
    {"n_components": (20, 50, 100)},
    {"alpha": (0.3, 1), "gamma": (0.1, 0.5)},
]
GUIDED_START: Values = {"ridge": 0.15, "mu": 0.5, "n_components": 50, "alpha": 0, "gamma": 0}


class Task(NamedTuple):
    features: str
    emotions: tuple[str, ...]
    source: str
    target: str
    cut: str = ""  #: makes the target awkward; see `_cut`


class Clips(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    speakers: np.ndarray


class Answer(NamedTuple):
    scores: np.ndarray  #: target clips × classes
    truth: np.ndarray
    separation: float = 1.0

    @property
    def uar(self) -> float:
        right = self.scores.argmax(axis=1) == self.truth
        return 100 * float(np.mean([right[self.truth == label].mean() for label in np.unique(self.truth)]))


Fit = Callable[[Task, Values], Answer]

GROUPS = {
    "IS10, the six pairs": [Task("is10", FIVE, *pair) for pair in PAIRS if set(pair) <= set(CORPORA[:3])],
    "IS10, BanglaSER or nEMO": [Task("is10", FOUR, *pair) for pair in PAIRS if set(pair) & set(CORPORA[3:])],
    "Whisper small": [Task("whisper-small", FOUR, *pair) for pair in PAIRS],
}
WHOLE = [task for tasks in GROUPS.values() for task in tasks]


def awkward(cut: str) -> list[Task]:
    """Every pair once with its target cut, on IS10 and Whisper by turns."""
    return [Task(("is10", "whisper-small")[number % 2], FOUR, *pair, cut) for number, pair in enumerate(PAIRS)]


def _cut(task: Task, clips: Clips) -> Clips:
    rng = np.random.default_rng(PAIRS.index((task.source, task.target)))
    names, speaker = np.unique(clips.speakers, return_inverse=True)
    if task.cut == "forty clips":
        rows = rng.choice(len(speaker), 40, replace=False)
    elif task.cut == "three clips a speaker":
        rows = np.concatenate([rng.permutation(np.flatnonzero(speaker == one))[:3] for one in range(len(names))])
    elif task.cut == "one emotion a speaker":
        rows = np.flatnonzero(clips.y == rng.permutation(len(names))[speaker] % len(task.emotions))
    elif task.cut == "one emotion for half the speakers":
        turn = rng.permutation(len(names))[speaker]
        rows = np.flatnonzero((turn % 2 > 0) | (clips.y == turn // 2 % len(task.emotions)))
    else:
        return clips
    return Clips(*(column[rows] for column in clips))


@cache
def _clips(name: str, features: str, emotions: tuple[str, ...]) -> Clips:
    dataset = load_dataset(corpus(name), features)
    dataset = dataset.take(np.isin(dataset.labels, emotions))
    return Clips(dataset.values, np.searchsorted(emotions, dataset.labels), dataset.speakers)


def _normalized(task: Task, values: Values) -> tuple[Clips, Clips]:
    source, target = (_clips(name, task.features, task.emotions) for name in (task.source, task.target))
    target = _cut(task, target)
    normalizer = Normalizer(memory=workspace.cache)
    vars(normalizer).update(values)
    normalizer.fit(source.X, source.y, target.X, speakers=source.speakers, target_speakers=target.speakers)
    return (
        source._replace(X=normalizer.transform(source.X, source.speakers, corpus="source")),
        target._replace(X=normalizer.transform(target.X, target.speakers)),
    )


@cache
def _pair(task: Task) -> tuple[Clips, Clips]:
    """Both methods get the normalisation's defaults, which were chosen on every corpus. So does their baseline."""
    return _normalized(task, {})


@lru_cache(3)
def _problem(task: Task, n_components: int) -> guided_steps.Problem:
    source, target = _pair(task)
    return guided_steps.prepare(source.X, source.y, target.X, n_components)


def fit_none(task: Task, values: Values) -> Answer:
    """No method, with these constants of the normalisation."""
    source, target = _normalized(task, values)
    return Answer(np.eye(len(task.emotions))[LinearSVM(source.X, source.y).predict(target.X).chosen], target.y)


def fit_selftrain(task: Task, values: Values) -> Answer:
    source, target = _pair(task)
    method = SelfTraining()
    vars(method).update(values)
    method.fit(source.X, source.y, target.X, target_speakers=target.speakers)
    return Answer(method.target_embedding_, target.y, method.separation_)


def fit_guided(task: Task, values: Values) -> Answer:
    weights = dict(values)
    problem = _problem(task, int(weights.pop("n_components", 50)))
    *_, (state, _, _) = guided_steps.solve(problem, guided_steps.Settings(**weights))
    soft = guided_steps.soft_labels(problem, state.Z)
    return Answer(soft, _pair(task)[1].y, separation(state.scores[problem.ns :]))


class Choice:
    """Runs a grid. `values` holds the winners for each corpus left out, and under "" those with none left out."""

    def __init__(self, fit: Fit, start: Values, stages: Iterable[tuple[Stage, Sequence[Task]]]) -> None:
        self._fit = fit
        self._answers: dict[tuple[Task, frozenset[tuple[str, float]]], Answer] = {}
        self.values = dict.fromkeys((*CORPORA, ""), start)
        for stage, tasks in stages:
            self._run(stage, tasks)

    def answer(self, task: Task, values: Values) -> Answer:
        key = task, frozenset(values.items())
        if key not in self._answers:
            self._answers[key] = self._fit(task, values)
        return self._answers[key]

    def left_out(self, tasks: Iterable[Task]) -> float:
        """Mean UAR, each pair with the values chosen without its source and then without its target."""
        uars = [self.answer(task, self.values[out]).uar for task in tasks for out in (task.source, task.target)]
        return float(np.mean(uars))

    def with_defaults(self, tasks: Iterable[Task]) -> float:
        return float(np.mean([self.answer(task, self.values[""]).uar for task in tasks]))

    def _run(self, stage: Stage, tasks: Sequence[Task]) -> None:
        """A tie goes to the first combination, which is the plainest."""
        options = [dict(zip(stage, values, strict=True)) for values in itertools.product(*stage.values())]
        totals = {out: np.zeros(len(options)) for out in self.values}
        for task, (out, values) in itertools.product(tasks, self.values.items()):
            if out not in (task.source, task.target):
                totals[out] += [self.answer(task, values | option).uar for option in options]
        self.values = {out: values | options[totals[out].argmax()] for out, values in self.values.items()}


def _log_loss(calibration: Sequence[float], answers: Iterable[Answer]) -> float:
    """With one number, the sharpness is the same for every fit."""
    a, b = (*calibration, 0)[:2]
    logs = ((log_softmax(sharpness(one.separation, (a, b)) * one.scores.astype(float), axis=1), one) for one in answers)
    return -float(np.mean([log[np.arange(len(log)), one.truth].mean() for log, one in logs]))


def calibrate(choice: Choice, size: int) -> tuple[float, np.ndarray]:
    """The left-out log loss of a calibration with `size` constants, and those constants as fitted on every pair."""
    losses, fitted = [], np.zeros(size)
    for out, values in choice.values.items():
        seen = [choice.answer(task, values) for task in WHOLE if out not in (task.source, task.target)]
        unseen = [choice.answer(task, values) for task in WHOLE if out in (task.source, task.target)]
        fitted = minimize(_log_loss, np.zeros(size), (seen,), tol=1e-4).x
        if out:
            losses.append(_log_loss(fitted, unseen))
    return float(np.mean(losses)), fitted


def main() -> None:
    is10 = [task for task in WHOLE if task.features == "is10"]
    few_or_one = (
        awkward("three clips a speaker")
        + awkward("one emotion a speaker")
        + awkward("one emotion for half the speakers")
    )
    none = Choice(fit_none, {}, zip(NORMALIZATION, (is10, is10 + few_or_one), strict=True))
    with_small = WHOLE + awkward("forty clips")
    choices = {
        "selftrain": Choice(fit_selftrain, SELFTRAIN_START, zip(SELFTRAIN, (WHOLE, with_small), strict=True)),
        "guided": Choice(fit_guided, GUIDED_START, ((stage, WHOLE) for stage in GUIDED)),
    }

    for title, score in (("Left out", Choice.left_out), ("With the defaults", Choice.with_defaults)):
        rows = []
        for group, tasks in GROUPS.items():
            base, uars = none.with_defaults(tasks), [score(choice, tasks) for choice in choices.values()]
            rows.append([group, f"{score(none, tasks):.1f}", *(f"{uar:.1f} ({uar - base:+.1f})" for uar in uars)])
        print_table(f"{title}: UAR % (gain over none with the same normalisation)", ["Pairs", "none", *choices], rows)

    rows = []
    for name, choice in choices.items():
        (plain, _), (loss, fitted) = calibrate(choice, 1), calibrate(choice, 2)
        rows.append([name, f"{plain:.3f}", f"{loss:.3f}", f"({fitted[0]:.2f}, {fitted[1]:.1f})"])
    print_table(
        "Left-out log loss", ["Method", "One sharpness", "Sharpness by separation", "Default calibration"], rows
    )

    rows = [
        [name, key, f"**{default:g}**", *(f"{choice.values[out][key]:g}" for out in CORPORA)]
        for name, choice in ({"normalisation": none} | choices).items()
        for key, default in choice.values[""].items()
    ]
    print_table("The defaults", ["Of", "Constant", "Default", *(f"Without {out}" for out in CORPORA)], rows)


if __name__ == "__main__":
    with one_blas_thread():
        main()
