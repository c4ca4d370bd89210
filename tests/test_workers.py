import operator
import os

import pytest

from akw.base import parallel


def test_results_keep_their_order_and_come_from_other_processes():
    assert list(parallel.in_order(abs, range(-30, 0), 2)) == list(range(30, 0, -1))
    assert os.getpid() not in parallel.in_order(operator.call, [os.getpid], 1)


def test_a_failure_is_raised_in_the_caller():
    with pytest.raises(ValueError, match="nonsense"):
        list(parallel.in_order(int, ["1", "nonsense"], 1))
