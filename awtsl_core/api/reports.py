"""Results and studies as Python shows them: text in a terminal, a table in a notebook, DataFrames and figures.

pandas and Plotly are imported only when a table or a figure is asked for, which keeps a script's start-up short.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import partial
from html import escape
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from awtsl_core.experiments.result import Result
from awtsl_core.report import latex, study_files
from awtsl_core.report.comparison_tables import ComparisonTables, column_title
from awtsl_core.report.summary import describe_setup, result_text
from awtsl_core.studies.comparison import Comparison
from awtsl_core.studies.tuning import Tuning

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Figures(Mapping[str, "go.Figure"]):
    """Plotly figures by name. Each is drawn when it is looked up."""

    def __init__(self, drawings: Mapping[str, Callable[[], "go.Figure"]]) -> None:
        self._drawings = drawings

    def __getitem__(self, name: str) -> "go.Figure":
        from awtsl_core.report.plots.canvas import with_printed_caveats

        return with_printed_caveats(self._drawings[name]())

    def __iter__(self) -> Iterator[str]:
        return iter(self._drawings)

    def __len__(self) -> int:
        return len(self._drawings)

    def __repr__(self) -> str:
        return f"<Figures: {', '.join(map(repr, self))}>"


class Report(Result):
    """A `Result` with its tables and figures. `print` gives what `awtsl run` prints.

    Args:
        experiment, task, method, predicted: And the rest, as in `Result`. `run` makes one.

    Returns:
        A result that shows as a few lines in a terminal, and as a table in a notebook.

    Example:
        >>> report = run("demo-studio", "demo-room")
        >>> report.score.uar == report.scores_table().loc[report.method.title, "uar"]
        np.True_
    """

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(**{field.name: getattr(result, field.name) for field in fields(result)})

    def __repr__(self) -> str:
        return result_text(self, brief=True)

    def __str__(self) -> str:
        return result_text(self)

    def _repr_html_(self) -> str:
        from awtsl_core.report.html import scores_html

        heading = f"<b>{escape(self.task.source.name)} → {escape(self.task.target.name)}</b>"
        return f"<p>{heading}: {escape(describe_setup(self))}.</p>{scores_html(self, 'h4')}"

    def scores_table(self) -> "pd.DataFrame":
        """Tabulate the ladder: chance, source only, normalised, the method, and trained in the target.

        Returns:
            A row for each, with UAR, its 95% interval and accuracy as fractions; none if the target has no labels.

        Example:
            >>> list(run("demo-studio", "demo-room").scores_table().columns[:4])
            ['uar', 'uar_low', 'uar_high', 'accuracy']
        """
        return _frames().scores_table(self)

    def confusion_table(self) -> "pd.DataFrame":
        """Count the target clips by their true and predicted emotions.

        Returns:
            True emotions as rows, and predicted ones as columns.

        Example:
            >>> run("demo-studio", "demo-room").confusion_table().shape
            (5, 5)
        """
        return _frames().confusion_table(self)

    def predictions_table(self) -> "pd.DataFrame":
        """List the target clips that were used.

        Returns:
            A row for each: its file or row, speaker, any label, the prediction and its confidence.

        Example:
            >>> len(run("demo-studio", "demo-room").predictions_table())
            180
        """
        return _frames().predictions_table(self)

    def curves_table(self) -> "pd.DataFrame":
        """Tabulate the solver's curves.

        Returns:
            A row for each iteration, and a column for the objective and each of its terms.

        Example:
            >>> "objective" in run("demo-studio", "demo-room").curves_table()
            True
        """
        return _frames().curves_table(self)

    def coordinates_table(self) -> "pd.DataFrame":
        """List where each clip lies.

        Returns:
            A row for each source and target clip: its place in the t-SNE plots and in the subspace.

        Example:
            >>> len(run("demo-studio", "demo-room").coordinates_table())
            360
        """
        return _frames().coordinates_table(self)

    def figures(self) -> Figures:
        """Give every figure that the Explore page has.

        Returns:
            Plotly figures by name, each drawn when it is looked up.

        Example:
            >>> figure = run("demo-studio", "demo-room").figures()["Confusion matrices"]
        """
        from awtsl_core.report.views import album, animations

        return Figures(album([self]) | animations(self))

    def to_html(self) -> str:
        """Write the report that `awtsl run --report` writes.

        Returns:
            One HTML page with the scores and figures, which works offline.

        Example:
            >>> run("demo-studio", "demo-room").to_html()[:15]
            '<!doctype html>'
        """
        from awtsl_core.report.html import report_html

        return report_html([self])


@dataclass(frozen=True, repr=False)
class TuningReport:
    """A finished search.

    Args:
        study: Its trials and their outcomes.
        best: The chosen trial's `Report`; `best.params` are its weights.

    Returns:
        What `tune` gives.

    Example:
        >>> list(tune("demo-studio", "demo-room", method="pca", trials=2, workers=1).best.params)
        ['n_components']
    """

    study: Tuning
    best: Report

    def __repr__(self) -> str:
        return f"{self.best!r}\n\n{study_files.choices_text(self.study)}"

    def _repr_html_(self) -> str:
        return f"{self.best._repr_html_()}<pre>{escape(study_files.choices_text(self.study))}</pre>"

    def trials_table(self) -> "pd.DataFrame":
        """List the trials, the defaults first.

        Returns:
            A row for each: its weights, its label-free score `circular`, and `uar` if the target has labels.

        Example:
            >>> "circular" in tune("demo-studio", "demo-room", method="pca", trials=2, workers=1).trials_table()
            True
        """
        return study_files.trials_frame(self.study)

    def figures(self) -> Figures:
        """Give the Tune page's figure.

        Returns:
            Plotly figures by name.

        Example:
            >>> list(tune("demo-studio", "demo-room", method="pca", trials=2, workers=1).figures())
            ['Trials']
        """
        from awtsl_core.report.plots.tuning import tuning_figure

        return Figures({"Trials": partial(tuning_figure, self.study)})


@dataclass(frozen=True, repr=False)
class ComparisonReport:
    """A finished comparison.

    Args:
        study: Its pairs, trials and outcomes.

    Returns:
        What `compare` gives. It shows as the pairs × methods table, with the notes that belong under it.

    Example:
        >>> len(compare(["demo-studio", "demo-room"], ["pca"], workers=1).study.pairs)
        2
    """

    study: Comparison

    def __repr__(self) -> str:
        return study_files.table_text(ComparisonTables(self.study).scores())

    def _repr_html_(self) -> str:
        table = ComparisonTables(self.study).scores()
        return f"{study_files.table_as_html(table)}<p><small>{escape(' '.join(table.notes))}</small></p>"

    def scores_table(self) -> "pd.DataFrame":
        """Tabulate the scores.

        Returns:
            Pairs × methods, as fractions; NaN where a method failed.

        Example:
            >>> compare(["demo-studio", "demo-room"], ["pca"], workers=1).scores_table().index[0]
            'demo-studio → demo-room'
        """
        rows = self.results_table().dropna(subset="source")
        rows = rows.assign(pair=rows["source"] + " → " + rows["target"], method=rows["method"].map(column_title))
        return rows.pivot(index="pair", columns="method", values=self.study.plan.metric).loc[
            rows["pair"].unique(), rows["method"].unique()
        ]

    def results_table(self) -> "pd.DataFrame":
        """List everything that the CSV of `awtsl compare` holds.

        Returns:
            A row for each pair and method, with intervals, recalls and weights; then one for each method's mean.

        Example:
            >>> "p_holm" in compare(["demo-studio", "demo-room"], ["pca"], workers=1).results_table()
            True
        """
        return study_files.comparison_frame(self.study)

    def to_latex(self, *, document: bool = False) -> str:
        """Write the table as LaTeX.

        Args:
            document: Give a whole document with every table, in place of the scores alone.

        Returns:
            A `tabular` that needs the booktabs package, with its notes as comments; or the document.

        Example:
            >>> "\\\\toprule" in compare(["demo-studio", "demo-room"], ["pca"], workers=1).to_latex()
            True
        """
        return (
            study_files.comparison_latex(self.study)
            if document
            else latex.tabular(ComparisonTables(self.study).scores())
        )

    def to_markdown(self) -> str:
        """Write every table as Markdown.

        Returns:
            The scores, the means, the recalls and the weights.

        Example:
            >>> compare(["demo-studio", "demo-room"], ["pca"], workers=1).to_markdown()[:6]
            '## UAR'
        """
        return study_files.comparison_markdown(self.study)

    def figures(self) -> Figures:
        """Give the Compare page's figure.

        Returns:
            Plotly figures by name.

        Example:
            >>> list(compare(["demo-studio", "demo-room"], ["pca"], workers=1).figures())
            ['Gains over normalising']
        """
        from awtsl_core.report.plots.tuning import gains_figure

        tables = ComparisonTables(self.study)
        draw = partial(gains_figure, tables.summaries, tables.metric, tables.caveats())
        return Figures({"Gains over normalising": draw})


def _frames() -> Any:
    return import_module("awtsl_core.report.frames")
