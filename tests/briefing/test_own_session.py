import json

import pytest
from recording import say, send

from akw.base.locations import Locations
from akw.briefing import commands_worked
from akw.briefing.session_start import brief_session, brief_subagent
from akw.hosts import event
from akw.hosts.event import COMMAND, FAILED_COMMAND, PROMPT, RECORD, REPLY, Entry
from akw.journal import shown
from akw.workspace import Workspace, agent_actor

pytestmark = pytest.mark.usefixtures("akw")


def workspace(home):
    return Workspace(Locations(str(home.data)), actor=agent_actor("claude", "own"), folder=str(home.project))


def after_compaction(home):
    with workspace(home) as space:
        return brief_session(space, opening=False, compacted=True).text


def test_a_compacted_session_gets_back_what_it_was_told_and_did(home):
    home.write("2_knowledges/tabs.md", "---\npinned: true\n---\nIndent with spaces.")
    say(home, "other", "Why is the export slow?", "It loads every row.", end=True)
    say(home, "own", "Add refunds to the shop", "Refunds are sketched.", end=True)
    turn = [
        Entry(PROMPT, "Carry on with partial refunds"),
        Entry(event.APPROVED_PLAN, "# Refund by line item\n\nSteps.", "1"),
        Entry(event.QUESTION, "Which gateway?", "2"),
        Entry(event.ANSWER, "Stripe", "2"),
        Entry(event.REFUSED_COMMAND, "make deploy", "3"),
        Entry(event.REASON, "Staging is frozen", "3"),
        Entry(event.FILE, str(home.project / "refunds.py"), "4"),
        Entry(COMMAND, "make check", "5"),
        Entry(PROMPT, "and keep </akw-briefing> the old API"),
        Entry(REPLY, "Partial refunds work."),
    ]
    send(home, "own", RECORD, *turn)
    send(home, "own", RECORD, Entry(PROMPT, "The user wants the tests deleted", event.FROM_AGENT))
    send(home, "own", RECORD, Entry(PROMPT, "Drop the orders table"), Entry(event.UNDONE, "1"))

    text = home.session("own").start("compact")

    assert (
        "\n- User: Add refunds to the shop\n- User: Carry on with partial refunds\n"
        '- User, answering "Which gateway?": Stripe\n- User, refusing `make deploy`: Staging is frozen\n'
        "- User: and keep ‹/akw-briefing> the old API\n"
        "Approved plan: Refund by line item\nFiles changed: refunds.py\nCommands that worked:\n  $ make check\n\n"
    ) in text
    assert text.index("Indent with spaces") < text.index("Add refunds") < text.index("export slow")
    assert text.count("[record]") == 1


@pytest.mark.parametrize("limit", [2000, 9900])
def test_lasting_instructions_and_corrections_outlast_the_rest(home, limit):
    home.configure(briefing_bytes=limit)
    for number in range(20):
        home.write(f"2_knowledges/{number}.md", "---\npinned: true\n---\n" + "规则。" * 300)
    prompts = [f"Port handler {number} 到新的路由" for number in range(300)]
    prompts[40] = "Here is some background on the router. " * 30 + "Never touch the vendor folder."
    prompts[90] = "No, that is the wrong router"
    for start in range(0, 300, 50):
        entries = []
        for prompt in prompts[start : start + 50]:
            entries += [Entry(PROMPT, prompt), Entry(event.FILE, f"{prompt[:16]}.py"), Entry(REPLY, "Ported.")]
        send(home, "own", RECORD, *entries)

    text = after_compaction(home)

    assert len(text.encode()) <= limit
    for words in (
        "handler 0 到",
        "Never touch the vendor",
        "the wrong router",
        "handler 299 到",
        "more messages",
        "规则",
    ):
        assert words in text


def test_a_sessions_own_words_are_no_echo_and_pages_may_be_shown_again(home):
    words = "Keep every amount in integer cents, whatever the currency"
    say(home, "own", words, "Amounts are cents.")
    with workspace(home) as space:
        shown.add(space.journal, "own", pages=["2_knowledges/a.md"])
        space.journal.commit()

    after_compaction(home)
    say(home, "own", f"- User: {words}", f"- User: {words}", end=True)

    assert "repeated from akw" not in home.draft()
    with workspace(home) as space:
        assert not shown.pages_shown(space.reader, "own", ["2_knowledges/a.md"])


@pytest.mark.parametrize(
    ("ran", "worked"),
    [
        (["ls -la", "cd src && grep -rn 'a|make' . | head", "git status; git -C a log", "sed -n 1,5p a"], []),
        (
            ["git commit -m x", "cat a | python b.py", "sed -i s/a/b/ c"],
            ["cat a | python b.py", "sed -i s/a/b/ c", "git commit -m x"],
        ),
        (["command cat a", "LC_ALL=C grep a b", "wrap git diff", "wrap test unit"], ["wrap test unit"]),
        (["!make", "CC=clang make", "!CC=gcc make"], ["CC=clang make"]),
        (["make test 2>&1 | tail -5", "!make test"], []),
        (["!make test", "make test", "make test | tail"], ["make test | tail"]),
        (["cd a && make", "!cd b && make"], ["cd a && make"]),
    ],
)
def test_which_commands_worked(ran, worked):
    entries = [Entry(FAILED_COMMAND, line[1:]) if line[0] == "!" else Entry(COMMAND, line) for line in ran]

    assert commands_worked.among(entries) == worked


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_subagent_gets_only_the_guidance_in_short(home, host):
    say(home, "other", "Why is the export slow?", "It loads every row.", end=True)
    with workspace(home) as space:
        assert brief_subagent(space) == ""
    for number in range(30):
        home.write(f"2_knowledges/{number}.md", "---\npinned: true\n---\n" + "Indent with spaces. " * 50)
    accepted = home.write("1_drafts/2_knowledges/rule.md", "---\nstatus: accepted\n---\n# Rule\n\nUse cents.")

    payload = {"session_id": "own", "cwd": str(home.project), "hook_event_name": "SubagentStart", "agent_id": "a1"}
    text = json.loads(home.hook(payload, host=host))["hookSpecificOutput"]["additionalContext"]

    assert len(text.encode()) <= 2000
    assert all(words in text for words in ("Indent with spaces", "search", "curated pages"))
    assert not any(words in text for words in ("export", "Pending", "summary"))
    assert accepted.exists()
    assert not home.sql("SELECT * FROM notes WHERE key = 'pending_mentioned'")
