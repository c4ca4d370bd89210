import json
import re

import pytest
from group_commands import age, say, start
from support import AGENT, properties, repository


def test_a_script_captures_a_session_with_shell_calls_alone(home):
    group = start(home, "-a", "cron")
    say(home, "Why is the build red?", "A stale lock file.")

    assert re.fullmatch("[0-9a-f]{32}", group)
    status = home.json("group", "status")
    assert {"group_id": group, "segment_turn_count": 1, "agent": "cron"}.items() <= status.items()
    assert "A stale lock file." in home.akw("group", "turns", group[:6]).stdout
    assert re.fullmatch(
        rf"\[turn      \] {group[:12]}\.\.\. \| .+ \| cron \| shop \| Why is the build red\?\n",
        home.akw("group", "list").stdout,
    )
    assert home.akw("group", "flush").stdout == ""
    assert home.akw("group", "end").stdout == home.akw("group", "end", "-g", group).stdout == f"{group}\n"
    assert properties(home.draft())["agent"] == "cron"
    assert home.json("group", "status") == {"group_id": None, "segment_start_at": None, "segment_turn_count": 0}
    assert [row["kind"] for row in home.json("group", "turns", group)] == ["start", "turn", "end"]
    recent = home.akw("group", "context")
    assert (recent.stdout, "Why is the build red?" in recent.stderr) == ("", True)


def test_the_default_group_is_the_callers_own_then_the_folders_then_the_projects(home):
    other = repository(home.root / "blog")
    (other / "src").mkdir()
    ours, theirs, named = start(home), start(home, cwd=other), start(home, "-g", "named", "--working-dir", home.root)
    say(home, "by folder", "a")
    say(home, "by project", "b", cwd=other / "src")
    say(home, "by variable", "c", env={"AKW_GROUP_ID": named})
    say(home, "by payload", "d", session_id=theirs)

    def requests(group):
        return [row["request"] for row in home.json("group", "turns", group) if row["kind"] == "turn"]

    assert [requests(group) for group in (ours, theirs, named)] == [
        ["by folder"],
        ["by project", "by payload"],
        ["by variable"],
    ]


def test_agent_knowledges_hook_scripts_keep_parallel_sessions_apart(home):
    first = start(home)
    say(home, "one", "1", session_id="a")
    second = start(home)
    say(home, "two", "2", session_id="b")
    say(home, "three", "3", session_id="a")
    say(home, "four", "4", session_id="c")

    counts = {group["group_id"]: group["turn_count"] for group in home.json("groups")}
    assert counts == {first: 2, second: 1, "c": 1}
    assert start(home, env=AGENT) == "calling-agent"


@pytest.mark.parametrize("stdin", ["", "not json", "[]", "{}", '{"last_assistant_message": 5}'])
def test_bad_input_to_prompt_and_turn_is_silent(home, stdin):
    start(home)

    assert [home.akw("group", command, stdin=stdin).output for command in ("prompt", "turn")] == ["", ""]
    assert home.json("group", "status")["segment_turn_count"] == 0


def test_with_nothing_there_commands_exit_0(home, akw):
    assert akw("group", "end").stdout == akw("group", "end", "-g", "nope").stdout == ""
    assert "Nothing was stored" in akw("group", "turn", stdin='{"last_assistant_message": "x"}').stderr
    assert akw("group", "turns", "nope").stdout == "No turns found.\n"
    assert akw("groups").stdout == akw("group", "list").stdout == "No groups found.\n"
    assert akw("groups", "-p", "nope").stdout == "Project not found: nope\n"
    assert akw("group", "status").stdout == "No active group.\n"
    assert akw("recover").stdout == "Closed 0 orphan(s); wrote 0 stub draft(s).\n"


def test_before_init_each_command_answers_as_agent_knowledge_did(home):
    for command in (
        "status",
        "groups",
        "recover",
        "reindex",
        "group status",
        "group list",
        "search x",
        "maintain purge",
    ):
        assert "akw init" in home.akw(*command.split()).stdout
    for command in ("memory ls", "memory history", "project ls", "maintain stats"):
        assert "akw init" in home.akw(*command.split(), code=1).stderr
    assert home.json("skill", "search", "x") == []
    assert list(home.json("group", "status")) == ["error"]
    assert not home.data.exists()
    home.akw(code=2)


def test_an_ambiguous_prefix_is_refused(home):
    start(home, "-g", "job-10"), start(home, "-g", "job-11")

    assert "job-10, job-11" in home.akw("group", "turns", "job", code=1).stderr
    assert start(home, "-g", "job-1") == "job-1"


def test_continuing_an_idle_group_closes_its_segment(home):
    group = start(home)
    home.akw("group", "turn", stdin='{"last_assistant_message": "Before lunch."}')
    age(home, minutes=31)

    started = home.json("group", "start", "-g", group)

    assert started["idle_closed_segment"]["metadata"] == {"reason": "idle_close_on_stale", "idle_minutes": 30}
    assert properties(home.draft())["recovery_kind"] == "idle_close"
    rows = home.json("group", "turns", group)
    assert [(row["kind"], row["request"]) for row in rows[1:3]] == [
        ("turn", "(no prompt captured)"),
        ("idle_close", None),
    ]
    assert len(home.json("group", "turns", group, "--segment-start", started["segment_start_at"])) == 1


def test_recommended_context_is_relevant_and_bounded(home, akw):
    akw("project", "new", "--name", "shop", "--path", ".", "--tags", "python")
    home.write("3_intelligences/skills/eng/py/SKILL.md", "For python services.")
    home.write("3_intelligences/skills/eng/go/SKILL.md", "For Go services.")
    home.write("2_knowledges/aardvark.md", "Unrelated.")
    home.write("2_knowledges/ours.md", "---\nproject: shop\n---\n" + "Long. " * 50_000)

    started = home.json("group", "start", "-p", "shop")

    assert [page["path"] for page in started["recommended_context"]] == [
        "2_knowledges/ours.md",
        "3_intelligences/skills/eng/py/SKILL.md",
    ]
    assert len(json.dumps(started)) < 10_000
    assert started["pending"] == {"unarchived_session_drafts": 0, "incomplete_segments": 0}


def test_a_topic_is_the_heading_that_a_request_opens_with(home):
    start(home)
    say(home, "# Cache the sitemap\n\n## Context\n\nThe crawler asks for it every minute.", "Done.")

    listed = home.akw("groups").stdout
    assert "Cache the sitemap" in listed
    assert "Context" not in listed


def test_a_session_that_opens_with_no_task_has_the_title_of_its_draft(home):
    start(home)
    say(home, "Why five?", "It is the default.")
    say(home, "Run the long job", "It ran.")

    assert [group["topic"] for group in home.json("groups")] == ["Run the long job"]
