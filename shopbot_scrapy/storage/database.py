"""The SQLite file beside the learned shops. Any number of processes may use it at once."""

import math
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from importlib.resources import files
from pathlib import Path

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.identities import Identities

FILE_NAME = "shopbot.sqlite3"
BUSY_SECONDS = 5
_IMPATIENT_SECONDS = 30
_found_locked_at: dict[Path, float] = {}


class Database(sqlite3.Connection):
    identities: Identities


@contextmanager
def transaction(folder: Path) -> Iterator[Database]:
    """A connection whose writes are all on disk when the block ends, or none of them."""
    path, obstacle = folder / FILE_NAME, None
    try:
        folder.mkdir(parents=True, exist_ok=True)
        connection, obstacle = _connect(path)
        with closing(connection):
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            if _version(connection) != len(migrations()):
                _migrate(connection, path)
            connection.identities = Identities(connection, folder)
            with connection:
                yield connection
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            _found_locked_at[path] = time.monotonic()
        raise StorageError(f"cannot use {path}: {obstacle or error}") from None


def execute(folder: Path, statement: str, values: Sequence[object] | Mapping[str, object] = ()) -> list[sqlite3.Row]:
    """One statement, as a transaction of its own."""
    with transaction(folder) as database:
        return database.execute(statement, values).fetchall()


def execute_many(folder: Path, statement: str, rows: Iterable[Sequence[object]]) -> None:
    with transaction(folder) as database:
        database.executemany(statement, rows)


def tables_by_shop(database: sqlite3.Connection) -> set[str]:
    query = """
        SELECT tables.name FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns
        WHERE tables.type = 'table' AND columns.name = 'shop'
    """
    return {table for (table,) in database.execute(query)}


def _connect(path: Path) -> tuple[Database, sqlite3.Error | None]:
    """And what keeps it from writing. Even to read, SQLite makes files beside it, unless told that it cannot change."""
    connection = sqlite3.connect(path, timeout=_patience(path), isolation_level="IMMEDIATE", factory=Database)
    try:
        _version(connection)
    except sqlite3.Error as error:
        connection.close()
        log = path.with_name(f"{FILE_NAME}-wal")
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY or (log.exists() and log.stat().st_size):
            raise
        return sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, factory=Database), error
    return connection, None


def _patience(path: Path) -> float:
    """A lock that has outlasted one wait is not waited for again by each of a run's writes."""
    was_locked = time.monotonic() - _found_locked_at.get(path, -math.inf) < _IMPATIENT_SECONDS
    return BUSY_SECONDS / 50 if was_locked else BUSY_SECONDS


@cache
def migrations() -> list[str]:
    """The scripts that build the schema, in order. The schema's version is the number of them that have run."""
    scripts = sorted(files(__package__).joinpath("migrations").iterdir(), key=lambda script: script.name)
    return [script.read_text(encoding="utf-8") for script in scripts]


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: Path) -> None:
    from filelock import FileLock  # slow to import, and seldom needed

    # SQLite's own lock will not do: it cannot be waited for while the journal mode changes.
    with FileLock(path.with_name(f".{FILE_NAME}.lock"), timeout=BUSY_SECONDS):
        version = _version(connection)
        if version > len(migrations()):
            raise StorageError(f"{path} was written by a later ShopBot; upgrade to use it")
        # It comes to hold notification addresses, which are secrets.
        path.chmod(0o600)
        connection.execute("PRAGMA journal_mode = WAL")
        pending = "\n".join(migrations()[version:])
        connection.executescript(f"BEGIN IMMEDIATE;\n{pending}\nPRAGMA user_version = {len(migrations())};\nCOMMIT;")
