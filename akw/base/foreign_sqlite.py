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

    One that is in use has a log and the log's index, and may be gigabytes long, so it is read in place. A log with no
    index is read from a copy, since even a read-only connection would write the index.
    """
    log = f"{path}-wal"
    with tempfile.TemporaryDirectory(prefix="akw-") as scratch:
        in_place = Path(path).absolute().as_uri()
        if not os.path.isfile(log) or not os.path.getsize(log):
            uri = f"{in_place}?immutable=1"
        elif os.path.isfile(f"{path}-shm"):
            uri = f"{in_place}?mode=ro&readonly_shm=1"
        else:
            copy = os.path.join(scratch, "copy.db")
            shutil.copyfile(log, f"{copy}-wal")
            shutil.copyfile(path, copy)
            uri = Path(copy).as_uri()
        with closing(sqlite3.connect(uri, uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            yield db
