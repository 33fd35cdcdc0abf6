"""The store of features and of trials: an SQLite file of checksummed entries that threads and processes can share.

Everything in it can be computed again, so a damaged entry counts as missing and a damaged file is set aside.
"""

import errno
import logging
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from awtsl_core.errors import StorageError
from awtsl_core.runtime.workspace import workspace

T = TypeVar("T")

#: Of the feature store. It is in the file's name, so that releases with other formats never touch each other's files.
FORMAT_VERSION = 1

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = "CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum INTEGER, value BLOB)"
_BATCH = 500
_WRITE_VERSION_AT = 18  # the byte of SQLite's header that is 1 or 2 in a file that may be written

#: A lock that another program holds is waited for in silence, then with a word, and at last given up.
_QUIET_SECONDS, _MOST_SECONDS = 2, 60
WAITING = "Waiting for the {}, which another program has locked."

#: Set while that wait lasts, for a page to show.
locked = threading.Event()
_log = logging.getLogger("awtsl")

# SQLite makes a thread that finds the file locked sleep and try again; within a process, a lock is quicker.
_one_thread = threading.Lock()


class Store:
    """Bytes by key. Each call opens the file anew, so the file may be deleted or replaced at any time."""

    def __init__(self, path: Path, title: str) -> None:
        self.path, self._title = path, title

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that exist and pass their checksums."""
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

    def put(self, entries: Mapping[str, bytes | None]) -> None:
        """Keep all of these, or none of them if the process is killed meanwhile. None deletes an entry."""
        rows = [(key, _checksum(key, value), value) for key, value in entries.items() if value is not None]
        deleted = [(key,) for key, value in entries.items() if value is None]

        def write(database: sqlite3.Connection) -> None:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            database.executemany("DELETE FROM entries WHERE key = ?", deleted)

        if entries:
            self._use(write)

    def _use(self, action: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with _one_thread:
                try:
                    return self._when_unlocked(action)
                except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                    if not self._is_damage(error):
                        raise
                    self._set_aside()
                    return self._when_unlocked(action)
        except (sqlite3.DatabaseError, OSError) as error:
            raise storage_error(self.path.parent, error) from None

    def _when_unlocked(self, action: Callable[[sqlite3.Connection], T]) -> T:
        deadline = time.monotonic() + _MOST_SECONDS
        try:
            while time.monotonic() < deadline:
                try:
                    return self._transact(action)
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY:
                        raise
                    if not locked.is_set():
                        _log.warning(WAITING.format(self._title))
                    locked.set()
        finally:
            locked.clear()
        raise StorageError(
            f"Another program has kept {self.path} locked for {_MOST_SECONDS} s; close it, or stop the other awtsl, "
            "then try again."
        )

    def _transact(self, action: Callable[[sqlite3.Connection], T]) -> T:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.path, timeout=_QUIET_SECONDS)) as database, database:
            database.text_factory = bytes  # damaged text may not be UTF-8
            database.execute(_SCHEMA)
            return action(database)

    def _is_damage(self, error: Exception) -> bool:
        """SQLite's generic codes may mean damage or a passing fault, so for those the file itself is examined."""
        code = _code(error)
        if code == sqlite3.SQLITE_READONLY:  # one damaged byte of the header says so, whatever the permissions
            with self.path.open("rb") as file:
                return file.read(100)[_WRITE_VERSION_AT] > 2
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG):
            return not self._is_intact()
        return code in _DAMAGED

    def _is_intact(self) -> bool:
        try:
            with closing(sqlite3.connect(self.path)) as database:
                columns = [column[1] for column in database.execute("PRAGMA table_info(entries)")]
                verdict = database.execute("PRAGMA integrity_check(1)").fetchone()[0]
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            return _code(error) not in _DAMAGED and str(error) != "unsupported file format"
        return verdict == "ok" and columns in ([], ["key", "checksum", "value"])

    def _set_aside(self) -> None:
        aside = self.path.with_suffix(f".damaged-{time.time_ns()}.sqlite")
        with suppress(FileNotFoundError):  # another process may have just done it
            self.path.rename(aside)
            _log.warning("The %s was damaged, so a new one is started. The old one is kept as %s.", self._title, aside)


def feature_store() -> Store:
    return Store(workspace.home / "features" / f"store-v{FORMAT_VERSION}.sqlite", "feature store")


def storage_error(folder: Path, error: Exception) -> StorageError:
    """What to tell the user when something cannot be kept under `AWTSL_HOME`."""
    reason = getattr(error, "strerror", None) or error
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or _code(error) == sqlite3.SQLITE_FULL
    remedy = "free some disk space" if full else "check that folder"
    return StorageError(
        f"Nothing more can be saved in {folder} ({reason}); {remedy} or set AWTSL_HOME to another, then try again."
    )


def _checksum(key: str, value: bytes) -> int:
    """Covers the key too, so that a damaged index cannot hand over another clip's features."""
    return zlib.crc32(value, zlib.crc32(key.encode()))


def _code(error: Exception) -> int:
    """SQLite's primary result code. An error with none comes from decoding damaged text."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
