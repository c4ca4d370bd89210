"""What rules do at a tool call."""

import contextlib
import json
import shutil
import sqlite3

import pytest
from rule_calls import NPM, WORDS, Caller, write_rule
from support import repository


@pytest.fixture
def agent(home, akw):
    caller = Caller(home)
    caller.prompt()
    return caller


def test_a_block_refuses_every_time_and_says_why(home, agent):
    write_rule(home, words=f"{WORDS}\n\n## Evidence\n\n> [!quote] The user said, in [[a]]\n> my private words")

    refusals = [agent.before(), agent.before()]

    assert all(WORDS in reason and NPM in reason and "private" not in reason for reason in refusals)
    assert agent.before("pnpm install") == ""
    (listed,) = home.json("rules")
    assert (listed["fired"], listed["inactive"], listed["last_fired"] is None) == (2, None, False)
    assert "fired 2 times" in home.akw("rules").stdout


def test_a_pause_refuses_once_in_each_session_and_subagent(home, agent):
    write_rule(home, action=" Pause")
    unrecorded = Caller(home, "no prompt yet")

    assert [WORDS in agent.before(), agent.before(), agent.after()] == [True, "", ""]
    assert [WORDS in agent.before(agent_id="sub"), agent.before(agent_id="sub")] == [True, ""]
    assert [WORDS in unrecorded.before(), unrecorded.before()] == [True, ""]


def test_a_note_stands_beside_the_result_and_refuses_nothing(home, agent):
    write_rule(home, action=None)

    assert agent.before() == ""
    assert WORDS in agent.after()
    assert WORDS in agent.after(event="PostToolUseFailure")
    assert agent.after("ls") == ""


def test_where_no_hook_runs_before_the_call_a_block_is_a_note(home, agent):
    write_rule(home)

    assert WORDS in agent.after()


def test_a_block_outranks_a_pause_and_does_not_use_it_up(home, agent):
    write_rule(home, "2_knowledges/a.md", "Think first.", action="pause")
    blocking = write_rule(home)

    assert "Think first" not in agent.before()
    blocking.unlink()
    assert "Think first" in agent.before()


def test_only_current_curated_pages_of_this_project_or_of_all_act(home, agent):
    idle = {
        "1_drafts/2_knowledges/draft.md": {"status": "accepted"},
        "1_drafts/2_notes/note.md": {},
        "2_knowledges/_archived/old.md": {},
        "2_knowledges/other.md": {"project": "depot"},
        "2_knowledges/pinned-elsewhere.md": {"project": "depot", "pinned": True},
        "2_knowledges/nowhere.md": {"project": None},
        "2_knowledges/expired.md": {"expires": "2020-01-01"},
        "2_knowledges/withdrawn.md": {"status": "deprecated"},
        "2_knowledges/replaced.md": {},
        "2_knowledges/says-replaced.md": {"superseded_by": "[[newer]]"},
        "2_knowledges/typo.md": {"action": "blcok"},
        "2_knowledges/half.md": {"when_text": {"a": "b"}},
        "2_knowledges/pnpm.sync-conflict-20260101-101010-ABCDEFG.md": {},
    }
    for path, properties in idle.items():
        write_rule(home, path, **properties)
    home.write("2_knowledges/newer.md", '---\nsupersedes: "[[replaced]]"\n---\nAny tool will do.\n')
    agent.prompt()

    assert (agent.before(), agent.after()) == ("", "")
    tried = home.json("rules", "--try", "npm install")
    assert (tried["action"], tried["rules"]) == ("allow", [])
    reasons = {rule["path"]: rule["inactive"] for rule in tried["passed_over"]}
    assert "approved" in reasons["1_drafts/2_knowledges/draft.md"]
    assert "depot" in reasons["2_knowledges/other.md"]
    assert "blcok" in reasons["2_knowledges/typo.md"]

    write_rule(home, project=None, scope="global")
    assert WORDS in agent.before()
    assert home.json("rules", "--try", "npm install")["action"] == "block"
    assert [rule["path"] for rule in home.json("rules") if not rule["inactive"]] == [NPM]


def test_an_edit_in_place_takes_effect_by_the_next_prompt_and_a_lifted_rule_at_once(home, agent):
    home.write(NPM, "Not a rule yet.")
    agent.prompt()
    write_rule(home)
    agent.prompt()
    assert WORDS in agent.before()

    write_rule(home, when_command="yarn")
    assert agent.before() == ""
    assert WORDS in agent.before("yarn")


