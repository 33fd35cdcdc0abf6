"""Install the explorer into `.venv` beside this file, then open it, or test it.

    python bootstrap.py [ARGUMENTS OF awtsl]
    python bootstrap.py test [ARGUMENTS OF pytest]

It needs nothing but Python 3.11 or later.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Skipped when this set has been installed since the dependencies last changed."""
    listed = b"".join((ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml"))
    stamp = VENV / f"installed-{hashlib.sha256(listed + extras.encode() + bytes(ROOT)).hexdigest()[:12]}"
    if stamp.exists() and PYTHON.exists():
        return
    print("Installing into .venv; this happens once.", file=sys.stderr, flush=True)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    if subprocess.call(
        [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr
    ):
        sys.exit("The installation failed; pip's message is above.")
    stamp.touch()


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"This needs Python 3.11 or later, and is running on {sys.version.split()[0]}.")
    if arguments[:1] == ["test"]:
        install("[test,lint]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "2", "--dist", "worksteal", *arguments[1:]], cwd=ROOT)
    install("")
    command = [str(PYTHON), "-m", "awtsl_core", *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)  # so that stopping this process stops the app
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
