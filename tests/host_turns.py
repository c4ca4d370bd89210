"""The turns in a host's transcript, and those in the journal, in a form to compare."""

import pytest

import akw
from akw import hosts
from akw.hosts import transcript


def read(host, path):
    return list(transcript.turns(hosts.load_history(host).read(str(path), pytest.fail)))


def said(turns):
    return [[(entry.kind, entry.text) for entry in turn.entries] for turn in turns]


def stored(home):
    """The entries of each turn in the journal."""
    by_turn = {}
    with akw.open() as memory:
        for turn, kind, text in memory._space.journal.execute("SELECT turn_id, kind, text FROM entries ORDER BY id"):
            by_turn.setdefault(turn, []).append((kind, text))
    return list(by_turn.values())
