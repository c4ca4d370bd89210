"""Importing and exporting Stateframe's files."""

import itertools
import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AGENT, shared
from work_support import sample_ledger, with_item_retired, work_pages

_names = itertools.count()

_PIECES = [
    "## Rationale",
    "\n",
    "\r",
    " ",
    "---",
    "```",
    "#tag",
    "[[x]]",
    "null",
    "~",
    ": ",
    '"',
    "\\",
    "\0",
    "é",
    "\u2028",
]


def test_stateframes_example_round_trips(home, akw):
    source = shared("data/stateframe/task.ledger.json")
    akw("ledger", "import", source)

    assert home.json("ledger", "export") == json.loads(source.read_text())
    assert home.json("ledger", "import", source)["items"] == 0
    assert home.json("ledger", "commit-candidates", source.with_name("candidates.json"))["duplicates"] == 6
    assert home.json("handoff")["confidence_floor"] == 0.9
    akw("ledger", "supersede", home.json("ledger", "list")[0]["id"], "Something else")
    schema = json.loads(source.with_name("task.ledger.schema.json").read_text())
    jsonschema.validate(home.json("ledger", "export"), schema, format_checker=jsonschema.FormatChecker())


@settings(max_examples=40)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), min_size=1, max_size=6).map("".join).filter(bool))
def test_any_text_round_trips(home, akw, text):
    name = f"plan{next(_names)}"
    ledger = sample_ledger(text, name)
    akw("ledger", "import", "-", "--plan", name, stdin=json.dumps(ledger))

    assert home.json("ledger", "export", "--plan", name) == ledger


@pytest.mark.parametrize(
    ("spoil", "named"),
    [
        (lambda data: data["task"].update(extra=1), "extra"),
        (lambda data: data["task"].update(created_at="2026-13-45T00:00:00Z"), "task.created_at"),
        (lambda data: data["state_items"][0].update(confidence=2), "state_items.0.confidence"),
        (lambda data: data["state_items"][0].update(status="deprecated"), "superseded_in_commit"),
        (lambda data: data["state_items"].append(data["state_items"][0]), "twice"),
        (lambda data: data["state_items"][0].update(correction_of=data["state_items"][0]["id"]), "cycle"),
        (lambda data: data["commits"][0].update(parent_commit_id=data["task"]["id"]), "names nothing"),
    ],
)
def test_a_bad_ledger_is_refused_whole(home, akw, spoil, named):
    data = sample_ledger()
    spoil(data)

    assert named in akw("ledger", "validate", "--file", "-", stdin=json.dumps(data), code=1).stdout
    assert named in akw("ledger", "import", "-", stdin=json.dumps(data), code=1).stderr
    assert home.json("plan", "list") == []


def test_bad_candidates_are_dropped_and_the_rest_added_once(home, akw, started):
    good = {
        "client_id": "1",
        "type": "decision",
        "content": "Redis",
        "rationale": None,
        "confidence": 0.9,
        "provenance": "p",
    }
    data = {"task_id": home.json("ledger", "export")["task"]["id"], "created_at": "2026-05-20T16:30:00Z"}
    data |= {"session_tool": "t", "session_summary": "s", "requested_next_action": "Go on"}
    text = json.dumps(data | {"items": [good, good, good | {"confidence": 0.2}, 7]})

    first, second = (home.json("ledger", "commit-candidates", "-", stdin=text) for _ in range(2))
    assert (len(first["items"]), len(first["dropped"]), second["items"]) == (1, 2, [])
    assert "Go on" in akw("handoff").stdout


def test_an_agents_import_that_would_retire_a_locked_item_writes_nothing(home, akw):
    akw("ledger", "import", "-", "--plan", "queue", stdin=json.dumps(sample_ledger()))
    pages = work_pages(home)
    later = json.dumps(with_item_retired(sample_ledger()))

    assert "curator" in akw("ledger", "import", "-", stdin=later, env=AGENT, code=1).stderr
    assert work_pages(home) == pages
    assert home.json("ledger", "import", "-", stdin=later) == {"plan": "queue", "commits": 1, "items": 1}
