"""A comparison as the papers' tables: text in rows and columns, ready for any format."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from awtsl_core.experiments.experiment import Experiment
from awtsl_core.experiments.references import CHANCE, IN_TARGET, SOURCE_ONLY
from awtsl_core.experiments.registry import method_class
from awtsl_core.experiments.result import SYNTHETIC
from awtsl_core.experiments.scores import Score
from awtsl_core.experiments.selection import SELECTIONS
from awtsl_core.report.summary import describe_params
from awtsl_core.studies.comparison import Cell, Comparison, Pair, Summary
from awtsl_core.studies.papers import PAPERS, SOURCE, WITHIN, Paper
from awtsl_core.studies.statistics import METRICS

NOTHING, PENDING, FAILED = "–", "…", "failed"


@dataclass(frozen=True)
class Entry:
    text: str
    best: bool = False
    published: float | None = None
    hint: str = ""  #: for a pointer that rests on it
    experiment: Experiment | None = None

    def __str__(self) -> str:
        return self.text + self.aside

    @property
    def aside(self) -> str:
        return "" if self.published is None else f" ({self.published:.2f})"


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Entry]]
    footer: list[Entry] = field(default_factory=list)  #: a last row under a rule
    notes: list[str] = field(default_factory=list)


class ComparisonTables:
    """`quote` is applied to all text that came from the user: names, labels, and errors that may hold either."""

    def __init__(self, comparison: Comparison, quote: Callable[[str], str] = str) -> None:
        self.comparison, self.plan, self.quote = comparison, comparison.plan, quote
        self.paper = PAPERS.get(self.plan.paper)
        self.summaries = comparison.summaries()
        self.metric = METRICS[self.plan.metric]

    def tables(self) -> list[Table]:
        recalls = [self.recall(pair) for pair in self.comparison.usable_pairs]
        published = [published_table(self.paper)] if self.paper else []
        return [self.scores(), self.means(), *recalls, self.weights(), *published]

    def scores(self) -> Table:
        """The AWTSL paper's form: a row a pair, a column a method."""
        columns, usable = self.comparison.columns, self.comparison.usable_pairs
        chance = Entry(_percent(self.comparison.chance))
        rows = [[Entry(self._title(pair)), chance, *self._row(pair)] for pair in self.comparison.pairs]
        means = {name: summary.mean.value for name, summary in self.summaries.items()}
        best = [name for name, mean in means.items() if mean == max(means.values())]
        for name in (SOURCE, WITHIN) if usable else ():
            means[name] = float(np.mean([self._value(pair.references.get(name)) for pair in usable]))
        footer = [Entry("Mean"), chance]
        for name in columns:
            figures = [self._published(pair, name) for pair in usable]
            published = float(np.mean(np.array(figures))) if figures and None not in figures else None
            footer.append(Entry(_percent(means.get(name)), name in best, published))
        title = f"{self.metric[0].upper()}{self.metric[1:]} (%) on each pair, source → target"
        return Table(
            title, ["Pair", CHANCE, *map(column_title, columns)], rows, footer, [*self.caveats(), *self.failures()]
        )

    def means(self) -> Table:
        pairs = self.comparison.usable_pairs
        rows = [[Entry(column_title(name)), *_summary_row(one, len(pairs))] for name, one in self.summaries.items()]
        notes = [
            self._emotions(),
            "p is from a two-sided paired test against Normalised that flips the sign of each target speaker's "
            "gain, Holm-adjusted over the methods. Intervals cover other speakers of these corpora, not other corpora.",
        ]
        if nameless := [pair.target for pair in pairs if pair.task and "" in pair.task.target.speakers]:
            names = ", ".join(map(self.quote, dict.fromkeys(nameless)))
            notes.append(f"Where speakers are unknown ({names}) each clip counts as one, which overstates certainty.")
        if self.comparison.selected_by() == "target-labels":
            notes.append("The weights were chosen on the clips that are scored, so the gains and p are optimistic too.")
        header = ["Method", f"Mean {self.metric}", "95% interval", "Gain", "95% interval", "p", "Pairs won"]
        return Table("Means, and gains over normalising", header, rows, notes=notes)

    def recall(self, pair: Pair) -> Table:
        """The TSNMF paper's form: a row a method, a column an emotion."""
        classes = pair.task.classes if pair.task else ()
        scores = {name: self.comparison.score(pair, name) for name in self.comparison.columns}
        rivals = filter(None, map(scores.get, self.plan.methods))
        tops = np.fmax.reduce([np.zeros(len(classes)), *(score.recall for score in rivals)])
        rows = []
        for (name, score), overall in zip(scores.items(), self._row(pair), strict=True):
            figures = self.paper.recall(pair.published_as, name) if self.paper else {}
            recalls = score.recall if score else np.full(len(classes), np.nan)
            entries = [
                Entry(_percent(recall), name in self.plan.methods and bool(recall == top), figures.get(label))
                for label, recall, top in zip(classes, recalls, tops, strict=True)
            ]
            rows.append([Entry(column_title(name)), *entries, overall])
        header = ["Method", *map(self.quote, classes), f"Overall {self.metric}"]
        return Table(f"Recall (%) of each emotion, {self._title(pair)}", header, rows[:-1], rows[-1])

    def weights(self) -> Table:
        """The values that each method used. Pairs are named only where they differ."""
        rows, usable = [], self.comparison.usable_pairs
        for name in self.plan.methods:
            cells = {self._title(pair): self.comparison.cell(pair, name) for pair in usable}
            used = {title: describe_params(name, cell.params) for title, cell in cells.items() if cell.params}
            if len(used) == len(usable) and len(set(used.values())) == 1:
                used = {"Every pair": used.popitem()[1]}
            rows += [[Entry(column_title(name)), Entry(title), Entry(values)] for title, values in used.items()]
        return Table("The weights that were used", ["Method", "Pair", "Weights"], rows, notes=[self._emotions()])

    def _emotions(self) -> str:
        emotions = self.comparison.emotions
        return f"Emotions: {', '.join(map(self.quote, emotions))}; chance is {100 / len(emotions):.1f} UAR."

    def _selections(self) -> list[str]:
        """What chose the weights: one sentence, or one for each group of methods where they differ."""
        groups: dict[str, list[str]] = {}
        for name in self.plan.methods[1:] or self.plan.methods:
            if any(self.comparison.cell(pair, name).score for pair in self.comparison.pairs):
                groups.setdefault(self.comparison.selected_by(name), []).append(column_title(name))
        return [
            (f"{', '.join(titles)}: " if len(groups) > 1 else "")
            + SELECTIONS[selection].replace("this score is", "these scores are")
            for selection, titles in groups.items()
        ]

    def caveats(self) -> list[str]:
        plan, corpora = self.plan, self.comparison.corpora.values()
        setup = plan.experiment("source", "target", "pca")
        features = next(iter(corpora)).features or "from tables"
        lines = [
            self._emotions(),
            f"Features {features}, normalisation {setup.normalize}, classifier {setup.classifier}, "
            f"protocol {setup.protocol}, seed {setup.seed}.",
        ]
        if plan.held:
            held = "; ".join(f"{name}: {describe_params(name, values)}" for name, values in plan.held.items())
            lines.append(f"Some weights were set by hand ({held}).")
        lines += self._selections()
        if any(corpus.synthetic for corpus in corpora):
            lines.append(SYNTHETIC)
        lines += filter(None, (method_class(name).credit for name in plan.methods))
        if rebuilt := [column_title(name) for name in plan.methods if method_class(name).reconstruction]:
            lines.append(f"Reconstructed from incomplete sources: {', '.join(rebuilt)}.")
        if self.paper and any(pair.published_as in self.paper.scores for pair in self.comparison.pairs):
            lines.append(f"In brackets is the accuracy that the {self.paper.title} published.")
        elif self.paper:
            lines.append(f"The {self.paper.title}'s figures are from other corpora: {', '.join(self.paper.corpora)}.")
        pairs_of: dict[str, list[str]] = {}
        for pair in self.comparison.pairs:
            for note in pair.task.notes if pair.task else ():
                pairs_of.setdefault(self.quote(note), []).append(self._title(pair))
        lines += [f"{', '.join(titles)}: {note}" for note, titles in pairs_of.items()]
        return lines + self.comparison.notes

    def failures(self) -> list[str]:
        lines = []
        for pair in self.comparison.pairs:
            if error := self.comparison.cell(pair, "none").error:
                lines.append(f"{self._title(pair)} is left out of the means: {self.quote(error)}")
                continue
            for name in self.plan.methods:
                if (cell := self.comparison.cell(pair, name)).error:
                    where = f"{column_title(name)} on {self._title(pair)}"
                    what = f"† {cell.failed} of the trials of {where} failed" if cell.score else f"{where} failed"
                    lines.append(f"{what}: {self.quote(cell.error)}")
        return lines

    def _row(self, pair: Pair) -> list[Entry]:
        cells = {name: self.comparison.cell(pair, name) for name in self.plan.methods}
        top = max((self._value(cell.score) for cell in cells.values() if cell.score), default=0)
        source_only, within = (
            Entry(_percent(self._value(pair.references.get(name))), published=self._published(pair, name))
            for name in (SOURCE, WITHIN)
        )
        return [
            source_only,
            *(self._entry(cell, top, self._published(pair, name)) for name, cell in cells.items()),
            within,
        ]

    def _entry(self, cell: Cell, top: float, published: float | None) -> Entry:
        if not cell.score or not cell.experiment:
            hint = "The reason is under the table." if cell.error else ""
            return Entry(FAILED if cell.error else PENDING, published=published, hint=hint)
        low, high = cell.score.interval
        weights = describe_params(cell.experiment.method, cell.params)
        hint = f"UAR {100 * cell.score.uar:.1f}, 95% interval {100 * low:.0f}–{100 * high:.0f}\n{weights}"
        value = self._value(cell.score)
        return Entry(
            _percent(value) + ("†" if cell.failed else ""), value == top, published, hint.strip(), cell.experiment
        )

    def _value(self, score: Score | None) -> float:
        return getattr(score, self.plan.metric, np.nan)

    def _published(self, pair: Pair, column: str) -> float | None:
        return self.paper.score(pair.published_as, column) if self.paper else None

    def _title(self, pair: Pair) -> str:
        return f"{self.quote(pair.source)} → {self.quote(pair.target)}"


