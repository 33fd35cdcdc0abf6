"""Versions that users can install, and that work."""

from pathlib import Path

import h5py
import pytest
from packaging.requirements import Requirement

from awtsl_core import InputError, load_dataset

LINES = (Path(__file__).parents[1] / "requirements.txt").read_text().splitlines()
REQUIRED = {requirement.name: requirement for requirement in map(Requirement, LINES)}


@pytest.mark.parametrize(
    ("name", "version", "allowed"),
    [
        ("pyarrow", "21.0.0", False),  # it cannot leave a CSV's header unquoted
        ("av", "15.1.0", True),  # 18 has no wheel below macOS 14
        ("av", "19.1.0", True),
        ("opensmile", "2.7.0", False),  # its private members may change
    ],
)
def test_the_range_of_a_requirement(name, version, allowed):
    assert (version in REQUIRED[name].specifier) is allowed


def test_a_python_with_no_h5py_installs_and_says_what_one_format_needs(tmp_path, monkeypatch):
    marker = REQUIRED["h5py"].marker
    assert marker.evaluate({"python_version": "3.14"}) and not marker.evaluate({"python_version": "3.15"})
    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512):
        pass
    with (tmp_path / "new.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    (tmp_path / "h5py.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match="pip install h5py"):
        load_dataset(tmp_path / "new.mat")