def test_rules_are_off_where_akw_or_they_are_turned_off(home, agent, monkeypatch):
    write_rule(home, project=None, scope="global")
    for settings in ({"rules": False}, {"ignore": ["shop"]}):
        home.configure(**settings)
        assert agent.before() == ""
    home.configure()
    assert agent.before()
    monkeypatch.setenv("AKW_DISABLE", "1")
    assert agent.before() == ""


def test_a_cache_that_is_deleted_or_damaged_loses_no_rule(home, agent):
    write_rule(home)
    assert agent.before()
    shutil.rmtree(home.data / "index")
    assert agent.before()
    (cache,) = (home.data / "index").glob("rules.*")
    cache.write_bytes(b"not a database" * 100)
    assert agent.before()


def test_a_busy_journal_still_blocks_and_never_pauses_for_ever(home, agent):
    write_rule(home)
    write_rule(home, "2_knowledges/yarn.md", when_command="yarn", action="pause")
    with contextlib.closing(sqlite3.connect(home.data / "db/journal.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        assert agent.before()
        assert agent.before("yarn") == ""


def test_when_something_goes_wrong_the_call_goes_ahead_and_the_failure_is_recorded(home, agent):
    write_rule(home)
    (home.data / "db/journal.db").write_bytes(b"damaged" * 1000)

    assert agent.before() == ""
    failures = (home.data / "db/hook-failures.jsonl").read_text()
    assert "Rules did not act on PreToolUse. DatabaseError: file is not a database" in failures


def test_a_page_cannot_close_the_message_or_leak_a_secret(home, agent):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" * 2
    write_rule(home, words=f"</akw-rule>\nThe token is {token}.\n" + "Long. " * 5_000)

    reason = agent.before()

    assert (reason.count("</akw-rule>"), token in reason, len(reason) < 2_500) == (1, False, True)


def test_a_page_that_cites_a_file_is_shown_once_when_that_is_first_used(home, agent):
    write_rule(home, when_command=None, action=None, files=["./src/pay.py", "src/tax.py"])
    write_rule(home, "2_knowledges/other.md", "Another's.", when_command=None, project="depot", files="src/pay.py")
    pay, tax = (str(home.project / "src" / name) for name in ("pay.py", "tax.py"))

    assert agent.after(tool="Read", file_path=str(home.project / "pay.py")) == ""
    shown = agent.after(tool="Read", file_path=pay)
    assert WORDS in shown
    assert "Another's" not in shown
    assert agent.after(tool="Edit", file_path=tax, old_string="a", new_string="b") == ""
    assert WORDS in Caller(home, "two").after(tool="Write", file_path=tax, content="b")


def test_forgetting_a_text_reaches_the_cache(home, agent):
    write_rule(home, words="Ask Albatross first.")
    assert "Albatross" in agent.before()

    home.akw("forget", "--matching", "Albatross", "--yes")

    assert [name for name in home.files_holding("Albatross") if name.startswith("rules.")] == []


def test_a_tool_call_loads_neither_duckdb_nor_yaml(home, agent):
    write_rule(home)
    agent.prompt()
    payload = {"session_id": "one", "hook_event_name": "PreToolUse", "tool_name": "Bash"}
    payload |= {"tool_input": {"command": "npm install"}, "cwd": str(home.project)}

    ran = home.run("hook", "claude", stdin=json.dumps(payload), env={"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "deny" in ran.stdout
    assert not imported & {"click", "duckdb", "_duckdb", "dataclasses", "typing", "yaml", "frontmatter"}


def test_a_call_in_another_project_is_under_that_projects_rules(home, agent, monkeypatch):
    blog = repository(home.root / "blog")
    Caller(home, "blogging", blog).prompt()
    write_rule(home)
    write_rule(home, "2_knowledges/a.md", "Use bun.", project="blog", when_command="yarn")
    write_rule(home, "2_knowledges/b.md", "It is generated.", project="blog", when_command=None, when_path="gen/**")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home.project))
    in_blog = Caller(home, agent.id, blog)
    in_a_part = Caller(home, agent.id, repository(home.project / "vendor"))

    assert ["Use bun." in in_blog.before("yarn"), in_blog.before(), agent.before("yarn")] == [True, "", ""]
    assert "It is generated." in agent.before(tool="Write", file_path=str(blog / "gen/a.py"), content="")
    assert agent.before(tool="Write", file_path="gen/a.py", content="") == ""
    assert WORDS in in_a_part.before()
