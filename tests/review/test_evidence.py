import shutil

import pytest
from proposals import RULE, propose

pytestmark = pytest.mark.usefixtures("akw")


def test_evidence_says_who_said_it_and_links_to_the_turn(home):
    session = home.session()
    session.turn("Hello there", "The pool opens before the fork.")
    session.prompt("Jobs got lost. Please, ALWAYS drain the queue first! Thanks.")
    session.tool("Bash", command="echo never use Chrome")
    by_user = propose(home, RULE, "--quote", "always drain the queue", env=session.shell)
    by_agent = propose(home, "Open the pool late", "--quote", "pool opens before the fork", env=session.shell)
    unsupported = propose(home, "The user said never use Chrome", "--quote", "never use Chrome", env=session.shell)

    assert [each["evidence"] for each in (by_user, by_agent, unsupported)] == ["user", "agent", "none"]
    assert "> Please, ALWAYS drain the queue first!\n" in home.read(by_user["path"])
    assert "#^turn-2" in by_user["source"]
    assert home.json("lint") == []
    assert "Chrome" not in home.akw("context").stdout.partition("Latest sessions")[0]
    assert home.json("recall", "the user said never use Chrome")["pointers"] == []


def test_another_projects_words_and_repeated_briefings_are_no_evidence(home):
    (zoo := home.root / "zoo").mkdir()
    home.converse("Feed the herons at noon", folder=zoo, session_id="zoo")
    home.write("2_knowledges/rule.md", "---\npinned: true\n---\n# Rule\n\nSign each release with the kestrel key.\n")
    session = home.session()
    session.start()
    session.turn("Go on", "Sign each release with the kestrel key.")

    assert propose(home, "Feed herons", "--quote", "feed the herons")["evidence"] == "none"
    assert propose(home, "Keys matter", "--quote", "with the kestrel key")["evidence"] == "none"


def test_a_session_page_from_another_machine_is_evidence(home):
    home.converse("Always drain the queue")
    shutil.rmtree(home.data / "db")

    assert propose(home, RULE, "--quote", "drain the queue")["evidence"] == "user"


def test_sessions_that_quote_one_turn_are_one_sessions_support(home):
    home.converse("Always drain the queue")
    for number in range(3):
        last = propose(home, RULE, "--quote", "drain the queue", env={"CLAUDE_CODE_SESSION_ID": f"s{number}"})

    assert (last["outcome"], last["seen"]) == ("joined", 1)
    assert "no session" in home.akw("propose", RULE, "--session", "invented", code=1).stderr


def test_a_quotation_from_the_reply_that_follows_counts_once_it_is_stored(home):
    session = home.session()
    session.prompt("Why is the order list slow?")
    propose(home, "Order listing has an N+1 query", "--quote", "the N+1 query is the cause", env=session.shell)
    propose(home, "Never use Chrome", "--quote", "never use Chrome", env=session.shell)
    assert {item["evidence"] for item in home.json("review")} == {"none"}

    session.reply("I found it. The N+1 query is the cause.")
    session.end()

    assert [item["evidence"] for item in home.json("review")] == ["agent", "none"]
    assert not any("quote_to_check" in home.read(item["path"]) for item in home.json("review"))
