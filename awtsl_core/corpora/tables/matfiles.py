"""The variables in a MATLAB file of any version: arrays of numbers, and vectors of text."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from awtsl_core.corpora import limits

Variables = dict[str, np.ndarray]


def read_variables(path: Path) -> Variables:
    """Numbers keep their two dimensions; text has one. A structure's fields count as variables."""
    from scipy.io import matlab

    with path.open("rb") as file:
        if matlab.matfile_version(file)[0] == 2:
            return _hdf5_variables(path)
        limits.check_shape(0, 0, sum(math.prod(shape) for _, shape, _ in matlab.whosmat(file)))
        loaded = matlab.loadmat(file)
    return dict(pair for name, value in loaded.items() if not name.startswith("__") for pair in _plain(name, value))


def _plain(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if hasattr(value, "toarray"):
        limits.check_shape(0, 0, math.prod(value.shape))
        value = value.toarray()
    if type(value) is not np.ndarray:  # MATLAB's own objects, which only MATLAB can open
        return
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _plain(f"{name}.{field}", value[field].item())
    elif value.dtype.kind in "biuf" and value.ndim == 2:
        yield name, value
    elif value.dtype.kind == "U":
        yield name, np.char.strip(value.ravel())
    elif value.dtype.kind == "O" and value.size in value.shape and all(np.size(cell) <= 1 for cell in value.flat):
        yield name, np.array([str(np.ravel(cell)[0]) if np.size(cell) else "" for cell in value.flat])


def _hdf5_variables(path: Path) -> Variables:
    """Version 7.3 is HDF5, with every array transposed and text as 16-bit codes."""
    import h5py

    variables: Variables = {}
    cells = 0

    def read(node: Any) -> np.ndarray:
        nonlocal cells
        # HDF5 lets an array's bytes lie in any other file on the machine.
        if not isinstance(node, h5py.Dataset) or node.external or node.is_virtual or node.attrs.get("MATLAB_empty"):
            return np.empty((0, 0))
        cells += node.size
        limits.check_shape(0, 0, cells)
        return np.atleast_2d(node[()]).T if node.dtype.kind in "biufO" else np.empty((0, 0))

    def texts(node: Any) -> list[str]:
        if node.attrs.get("MATLAB_class") == b"char":
            return [codes.astype("<u2").tobytes().decode("utf-16-le").strip() for codes in read(node)]
        return [str(number) for number in read(node).flat[:1]]

    def visit(name: str, node: Any) -> None:
        if name.startswith("#") or not isinstance(node, h5py.Dataset) or "MATLAB_object_decode" in node.attrs:
            return
        name = name.replace("/", ".")
        if h5py.check_ref_dtype(node.dtype):
            variables[name] = np.array(["".join(texts(node.file[link])) for link in read(node).flat])
        elif node.attrs.get("MATLAB_class") == b"char":
            variables[name] = np.array(texts(node))
        elif node.dtype.kind in "biuf" and node.ndim == 2:
            variables[name] = read(node)

    with h5py.File(path, "r") as file:
        file.visititems(visit)  # follows no link out of the file
    return variables
