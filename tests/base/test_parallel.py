import operator
import os
import subprocess
import sys

import pytest

from akw.base import parallel
from akw.base.errors import Unavailable


def test_results_keep_their_order_and_come_from_other_processes():
    assert list(parallel.in_order(abs, range(-30, 0), 2)) == list(range(30, 0, -1))
    assert os.getpid() not in parallel.in_order(operator.call, [os.getpid], 1)


def test_a_failure_is_raised_in_the_caller():
    with pytest.raises(ValueError, match="nonsense"):
        list(parallel.in_order(int, ["1", "nonsense"], 1))


def test_a_worker_that_dies_is_reported():
    with pytest.raises(Unavailable, match="worker process ended"):
        list(parallel.in_order(os._exit, [1], 1))


def test_workers_run_neither_the_callers_script_nor_a_module_in_its_folder(home):
    script = home.root / "job.py"
    script.write_text("from akw.base import parallel\nprint('started')\nprint(*parallel.in_order(abs, [-1, -2], 2))")
    (home.project / "random.py").write_text("raise SystemExit('the project was imported')")

    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60)

    assert (ran.stdout, ran.stderr) == ("started\n1 2\n", "")


def test_workers_end_when_their_caller_is_killed():
    code = "import time\nfrom akw.base import parallel\nfor _ in parallel.in_order(time.sleep, [0, 600], 1): print()"
    with subprocess.Popen([sys.executable, "-uc", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as caller:
        caller.stdout.readline()
        caller.kill()

        assert caller.communicate(timeout=30)[0] == b""  # It returns only when no worker holds the pipe.
