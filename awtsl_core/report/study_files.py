"""A study as a file: CSV, Markdown, LaTeX or JSON, and as text for a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from html import escape
from typing import TYPE_CHECKING, Any

import numpy as np

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.scores import Score
from awtsl_core.plaintext import csv_text, for_markdown
from awtsl_core.report import latex
from awtsl_core.report.comparison_tables import ComparisonTables, Entry, Table
from awtsl_core.report.summary import describe_params
from awtsl_core.studies.comparison import Comparison
from awtsl_core.studies.papers import PAPERS
from awtsl_core.studies.search import CHOICES
from awtsl_core.studies.tuning import Tuning

if TYPE_CHECKING:
    import pandas as pd


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    """Rates are fractions, published ones too."""
    plan = comparison.plan
    return {
        "corpora": [corpus.name for corpus in comparison.corpora.values()],
        "methods": list(plan.methods),
        "metric": plan.metric,
        "emotions": list(comparison.emotions),
        "chance": comparison.chance,
        "selected_by": comparison.selected_by(),
        "synthetic": any(corpus.synthetic for corpus in comparison.corpora.values()),
        "results": _records(comparison),
        "means": {name: asdict(summary) for name, summary in comparison.summaries().items()},
        "notes": ComparisonTables(comparison).scores().notes,
    }


def comparison_csv(comparison: Comparison) -> str:
    return csv_text(comparison_frame(comparison))


def comparison_frame(comparison: Comparison) -> "pd.DataFrame":
    """A row for each pair and method, then one for each method's mean, which has no source and no target."""
    plan, rows = comparison.plan, []
    for record in _records(comparison):
        recalls = {f"recall_{label}": recall for label, recall in record.pop("recall").items()}
        low, high = record.pop("interval") or (None, None)
        params = " ".join(f"{name}={value}" for name, value in record.pop("params").items())
        rows.append(record | {"params": params, "uar_low": low, "uar_high": high} | recalls)
    for name, summary in comparison.summaries().items():
        row = {"method": name, "selected_by": comparison.selected_by(name), "p_holm": summary.p}
        for column, estimate in ((plan.metric, summary.mean), ("gain", summary.gain)):
            if estimate:
                row |= {column: estimate.value, f"{column}_low": estimate.low, f"{column}_high": estimate.high}
        rows.append(row)
    rows = [row | {"emotions": ", ".join(comparison.emotions), "chance": comparison.chance} for row in rows]
    return _frame(rows, any(corpus.synthetic for corpus in comparison.corpora.values()))


def trials_csv(tuning: Tuning) -> str:
    return csv_text(trials_frame(tuning))


def trials_frame(tuning: Tuning) -> "pd.DataFrame":
    rows = [
        {"trial": record.pop("trial"), **record.pop("params"), **record}
        | {name: " ".join(record[name]) for name in ("chosen_by", "notes")}
        for record in tuning.records()
    ]
    return _frame(rows, tuning.task.synthetic)


def comparison_markdown(comparison: Comparison) -> str:
    def cell(entry: Entry) -> str:
        return (f"**{entry.text}**" if entry.best else entry.text) + entry.aside

    def table(table: Table) -> str:
        rule = [":--", *["--:"] * (len(table.header) - 1)]
        rows = [table.header, rule, *(map(cell, row) for row in (*table.rows, table.footer) if row)]
        return "\n\n".join([f"## {table.title}", "\n".join(f"| {' | '.join(row)} |" for row in rows), *table.notes])

    return "\n\n".join(map(table, ComparisonTables(comparison, for_markdown).tables())) + "\n"


def comparison_latex(comparison: Comparison) -> str:
    return latex.document(ComparisonTables(comparison).tables())


#: By a file's suffix.
FORMATS: dict[str, Callable[[Comparison], str]] = {
    ".csv": comparison_csv,
    ".md": comparison_markdown,
    ".tex": comparison_latex,
}


def table_text(table: Table) -> str:
    rows = [table.header, *([str(entry) for entry in row] for row in (*table.rows, table.footer) if row)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join([table.title, "", *lines, *([""] if table.notes else []), *table.notes])


def table_as_html(table: Table, link: Callable[[Experiment], str] | None = None) -> str:
    """Without its notes. With `link`, each score leads to its experiment."""

    def cell(entry: Entry) -> str:
        text = f"<b>{escape(entry.text)}</b>" if entry.best else escape(entry.text)
        if link and entry.experiment:
            text = f'<a href="{escape(link(entry.experiment))}" target="_blank">{text}</a>'
        return f'<td class="{"best" * entry.best}" title="{escape(entry.hint)}">{text}<small>{entry.aside}</small></td>'

    def row(entries: Sequence[Entry]) -> str:
        return f'<tr><th scope="row">{escape(entries[0].text)}</th>{"".join(map(cell, entries[1:]))}</tr>'

    head = "".join(f'<th scope="col">{escape(text)}</th>' for text in table.header)
    footer = f"<tfoot>{row(table.footer)}</tfoot>" if table.footer else ""
    body = f"<thead><tr>{head}</tr></thead><tbody>{''.join(map(row, table.rows))}</tbody>{footer}"
    return f"<table><caption>{escape(table.title)}</caption>{body}</table>"


def _records(comparison: Comparison) -> list[dict[str, Any]]:
    paper, records = PAPERS.get(comparison.plan.paper), []
    for pair in comparison.pairs:
        for name in comparison.columns:
            cell = comparison.cell(pair, name) if name in comparison.plan.methods else None
            published = paper.score(pair.published_as, name) if paper else None
            records.append(
                {
                    "source": pair.source,
                    "target": pair.target,
                    "method": name,
                    **_rates(comparison.score(pair, name), pair.task.classes if pair.task else ()),
                    "published_accuracy": published and round(published / 100, 4),
                    "selected_by": (cell.selected_by or None) if cell else "defaults",
                    "params": dict(cell.params) if cell else {},
                    "error": (cell and cell.error) or None,
                }
            )
    return records


def _rates(score: Score | None, classes: tuple[str, ...]) -> dict[str, Any]:
    if score is None:
        return {"uar": None, "accuracy": None, "interval": None, "recall": {}}
    recall = {label: float(rate) for label, rate in zip(classes, score.recall, strict=True) if not np.isnan(rate)}
    return {"uar": score.uar, "accuracy": score.accuracy, "interval": list(score.interval), "recall": recall}


def _frame(rows: list[dict[str, Any]], synthetic: bool) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows).assign(**({"synthetic": True} if synthetic else {}))


def choices_text(tuning: Tuning) -> str:
    """The defaults and each search's choice, a line each."""
    records, lines = tuning.records(), []
    for select, title in CHOICES.items():
        for trial in (trial for trial in records if select in trial["chosen_by"]):
            uar = "" if trial["uar"] is None else f"UAR {100 * trial['uar']:5.1f}   "
            weights = describe_params(tuning.experiment.method, trial["params"])
            lines.append(f"  {title:<38} {uar}circular {100 * trial['circular']:4.1f}   {weights}")
    return "\n".join([f"Of {len(records)} trials:", *lines, *tuning.problems()])
