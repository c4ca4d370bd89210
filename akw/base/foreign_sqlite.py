"""Reading another program's SQLite database without changing a byte of it or beside it."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Even a read-only connection writes beside a database that has a log, so such a one is read from a copy."""
    with tempfile.TemporaryDirectory(prefix="akw-") as scratch:
        if os.path.isfile(f"{path}-wal") and os.path.getsize(f"{path}-wal"):
            shutil.copyfile(f"{path}-wal", os.path.join(scratch, "copy.db-wal"))
            name = Path(shutil.copyfile(path, os.path.join(scratch, "copy.db"))).as_uri()
        else:
            name = f"{Path(path).absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(name, uri=True)) as db:
            db.row_factory, db.text_factory = sqlite3.Row, lambda data: data.decode(errors="replace")
            yield db
