"""A result as tables. `plaintext.csv_text` writes them safely."""

import numpy as np
import pandas as pd

from awtsl_core.errors import InputError
from awtsl_core.experiments.result import Result
from awtsl_core.report.insight.layouts import adapted_layout, shown_rows, unadapted_layout
from awtsl_core.report.summary import three_scores


def predictions_table(result: Result, *, least_certain_first: bool = False) -> pd.DataFrame:
    """A row for each target clip. The index is its place in the target."""
    target = result.task.target
    table = pd.DataFrame({"file": target.files, "speaker": target.speakers})
    if result.task.labelled:
        table["label"] = target.labels
    table["predicted"], table["confidence"] = result.predicted, result.confidence
    if least_certain_first:
        table = table.sort_values("confidence", kind="stable")
    return _with_caveats(table.round(4), result)


def scores_table(result: Result) -> pd.DataFrame:
    """A row for the method and for each reference. Rates are fractions."""
    rows = {name: (score.uar, *score.interval, score.accuracy) for name, score in three_scores(result)}
    table = pd.DataFrame.from_dict(rows, "index", columns=["uar", "uar_low", "uar_high", "accuracy"])
    return _with_caveats(table, result)


def confusion_table(result: Result) -> pd.DataFrame:
    if not result.score:
        raise InputError(f"{result.task.target.name} has no labels, so there is no confusion matrix.")
    true, predicted = (pd.Index(result.task.classes, name=name) for name in ("true", "predicted"))
    return pd.DataFrame(result.score.confusion, true, predicted)


def coordinates_table(result: Result) -> pd.DataFrame:
    """A row for every clip: its place in the subspace, and in the two t-SNE plots if it is drawn."""
    task = result.task
    table = pd.DataFrame({column.removesuffix("s"): task.both(column) for column in ("files", "speakers", "labels")})
    table.insert(0, "corpus", np.repeat(["source", "target"], [len(task.source), len(task.target)]))
    layouts = np.column_stack([unadapted_layout(result), adapted_layout(result)])
    plotted = pd.DataFrame(layouts, shown_rows(task), ["unadapted_x", "unadapted_y", "adapted_x", "adapted_y"])
    subspace = pd.DataFrame(result.embedding).rename(columns=lambda dimension: f"dimension_{dimension + 1}")
    return pd.concat([_with_caveats(table, result), plotted, subspace], axis=1)


def curves_table(result: Result) -> pd.DataFrame:
    table = pd.DataFrame(result.history)
    table.insert(0, "iteration", table.index + 1)
    return _with_caveats(table, result)


def _with_caveats(table: pd.DataFrame, result: Result) -> pd.DataFrame:
    return table.assign(selected_by=result.selected_by, **({"synthetic": True} if result.task.synthetic else {}))
