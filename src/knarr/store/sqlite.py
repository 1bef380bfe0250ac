"""The SQLite driver: connections, transactions, migrations, and telling live workers from dead ones."""

import json
import os
import re
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from knarr.errors import Invalid, Unavailable
from knarr.store import queries

if TYPE_CHECKING:
    from filelock import BaseFileLock

DATABASE_FILE = "knarr.db"
BUSY_SECONDS = 60


class SqliteConnection:
    def __init__(self, path: Path) -> None:
        self.raw = sqlite3.connect(
            path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False, cached_statements=256
        )
        # Full sync is what lets an acknowledged write survive a power cut as well as a crash.
        self.raw.executescript(
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;"
            "PRAGMA journal_size_limit = 4194304;"
        )

    def execute(self, name: str, values: Mapping[str, Any]) -> list[Any]:
        sql, lists = _in_dialect(name, "visible_owners" in values)
        if lists:
            values = {**values, **{key: json.dumps(list(values[key])) for key in lists}}
        return self.raw.execute(sql, values).fetchall()

    def execute_many(self, name: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self.raw.executemany(_in_dialect(name)[0], rows)

    def erase(self, where: Mapping[str, str]) -> None:
        self.raw.execute("PRAGMA defer_foreign_keys = ON")  # until the commit, so the tables can go in any order
        condition = " AND ".join(f"{column} = :{column}" for column in where)
        for (table,) in self.raw.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            columns = {name for (name,) in self.raw.execute("SELECT name FROM pragma_table_info(?)", [table])}
            if columns >= where.keys():
                self.raw.execute(f'DELETE FROM "{table}" WHERE {condition}', where)


class Sqlite:
    """One writer and a pool of readers on the database in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._path = folder / DATABASE_FILE
        self._readers: list[SqliteConnection] = []
        self._closed = False
        # Threads queue here, because SQLite's own way to wait is to sleep and look again.
        self._write_lock = threading.Lock()
        with self._translated_errors():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._writer = SqliteConnection(self._path)
            try:
                self.format = self._migrate()
            except BaseException:
                self._writer.raw.close()
                raise

    @contextmanager
    def reading(self) -> Iterator[SqliteConnection]:
        with self._translated_errors():
            try:
                connection = self._readers.pop()
            except IndexError:
                connection = SqliteConnection(self._path)
            connection.raw.execute("BEGIN")
            try:
                yield connection
            finally:
                connection.raw.rollback()
                self._readers.append(connection)
                if self._closed:
                    self._close_readers()

    @contextmanager
    def writing(self) -> Iterator[SqliteConnection]:
        with self._write_lock, self._translated_errors(), self._writer.raw:
            self._writer.raw.execute("BEGIN IMMEDIATE")
            yield self._writer

    def lock(self, name: str) -> "BaseFileLock":
        """A lock across processes. The operating system releases it when its holder dies."""
        from filelock import FileLock

        return FileLock(self.folder / "locks" / name, thread_local=False)

    @contextmanager
    def presence(self) -> Iterator[str]:
        """A name for a worker that `is_present` confirms for as long as this block, and its process, last."""
        worker = f"worker-{os.urandom(8).hex()}"
        lock = self.lock(worker)
        with ExitStack() as stack:
            stack.callback(Path(lock.lock_file).unlink, missing_ok=True)
            stack.enter_context(lock)
            yield worker

    def is_present(self, worker: str) -> bool:
        from filelock import Timeout

        lock = self.lock(worker)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return True
        lock.release()
        Path(lock.lock_file).unlink(missing_ok=True)
        return False

    def close(self) -> None:
        with self._write_lock:
            self._closed = True
            self._close_readers()
            self._writer.raw.close()

    def _close_readers(self) -> None:
        with suppress(IndexError):  # other threads take from the pool too, so its length says nothing
            while True:
                self._readers.pop().raw.close()

    def _migrate(self) -> int:
        steps = queries.migrations()
        if self._stored_format(len(steps)) < len(steps):
            with self.lock("migration"):
                self._path.chmod(0o600)
                self._writer.raw.execute("PRAGMA journal_mode = WAL")
                for done in range(self._stored_format(len(steps)), len(steps)):
                    # A step and the new version commit together, so a kill leaves one format or the next.
                    step, record = steps[done].read_text("utf-8"), f"PRAGMA user_version = {done + 1}"
                    self._writer.raw.executescript(f"BEGIN IMMEDIATE;\n{step}\n;{record}; COMMIT")
                self._describe_indexes()
        return len(steps)

    def _describe_indexes(self) -> None:
        """Left to guess, the planner takes `account = ?` to be selective, and walks a whole account for one id."""
        self._writer.raw.executescript(
            """
            ANALYZE sqlite_schema;
            DELETE FROM sqlite_stat1;
            INSERT INTO sqlite_stat1 (tbl, idx, stat)
            SELECT tbl_name, name, '1000000 1000000 2' FROM sqlite_schema AS indexes
            WHERE type = 'index' AND (SELECT name FROM pragma_index_info(indexes.name) WHERE seqno = 0) = 'account';
            ANALYZE sqlite_schema;
            """
        )

    def _stored_format(self, newest: int) -> int:
        stored: int = self._writer.raw.execute("PRAGMA user_version").fetchone()[0]
        if stored > newest:
            raise Invalid(
                f"The store in {self.folder} has format {stored}, from a newer knarr; this one reads up to {newest}. "
                "Upgrade knarr to open it."
            )
        return stored

    @contextmanager
    def _translated_errors(self) -> Iterator[None]:
        if self._closed:
            raise Invalid("This store has been closed. Open it again with knarr.open().")
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # a fault in knarr, which a polite message would only hide
        except (sqlite3.DatabaseError, OSError) as error:
            raise Unavailable(f"Cannot use the store in {self.folder}: {error}") from error


@cache
def _in_dialect(name: str, with_grants: bool = False) -> tuple[str, list[str]]:
    sql = queries.statement(name, with_grants)
    takes_list = re.compile(r"IN \(:(\w+)\)")
    return takes_list.sub(r"IN (SELECT value FROM json_each(:\1))", sql), takes_list.findall(sql)