def published_table(paper: Paper) -> Table:
    rows = [[Entry(" → ".join(pair)), *(Entry(f"{one:.2f}") for one in row)] for pair, row in paper.scores.items()]
    footer = [Entry("Mean"), *(Entry(f"{mean:.2f}") for mean in np.mean(list(paper.scores.values()), axis=0))]
    notes = [f"From {paper.source}. The means are computed from these rows."]
    return Table(
        f"Accuracy (%) as published in the {paper.title}",
        ["Pair", *("No adaptation" if name == "none" else column_title(name) for name in paper.columns)],
        rows,
        footer,
        notes,
    )


def column_title(name: str) -> str:
    return {SOURCE: SOURCE_ONLY, WITHIN: IN_TARGET}.get(name) or method_class(name).title


def _summary_row(summary: Summary, pairs: int) -> list[Entry]:
    mean, gain, p = summary.mean, summary.gain, summary.p
    texts = [_percent(mean.value), f"{100 * mean.low:.1f} to {100 * mean.high:.1f}"]
    if gain is None or p is None:
        return [Entry(text) for text in (*texts, *[NOTHING] * 4)]
    texts += [_signed(gain.value), f"{_signed(gain.low)} to {_signed(gain.high)}"]
    return [Entry(text) for text in (*texts, "< 0.001" if p < 0.001 else f"{p:.3f}", f"{summary.wins} of {pairs}")]


def _percent(rate: float | None) -> str:
    return NOTHING if rate is None or np.isnan(rate) else f"{100 * rate:.1f}"


def _signed(rate: float) -> str:
    return f"{100 * rate:+z.1f}".replace("-", "−")
