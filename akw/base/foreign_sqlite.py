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
    """Open a database for reading.

    Even a read-only connection writes beside a database that has a log, so such a one is read from a copy.
    """
    log = f"{path}-wal"
    with tempfile.TemporaryDirectory(prefix="akw-") as scratch:
        if os.path.isfile(log) and os.path.getsize(log):
            copy = os.path.join(scratch, "copy.db")
            shutil.copyfile(log, f"{copy}-wal")
            shutil.copyfile(path, copy)
            uri = Path(copy).as_uri()
        else:
            uri = f"{Path(path).absolute().as_uri()}?immutable=1"
        with closing(sqlite3.connect(uri, uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            yield db
