"""Tables as a LaTeX document that pdfLaTeX compiles, whatever text is in them."""

import re
import unicodedata
from collections.abc import Sequence

from awtsl_core.studies.tables import Entry, Table

#: Longer text in a cell could make a table wider than TeX can measure.
_LONGEST_CELL = 130

#: A table is a box, which cannot break across pages, so a long one is set in parts.
_ROWS_A_PART = 42

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi _ pi rho varsigma sigma tau upsilon phi "
    "chi psi omega"
)
_SIGNS = {
    **{sign: rf"\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[*"},  # or they would be read as options of the last row's end
    **{chr(ord("α") + place): rf"$\{name}$" for place, name in enumerate(_GREEK.split()) if name != "_"},
    **{
        sign: rf"\{name}{{}}"
        for sign, name in zip("ßæÆœŒøØłŁı", ["ss", "ae", "AE", "oe", "OE", "o", "O", "l", "L", "i"], strict=True)
    },
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "→": r"$\rightarrow$",
    "−": "$-$",
    "×": r"$\times$",
    "–": r"\textendash{}",
    "—": r"\textemdash{}",
    "…": r"\dots{}",
    "†": r"\dag{}",
    "‘": "{`}",
    "’": "{'}",
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", "`'^~=u.\"rHvck", strict=True)
)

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
    if character in _SIGNS:
        return _SIGNS[character]
    base, *marks = list(unicodedata.normalize("NFKD", character))
    if not marks and base.isascii() and base.isprintable():
        return _SIGNS.get(base, base)
    if len(marks) == 1 and marks[0] in _ACCENTS and base.isascii() and base.isalpha():
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}]"


def document(tables: Sequence[Table]) -> str:
    return _OPENING + "".join(map(_table, tables)) + "\n\\end{document}\n"


def _table(table: Table) -> str:
    """Not a float: LaTeX can hold back only so many, and there is a table for every pair."""
    lines = ["", rf"\subsection*{{{for_latex(table.title)}}}"] if table.rows else []
    for first in range(0, len(table.rows), _ROWS_A_PART):
        lines += [rf"\noindent\fitted{{\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}", r"\toprule"]
        lines += [_row([Entry(text) for text in table.header]), r"\midrule"]
        lines += map(_row, table.rows[first : first + _ROWS_A_PART])
        if table.footer and first + _ROWS_A_PART >= len(table.rows):
            lines += [r"\midrule", _row(table.footer)]
        lines += [r"\bottomrule", r"\end{tabular}}\par\medskip"]
    lines += [rf"\noindent{{\footnotesize {for_latex(note)}\par}}" for note in table.notes]
    return "\n".join(lines) + "\n"


def _row(entries: Sequence[Entry]) -> str:
    return " & ".join(map(_cell, entries)) + r" \\"


def _cell(entry: Entry) -> str:
    text = for_latex(entry.text if len(entry.text) <= _LONGEST_CELL else f"{entry.text[:_LONGEST_CELL]}…")
    return (rf"\textbf{{{text}}}" if entry.best else text) + entry.aside
