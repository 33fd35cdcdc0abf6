"""A result as JSON, and as a few lines of text."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.result import Result
from awtsl_core.experiments.scores import Score
from awtsl_core.experiments.values import show_value
from awtsl_core.methods.params import Value
from awtsl_core.report.ladder import result_ladder, verdict
from awtsl_core.report.skipped import skipped_lines


def result_json(result: Result) -> dict[str, Any]:
    """Rates are fractions; with no labels in the target, every score is null."""
    target = result.task.target
    clips = zip(target.files, target.labels, result.predicted, result.confidence, strict=True)
    return {
        "experiment": result.experiment.to_dict(),
        "method": result.experiment.method,
        "params": result.params,
        "selected_by": result.selected_by,
        "synthetic": result.task.synthetic,
        "classes": list(result.task.classes),
        **_score_json(result.score),
        "chance": result.task.chance,
        "source_only": _score_json(result.source_only),
        "unadapted": _score_json(result.unadapted),
        "within_target": _score_json(result.within_target),
        "predictions": [
            {"file": str(file), "label": str(label) or None, "predicted": str(predicted), "confidence": float(sure)}
            for file, label, predicted, sure in clips
        ],
        "history": result.history,
        "stop_reason": result.method.stop_reason_,
        "fit_seconds": result.fit_seconds,
        "notes": [*result.caveats, *result.notes],
        "skipped": [asdict(skipped) for skipped in result.task.skipped],
    }


def _score_json(score: Score | None) -> dict[str, Any]:
    if score is None:
        return dict.fromkeys(("uar", "interval", "accuracy", "confusion"))
    confusion = score.confusion.tolist()
    return {"uar": score.uar, "interval": list(score.interval), "accuracy": score.accuracy, "confusion": confusion}


def describe_score(score: Score) -> str:
    low, high = score.interval
    return f"95% interval {100 * low:.0f}–{100 * high:.0f} · accuracy {100 * score.accuracy:.1f}"


def ladder_rows(result: Result) -> list[tuple[str, str, str]]:
    """Each rung's name, its UAR in per cent, and its interval and accuracy."""
    rungs = result_ladder(result)
    return [
        (rung.name, f"{100 * (rung.uar or 0):.1f}", describe_score(rung.score) if rung.score else "") for rung in rungs
    ]


def describe_params(method: str, params: Mapping[str, Value]) -> str:
    known = method_class(method).parameters()
    usual = {name for name, param in known.items() if param.advanced and params.get(name) == param.default}
    symbols = {
        name: known[name].symbol if name in known else name for name in params
    }  # a user's method may have changed
    return ", ".join(f"{symbols[name]} = {show_value(value)}" for name, value in params.items() if name not in usual)


def describe_setup(result: Result) -> str:
    task, experiment = result.task, result.experiment
    features = task.source.features or f"{task.source.values.shape[1]:,} table"
    classifier = "" if result.method.classifies else f"classifier {experiment.classifier}, "
    others = f" (not the {task.other_emotions:,} labelled as other emotions)" if task.other_emotions else ""
    return (
        f"{len(task.source):,} source and {len(task.target):,} target clips{others}, {features} features, "
        f"normalisation {experiment.normalize}, {classifier}protocol {experiment.protocol}"
    )


def result_text(result: Result, *, brief: bool = False) -> str:
    """`brief` leaves out the confusion matrix and the skipped files."""
    task = result.task
    weights = describe_params(result.experiment.method, result.params)
    lines = [f"{task.source.name} → {task.target.name}: {describe_setup(result)}"]
    lines += [f"{result.method.title}{f' ({weights})' if weights else ''}, fitted in {result.fit_seconds:.2f} s", ""]
    lines += [f"  {name:<24} UAR {uar:>5}   {detail}".rstrip() for name, uar, detail in ladder_rows(result)]
    lines += ["", verdict(result)]
    if brief:
        return "\n".join(filter(None, [*lines, *result.caveats, *result.notes]))
    width = max(map(len, task.classes)) + 2
    if result.score:
        lines += [
            "",
            "  Rows are true, columns predicted",
            " " * width + "".join(f"{c:>{max(width, 6)}}" for c in task.classes),
        ]
        for label, row in zip(task.classes, result.score.confusion, strict=True):
            lines.append(f"{label:>{width}}" + "".join(f"{count:>{max(width, 6)}}" for count in row))
    else:
        lines += [f"{label:>{width}} {(result.predicted == label).sum():6} clips" for label in task.classes]
    return "\n".join([*lines, "", *result.caveats, *result.notes, *skipped_lines(task.skipped)])
