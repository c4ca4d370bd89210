"""A watch from release 0.3.0 runs on after an upgrade. It holds the lock, and notes no process."""

import os
import sys

from search_pages import write_note

from akw.base.locks import locked


def test_the_index_survives_beside_it_and_each_command_says_how_to_end_it(home, akw):
    index = home.data / "index"
    index.mkdir(exist_ok=True)
    theirs = index / "1.v9.duckdb"
    theirs.touch()
    write_note(home, "raven", "A raven.")
    advice = f"kill {os.getpid()}" if sys.platform == "linux" else "where you started it"

    with locked(str(home.data / "watch.lock"), wait=0, what="the socket"):
        assert home.found("raven")
        assert theirs.exists()  # It would build that again.
        for part in set(index.glob("*.duckdb")) - {theirs}:  # As it does after each of its builds.
            part.unlink()
        checks = {check["name"]: check for check in home.json("doctor")["checks"]}

        assert "up to date" in checks["index"]["detail"]
        assert (checks["watch"]["status"], advice in checks["watch"]["remedy"]) == ("warning", True)
        assert advice in akw("watch", "--stop", code=1).stderr

    write_note(home, "rook", "A rook.")
    assert home.found("rook")
    assert not theirs.exists()
    assert "An older" not in akw("doctor").stdout
