"""A digest of the code that produces predictions."""

from functools import cache
from pathlib import Path

from awtsl_core.runtime.cache import digest


@cache
def code_version() -> str:
    """Changes with any code that a fit runs, so that a stored or remote trial never comes from another solver."""
    root = Path(__file__).parents[1]
    files = [*sorted(root.glob("methods/*.py")), *sorted(root.glob("experiments/*.py"))]
    files += [root / "studies" / name for name in ("trials.py", "circular.py")]
    return digest(*(file.read_text("utf-8") for file in files))[:16]
