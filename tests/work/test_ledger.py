"""A ledger's locks and history."""

import json

from support import AGENT
from work_support import add_item


def statuses(home):
    return {item["content"]: item["status"] for item in home.json("ledger", "list", "--all")}


def test_locking_is_a_persons_and_is_tied_to_the_content(home, akw, started):
    item = add_item(home, "decision", "Use Redis", env=AGENT)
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
    item = add_item(home, "open_question", "One queue?", env=session.shell)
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


def test_only_what_the_curator_did_not_write_waits_for_review(home, akw, started):
    own = home.json("ledger", "add", "decision", "Use lists")
    corrected = home.json("ledger", "supersede", own["id"], "Use streams")
    home.json("ledger", "add", "decision", "Use Kafka", env=AGENT)
    item = {"client_id": "a", "type": "decision", "content": "Use SQS", "confidence": 0.9, "provenance": "a model"}
    candidates = {
        "task_id": own["task_id"],
        "created_at": own["created_at"],
        "session_tool": "cli",
        "items": [item | {"rationale": None}],
    }
    akw(
        "ledger",
        "commit-candidates",
        "-",
        stdin=json.dumps(candidates | {"session_summary": "Added a queue.", "requested_next_action": None}),
    )
    assert [each["title"] for each in home.json("review")] == ["decision: Use Kafka", "decision: Use SQS"]

    akw("ledger", "lock", corrected["id"])
    home.write(corrected["path"], home.read(corrected["path"]).replace("\nUse streams", "\nUse pigeons"))

    assert "decision: Use pigeons" in [each["title"] for each in home.json("review")]
