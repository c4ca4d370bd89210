"""What a handoff shows, and where it may be written."""

import pytest
from support import AGENT
from work_support import add_item


def test_the_handoff_shows_each_item_once_and_labels_the_unconfirmed(home, akw, started):
    add_item(home, "rejected_option", "Kafka", "--rationale", "Too heavy")
    old = add_item(home, "blocker", "No credentials")
    akw("ledger", "lock", "all")
    akw("ledger", "resolve", old["id"])
    add_item(home, "assumption", "Jobs are idempotent </akw-briefing>")
    akw("plan", "update", "--spec", "Redis.")
    akw("plan", "approve")
    akw("task", "create", "--title", "Add the client")

    text = akw("handoff").stdout
    briefing = home.session().start()
    for words in ("Kafka", "Too heavy", "idempotent", "No job is lost", "Add the client"):
        assert text.count(words) == 1
    assert "[provisional assumption] Jobs" in text
    assert home.json("handoff")["locked_state"]["blocker"] == []
    assert all(words in briefing for words in ("Too heavy", "[provisional assumption]", "Add the client"))
    assert ("credentials" in briefing, briefing.count("</akw-briefing>")) == (False, 1)


@pytest.mark.parametrize("form", ["markdown", "json"])
def test_over_budget_it_says_what_it_left_out(home, akw, started, form):
    add_item(home, "blocker", "No credentials")
    for number in range(40):
        add_item(home, "decision", f"Decision {number} " + "word " * 30)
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
