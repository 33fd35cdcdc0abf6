"""Weka's ARFF, with the `string` and `unknown` attributes that openSMILE writes and SciPy refuses."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from awtsl_core.corpora import limits
from awtsl_core.corpora.tables.sheets import SAMPLE_ROWS, Row, Sheet, lines_of
from awtsl_core.errors import InputError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")


def _unquoted(text: str) -> str:
    return re.sub(r"""\\(['"\\%])""", r"\1", text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _cells(line: str) -> list[str]:
    if "'" not in line and '"' not in line:
        return line.split(",")
    return [_unquoted(cell) if cell.startswith(("'", '"')) else cell for cell in _CELL.findall(line)]


def read_arff(path: Path) -> Sheet:
    def lines() -> Iterator[tuple[int, str]]:
        for number, line in enumerate(map(str.strip, lines_of(path)), 1):
            if line and not line.startswith("%"):
                yield number, line

    header: list[str] = []
    nominal = set()
    for data_line, line in lines():  # noqa: B007
        if attribute := _ATTRIBUTE.match(line):
            if not attribute[2].lower().startswith(("numeric", "real", "integer")):
                nominal.add(len(header))
            header.append(_unquoted(attribute[1]))
            limits.check_shape(0, len(header))
        elif line.lower().startswith("@data") and header:
            break
    else:
        raise InputError("it lacks the @attribute and @data lines of an ARFF file")

    def rows() -> Iterator[Row]:
        for count, (number, line) in enumerate((row for row in lines() if row[0] > data_line), 1):
            limits.check_shape(count, len(header))
            if line.startswith("{"):
                raise InputError("sparse ARFF is not read; save it through Weka's SparseToNonSparse filter")
            if len(cells := _cells(line)) != len(header):
                raise InputError(f"row {number} has {len(cells)} values for {len(header)} attributes; correct the row")
            yield number, cells

    return Sheet(header, [row for _, row in islice(rows(), SAMPLE_ROWS)], rows, nominal=frozenset(nominal))
