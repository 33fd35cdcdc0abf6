"""The feature store: an SQLite file of checksummed entries, which threads and processes can share.

Everything in it can be computed again, so a damaged entry counts as missing and a damaged file is replaced.
"""

import os
import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from awtsl_core.errors import InputError
from awtsl_core.home import home

T = TypeVar("T")

#: In the file's name, so that releases with different formats never touch each other's files.
FORMAT_VERSION = 1

_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB)"
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG}
_BATCH = 500

# SQLite makes a thread that finds the file locked sleep and try again; within a process, a lock is quicker.
_one_thread = threading.Lock()


class Store:
    """Bytes by key. Each call opens the file anew, so the file may be deleted or replaced at any time."""

    def __init__(self) -> None:
        self.path = home() / "features" / f"store-v{FORMAT_VERSION}.sqlite"

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and sound."""
        wanted = list(keys)

        def read(database: sqlite3.Connection) -> dict[str, bytes]:
            found = {}
            for start in range(0, len(wanted), _BATCH):
                batch = {key.encode(): key for key in wanted[start : start + _BATCH]}
                query = f"SELECT key, checksum, value FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                for key, checksum, value in database.execute(query, list(batch.values())):
                    if key in batch and isinstance(value, bytes) and checksum == _checksum(batch[key], value):
                        found[batch[key]] = value
            return found

        return self._use(read)

    def put(self, entries: Mapping[str, bytes]) -> None:
        """Keep all of these, or none of them if the process is killed meanwhile."""
        rows = [(key, _checksum(key, value), value) for key, value in entries.items()]
        if rows:
            self._use(lambda database: database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows))

    def _use(self, action: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with _one_thread:
                try:
                    return self._transact(action)
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                    if not self._is_damage(error):
                        raise
                    self.path.unlink(missing_ok=True)
                    return self._transact(action)
        except (sqlite3.DatabaseError, OSError) as error:
            raise storage_error(self.path.parent, error) from None

    def _is_damage(self, error: Exception) -> bool:
        code = _code(error)
        # One damaged byte of the header marks the file as read-only, whatever its permissions.
        return code in _DAMAGED or (code == sqlite3.SQLITE_READONLY and os.access(self.path, os.W_OK))

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=60)) as database, database:
            database.text_factory = bytes  # damaged text may not be UTF-8
            database.execute(_SCHEMA)
            return action(database)


def storage_error(folder: Path, error: Exception) -> InputError:
    """What to tell the user when something cannot be kept under `home()`."""
    reason = getattr(error, "strerror", None) or error
    return InputError(
        f"Nothing more can be saved in {folder} ({reason}); free some disk space or set AWTSL_HOME to another "
        "folder, then try again."
    )


def _checksum(key: str, value: bytes) -> int:
    """Covers the key too, so that a damaged index cannot hand over another clip's features."""
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _code(error: Exception) -> int:
    """SQLite's primary result code. An error with none comes from decoding damaged text."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
