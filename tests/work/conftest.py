"""Plans for the tests to work in."""

import pytest
from support import AGENT


@pytest.fixture
def plan(home, akw):
    akw("plan", "create", "--title", "Move the queue", "--name", "queue", "--spec", "Use Redis.", env=AGENT)
    return home.json("plan", "approve")


@pytest.fixture
def started(akw):
    akw("ledger", "init", "Queue", "--objective", "No job is lost")
