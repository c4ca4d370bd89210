import subprocess
import sys

# DuckDB turns an interrupt into an error of its own, which the watch would take for a failed query.
DURING_A_QUERY = """
import os, signal, sys, threading
import duckdb
from akw.__main__ import main
from akw.watch.prompts import Prompts

def rehearse(self, space):
    db = duckdb.connect(config={"threads": 1})
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
    db.execute("SELECT sum(hash(range)) FROM range(1e13::BIGINT)").fetchall()

Prompts.rehearse = rehearse
sys.argv = ["akw", "watch"]
main()
"""


def test_a_watch_ends_on_a_signal_that_comes_during_a_query(home, akw):
    command = [sys.executable, "-c", DURING_A_QUERY]
    ran = subprocess.run(command, env=home.environment, capture_output=True, text=True, timeout=30)

    assert (ran.returncode, ran.stderr) == (0, "")
