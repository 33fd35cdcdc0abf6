"""Tables as a LaTeX document that pdfLaTeX compiles, whatever text is in them."""

import re
import unicodedata
from collections.abc import Sequence

from pylatexenc.latexencode import unicode_to_latex

from awtsl_core.report.comparison_tables import Entry, Table

#: Longer text in a cell could make a table wider than TeX can measure.
_LONGEST_CELL = 130

#: A table is a box, which cannot break across pages, so a long one is set in parts.
_ROWS_A_PART = 42

#: The characters whose commands compile with the standard fonts alone.
_TYPESET = re.compile(r"(?![ŉ¸])[ -~¡-žΑ-ΡΣ-Ωα-ω–—‘’“”†…→−]")
#: pylatexenc passes these on, but LaTeX would read them as quotation marks or as options of the last row's end.
_LITERAL = {'"': r"\textquotedbl{}", "`": r"\textasciigrave{}", "[": "{[}", "*": "{*}"}
_OPENING = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\newcommand{\fitted}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
\begin{document}
"""


def for_latex(text: str) -> str:
    """ASCII only. A character that pdfLaTeX's standard fonts lack is written as its code point, such as [U+65E5]."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", escaped)  # doubled, these would become dashes and quotation marks


def _character(character: str) -> str:
    if not _TYPESET.match(character):
        return f"{{[}}U+{ord(character):04X}]"
    return _LITERAL.get(character) or unicode_to_latex(character, replacement_latex_protection="braces-all")


def document(tables: Sequence[Table]) -> str:
    return _OPENING + "".join(map(_table, tables)) + "\n\\end{document}\n"


def tabular(table: Table) -> str:
    """One table to paste into a paper that loads booktabs, with its title and notes as comments."""
    comments = [f"% {for_latex(text)}" for text in (table.title, *table.notes)]
    return "\n".join([*comments, *_tabular(table, table.rows, table.footer)]) + "\n"


def _tabular(table: Table, rows: Sequence[Sequence[Entry]], footer: Sequence[Entry]) -> list[str]:
    lines = [rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule"]
    lines += [_row([Entry(text) for text in table.header]), r"\midrule", *map(_row, rows)]
    return [*lines, *([r"\midrule", _row(footer)] if footer else []), r"\bottomrule", r"\end{tabular}"]


def _table(table: Table) -> str:
    """Not a float: LaTeX can hold back only so many, and there is a table for every pair."""
    lines = ["", rf"\subsection*{{{for_latex(table.title)}}}"] if table.rows else []
    for first in range(0, len(table.rows), _ROWS_A_PART):
        footer = table.footer if first + _ROWS_A_PART >= len(table.rows) else []
        part = "\n".join(_tabular(table, table.rows[first : first + _ROWS_A_PART], footer))
        lines.append(rf"\noindent\fitted{{{part}}}\par\medskip")
    lines += [rf"\noindent{{\footnotesize {for_latex(note)}\par}}" for note in table.notes]
    return "\n".join(lines) + "\n"


def _row(entries: Sequence[Entry]) -> str:
    return " & ".join(map(_cell, entries)) + r" \\"


def _cell(entry: Entry) -> str:
    text = for_latex(entry.text if len(entry.text) <= _LONGEST_CELL else f"{entry.text[:_LONGEST_CELL]}…")
    return (rf"\textbf{{{text}}}" if entry.best else text) + entry.aside
