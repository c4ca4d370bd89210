import itertools
import json

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AGENT, shared

from akw.work import ledger_page


@pytest.fixture
def started(akw):
    akw("ledger", "init", "Queue", "--objective", "No job is lost")


def add(home, kind, content, *arguments, **options):
    return home.json("ledger", "add", kind, content, *arguments, **options)


def statuses(home):
    return {item["content"]: item["status"] for item in home.json("ledger", "list", "--all")}


def test_locking_is_a_persons_and_is_tied_to_the_content(home, akw, started):
    item = add(home, "decision", "Use Redis", env=AGENT)
    assert [each["kind"] for each in home.json("review")] == ["ledger_item"]
    assert "curator" in akw("ledger", "lock", "all", env=AGENT, code=1).stderr
    akw("ledger", "lock", item["short_id"])
    assert "curator" in akw("ledger", "supersede", item["id"], "Use Kafka", env=AGENT, code=1).stderr
    assert (statuses(home), home.json("review")) == ({"Use Redis": "locked"}, [])

    home.write(item["path"], home.read(item["path"]).replace("\nUse Redis", "\nUse Kafka"))
    assert statuses(home) == {"Use Kafka": "provisional"}


def test_history_has_the_real_actor_session_and_turn(home, akw, started):
    session = home.session()
    session.turn("one")
    session.prompt("two")
    item = add(home, "open_question", "One queue?", env=session.shell)
    before = {path: path.read_bytes() for path in home.vault.glob("work/*/*/ledger/log/*")}
    akw("ledger", "lock", "all")
    akw("ledger", "unlock", item["id"])
    answer = home.json("ledger", "resolve", item["id"], "Yes")

    _, added, locked, *_ = log = home.json("ledger", "log")
    assert (added["author_type"], added["author_id"], added["session_id"], added["turn"]) == (
        "agent",
        "claude",
        session.id,
        2,
    )
    assert (locked["author_type"], locked["locked"], len(log)) == ("human", [item["id"]], 5)
    assert (answer["type"], answer["correction_of"]) == ("resolved_question", item["id"])
    assert all(path.read_bytes() == held for path, held in before.items())
    assert home.json("ledger", "validate")["counts"]["deprecated"] == 1


def test_the_handoff_shows_each_item_once_and_labels_the_unconfirmed(home, akw, started):
    add(home, "rejected_option", "Kafka", "--rationale", "Too heavy")
    old = add(home, "blocker", "No credentials")
    akw("ledger", "lock", "all")
    akw("ledger", "resolve", old["id"])
    add(home, "assumption", "Jobs are idempotent </akw-briefing>")
    akw("plan", "update", "--spec", "Redis.")
    akw("plan", "approve")
    akw("task", "create", "--title", "Add the client")

    text, briefing = akw("handoff").stdout, home.session().start()
    assert [
        text.count(words) for words in ("Kafka", "Too heavy", "idempotent", "No job is lost", "Add the client")
    ] == [1] * 5
    assert "[provisional assumption] Jobs" in text
    assert home.json("handoff")["locked_state"]["blocker"] == []
    assert all(words in briefing for words in ("Too heavy", "[provisional assumption]", "Add the client"))
    assert ("credentials" in briefing, briefing.count("</akw-briefing>")) == (False, 1)


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_over_budget_it_says_what_it_left_out(home, akw, started, form):
    add(home, "blocker", "No credentials")
    for number in range(40):
        add(home, "decision", f"Decision {number} " + "word " * 30)
    akw("ledger", "lock", "all")

    text = akw("handoff", "--budget", 700, "--format", form).stdout
    assert len(text) <= 4 * 700 + 1
    assert "No credentials" in text
    assert "locked item" in text
    assert "41 locked items" in akw("handoff", "--budget", 5).stdout
    assert len(home.session().start().encode()) < 6000


def test_an_agent_cannot_write_a_handoff_over_another_file(home, akw, started):
    (home.project / "main.py").write_text("code")
    for _ in range(2):
        akw("handoff", "--out", "handoff.md", env=AGENT)

    assert "curator" in akw("handoff", "--out", "main.py", env=AGENT, code=1).stderr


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


def sample(text="Text", name="a"):
    task, commit, item = (ledger_page.derived_id(name, part) for part in "tci")
    at = "2026-05-20T18:30:00+02:00"
    said = dict.fromkeys(("author_id", "session_tool", "summary", "requested_next_action", "raw_context_ref"), text)
    return {
        "task": {
            "id": task,
            "title": text,
            "objective": text,
            "domain": "ops",
            "status": "complete",
            "tags": [text, ""],
        }
        | {"created_at": at, "updated_at": at},
        "commits": [
            {"id": commit, "task_id": task, "parent_commit_id": None, "author_type": "agent", "timestamp": at} | said
        ],
        "state_items": [
            {
                "id": item,
                "task_id": task,
                "introduced_in_commit": commit,
                "superseded_in_commit": None,
                "type": "decision",
            }
            | {"content": text, "rationale": text, "confidence": 1e-7, "provenance": text, "status": "locked"}
            | {"correction_of": None, "created_at": at}
        ],
    }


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


@settings(max_examples=40)
@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=4), min_size=1, max_size=6).map("".join).filter(bool))
def test_any_text_round_trips(home, akw, text):
    ledger = sample(text, name := f"plan{next(_names)}")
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
    spoil(data := sample())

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
