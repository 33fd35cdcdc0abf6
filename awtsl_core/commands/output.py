"""What commands write: progress to standard error, results to standard output or a file."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from awtsl_core.errors import InputError
from awtsl_core.jobs import Progress


@contextmanager
def progress_bar(title: str = "Extracting", unit: str = "clip") -> Iterator[Progress]:
    """A bar for each stretch of work that lasts more than a second, if standard error is a terminal."""
    bars: list[tqdm] = []

    def report(done: int, total: int) -> None:
        if not bars or total != bars[-1].total or done < bars[-1].n:
            for bar in bars:
                bar.close()
            bars[:] = [tqdm(desc=title, total=total, initial=done, unit=unit, delay=1, leave=False, disable=None)]
        bars[-1].update(done - bars[-1].n)

    try:
        yield report
    finally:
        for bar in bars:
            bar.close()


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False))


def tell(message: str) -> None:
    print(message, file=sys.stderr)


def check_output(path: Path | None, *inputs: str) -> None:
    """Refuse, before the work starts, a file that cannot be written or that is one of the inputs."""
    if path is None:
        return
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise InputError(f"Cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}.")
    if path.resolve() in [Path(name).resolve() for name in inputs]:
        raise InputError(f"{path} is one of the inputs; choose another name for the output.")
