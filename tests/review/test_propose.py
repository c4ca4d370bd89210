import shutil

import pytest
from proposals import RULE, promoted, propose
from support import AGENT

pytestmark = pytest.mark.usefixtures("akw")


def test_five_wordings_make_one_entry_in_a_short_queue(home):
    for number in range(200):
        home.write(f"1_drafts/sessions/shop/{number}.md", "An old session.")
    for number in range(12):
        propose(home, f"Service {number} listens on port 80{number}")
    wordings = [RULE, "Always drain the queue before deploying", "Before you deploy, drain the queue"]
    wordings += ["The queue must be drained before any deploy", "Drain queues before deployments."]
    for number, claim in enumerate([*wordings, RULE]):
        propose(home, claim, env={"CLAUDE_CODE_SESSION_ID": f"s{number % 5}"})
    opposite = propose(home, "Never drain the queue before a deploy")

    waiting = home.json("review")
    assert (len(waiting), waiting[0]["title"], waiting[0]["seen"]) == (14, RULE, 5)
    assert [each["claim"] for each in opposite["similar"]] == [RULE]
    shown = home.akw("review").stdout
    assert (shown.count("evidence:"), "200 session drafts" in shown) == (10, True)


def test_simultaneous_proposals_join(home):
    started = [home.start("propose", RULE, env={"CLAUDE_CODE_SESSION_ID": f"s{number}"}) for number in range(6)]

    assert {process.communicate()[1] for process in started} == {b""}
    assert [item["seen"] for item in home.json("review")] == [6]


def test_a_curated_or_rejected_claim_gets_that_answer(home):
    page = promoted(home)
    home.akw("reject", propose(home, "Never use Chrome")["path"], "--reason", "I never said that")
    home.write("2_knowledges/long.md", "# Databases\n\nSome background. Backups run nightly on the replica.\n")
    shutil.rmtree(home.data / "db")  # Decisions are in the vault.

    assert {"outcome": "curated", "path": page}.items() <= propose(home, "Always drain queues before deploys").items()
    assert propose(home, "Backups run nightly on the replica")["outcome"] == "curated"
    assert "I never said that" in home.akw("propose", "Do not use Chrome", env=AGENT).stdout
    assert home.json("review") == []


def test_a_proposal_is_not_found_by_the_name_of_its_session(home):
    home.converse("Cart totals are off. Also, use uv instead of pip.")
    path = propose(home, "Use uv", "--quote", "use uv instead of pip")["path"]

    assert path not in home.found("cart")
    assert home.json("search", "pip", "-t", "knowledge_draft")[0]["snippet"] == "Use uv “Also, use uv instead of pip.”"


def test_the_session_that_wrote_a_draft_counts_once_when_it_also_proposes_it(home):
    first, second = ({"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": name} for name in ("first", "second"))
    path = "1_drafts/2_knowledges/drain.md"
    home.akw("memory", "create", "--path", path, "--title", RULE, "--content", RULE, env=first)

    assert [propose(home, env=session)["seen"] for session in (first, second, first)] == [1, 2, 2]
