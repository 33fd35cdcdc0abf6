"""The one way that a file is written: whole or not at all, and never over something that the run read."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from awtsl_core.errors import InputError


def check_output(path: Path, inputs: Iterable[str | Path] = ()) -> None:
    """Refuse a file that cannot be written, or that is one of `inputs` under any name or link.

    Args:
        path: The file to write.
        inputs: The files that the run reads.

    Raises:
        InputError: With the file's name and the reason.

    Example:
        >>> check_output(Path("predictions.csv"), ["labels.csv"])
    """
    if path.is_dir() or not path.absolute().parent.is_dir():
        raise InputError(f"Cannot write {path}: {'it is a folder' if path.is_dir() else 'its folder does not exist'}.")
    if not path.is_file():
        return
    status = path.stat()
    for one in inputs:
        with suppress(OSError):
            if os.path.samestat(status, Path(one).stat()):
                raise InputError(f"{path} is one of the inputs; choose another name for the output.")
    if not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only.")


@contextmanager
def saving(path: Path, inputs: Iterable[str | Path] = ()) -> Iterator[BinaryIO]:
    """Open a new file, which takes the place of `path` only once it is whole and on the disk.

    A link is followed, and an older file's permissions are kept. A device or a pipe is written to directly.

    Args:
        path: The file to write.
        inputs: The files that the run read, which are never replaced.

    Yields:
        The file, open for bytes.

    Raises:
        InputError: It cannot be written, and what was at `path` is untouched.

    Example:
        >>> with saving(Path("scores.csv")) as file:
        ...     file.write(b"uar\\n0.5\\n")
    """
    check_output(path, inputs)
    try:
        with path.open("wb") if path.exists() and not path.is_file() else _replacing(path.resolve()) as file:
            yield file
    except BrokenPipeError:
        raise
    except OSError as error:
        kept = " The older file is unchanged." if path.is_file() else ""
        raise InputError(f"Cannot write {path}: {error.strerror or error}.{kept}") from error


@contextmanager
def _replacing(path: Path) -> Iterator[BinaryIO]:
    partial = path.with_name(f".awtsl-{secrets.token_hex(8)}.partial")
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # there may be no older file, or no permissions on this disk
                shutil.copymode(path, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
