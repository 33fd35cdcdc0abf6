"""A matrix of features and its vector of labels, in one MATLAB file or two."""

import io
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from awtsl_core.corpora import limits
from awtsl_core.corpora.files import is_clutter
from awtsl_core.corpora.tables import matfiles
from awtsl_core.corpora.tables.columns import FILE, key
from awtsl_core.corpora.tables.content import Content, finite_float32, listed
from awtsl_core.corpora.tables.matfiles import Variables
from awtsl_core.errors import InputError

_LABELS = re.compile(r"lab|gnd|class|emo(?!db|vo)|^targets?$|^y|(?<![a-z])y$", re.IGNORECASE)
_SPEAKERS = re.compile(r"speaker|spk|subj|actor", re.IGNORECASE)
_NAMES = re.compile(r"(feat|col|attr|var).*names?$", re.IGNORECASE)
_ROLE_WORDS = re.compile(r"features?|feats?|fea|fts|data|labels?|lab|gnd|(?<![a-z])[xy]|[xy]$")
#: openSMILE's sets, with and without a column of labels. They show which way round an unlabelled matrix is.
_KNOWN_WIDTHS = {width + extra for width in (62, 88, 384, 988, 1582, 6373, 6552) for extra in (0, 1)}
_MOST_SECONDS = 300


def companions(path: Path) -> list[Path]:
    """The files beside this one that may hold its other half: `x_labels.mat` for `x_features.mat`, or the only one."""

    def subject(file: Path) -> str:
        return key(_ROLE_WORDS.sub("", file.stem.lower()))

    others = [file for file in path.parent.glob("*.[mM][aA][tT]") if file != path and not is_clutter(file.name)]
    namesakes = sorted(file for file in others if subject(file) == subject(path))
    return namesakes or [file for file in others if len(others) == 1 and "" in (subject(file), subject(path))]


def _matrices(variables: Variables) -> Variables:
    return {name: value for name, value in variables.items() if value.ndim == 2 and min(value.shape) > 1}


def _vectors(variables: Variables) -> Variables:
    return {name: value.ravel() for name, value in variables.items() if value.size > 1 and value.size in value.shape}


def _read_apart(path: Path) -> Variables:
    path.open("rb").close()  # so that a missing permission is not reported as damage
    command = [sys.executable, "-P", matfiles.__file__, str(path), str(limits.MAX_CELLS)]
    reader = subprocess.run(command, capture_output=True, timeout=_MOST_SECONDS, check=False)
    if reader.returncode == matfiles.TOO_LARGE:
        raise limits.too_many(limits.MAX_CELLS, "cells")
    if reader.returncode == matfiles.NO_H5PY:
        raise InputError("MATLAB's format 7.3 needs h5py; run pip install h5py, or save the file with -v7")
    reader.check_returncode()
    names, *values = np.load(io.BytesIO(reader.stdout), allow_pickle=False).values()
    return dict(zip(names.tolist(), values, strict=True))


def _variables(path: Path) -> Variables:
    """With one-hot labels turned into numbers from 1."""
    variables = _read_apart(path)
    for name, matrix in _matrices(variables).items():
        for axis in (0, 1):
            if _LABELS.search(name) and np.isin(matrix, (0, 1)).all() and (matrix.sum(axis) == 1).all():
                variables[name] = matrix.argmax(axis) + 1
    return variables


def read_matlab(path: Path) -> Content:
    variables, notes = _variables(path), []
    if not (_matrices(variables) and _vectors(variables)):
        for other in companions(path):
            more = _variables(other)
            if bool(_matrices(more)) != bool(_matrices(variables)):
                variables |= {f"{other.stem}.{name}" if name in variables else name: more[name] for name in more}
                notes.append(f"Read together with {other.name}.")
    matrices = _matrices(variables)
    if len(matrices) != 1:
        found = f"several matrices ({listed(list(matrices))})" if matrices else "no matrix of numbers"
        raise InputError(f"it holds {found}; save one corpus to a file, as one matrix and one vector of labels")
    [(matrix_name, matrix)] = matrices.items()
    vectors = _by_role(_vectors(variables), matrix.shape)

    lengths = {len(vector) for role, vector in vectors.items() if role != "names"}
    if lengths and (len(lengths) > 1 or not lengths <= set(matrix.shape)):
        counts = " and ".join(f"{len(vector)} {role}s" for role, vector in vectors.items() if role != "names")
        raise InputError(
            f"{matrix_name} is {matrix.shape[0]} × {matrix.shape[1]} but there are {counts}; give each clip one"
        )
    if lengths and matrix.shape[0] == matrix.shape[1]:
        raise InputError(f"{matrix_name} is square, so its clips may be rows or columns; save it as CSV, a row a clip")
    rows, columns = matrix.shape
    in_columns = columns in lengths if lengths else rows in _KNOWN_WIDTHS and columns not in _KNOWN_WIDTHS
    matrix = matrix.T if in_columns else matrix
    notes.append(f"Each {'column' if in_columns else 'row'} of {matrix_name} is taken as a clip.")
    limits.check_shape(*matrix.shape)
    texts = {role: [re.sub(r"^(\d+)\.0$", r"\1", str(cell)) for cell in vector] for role, vector in vectors.items()}
    names = texts.pop("names", [])
    return Content(finite_float32(matrix), names if len(names) == matrix.shape[1] else [], texts, notes)


def _by_role(vectors: Variables, shape: tuple[int, ...]) -> Variables:
    found: dict[str, list[str]] = {"label": [], "speaker": [], "file": [], "names": [], "": []}
    for name, vector in vectors.items():
        last = name.rpartition(".")[2]
        if _NAMES.search(last):
            found["names"].append(name)
        elif _SPEAKERS.search(last):
            found["speaker"].append(name)
        elif key(last) in FILE:
            found["file"].append(name)
        elif _LABELS.search(last):
            found["label"].append(name)
        elif len(np.unique(vector)) < len(vector) and (vector.dtype.kind == "U" or (vector % 1 == 0).all()):
            found[""].append(name)
    unnamed = found.pop("")
    labels = found["label"] or unnamed
    # A list of the classes' names often stands beside the labels.
    found["label"] = [name for name in labels if len(vectors[name]) in shape] or labels[:1]
    if len(found["label"]) > 1:
        raise InputError(f"{' and '.join(found['label'])} could each be the labels; keep only one")
    return {role: vectors[names[0]] for role, names in found.items() if names}
