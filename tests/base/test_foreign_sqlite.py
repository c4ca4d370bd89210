import subprocess
import sys

import pytest

from akw.base import foreign_sqlite

WRITER = """
import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE said (text); INSERT INTO said VALUES ('in the log')")
print(flush=True)
input()
"""


@pytest.mark.parametrize("writer_is", ["running", "killed", "killed, and its index is gone"])
def test_a_database_with_a_log_is_read_whole_and_left_as_it_is(tmp_path, writer_is):
    path = tmp_path / "state.db"
    with subprocess.Popen(
        [sys.executable, "-c", WRITER, path], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as writer:
        writer.stdout.readline()
        if writer_is != "running":
            writer.kill()
            writer.wait()
        if "gone" in writer_is:
            (tmp_path / "state.db-shm").unlink()
        before = {file: file.read_bytes() for file in tmp_path.glob("state*")}

        with foreign_sqlite.opened(str(path)) as db:
            assert db.execute("SELECT text FROM said").fetchone()["text"] == "in the log"
            is_in_place = db.execute("PRAGMA database_list").fetchone()["file"] == str(path)

        assert {file: file.read_bytes() for file in tmp_path.glob("state*")} == before
        assert is_in_place == ("gone" not in writer_is)
        writer.kill()
