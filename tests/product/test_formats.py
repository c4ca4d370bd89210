"""What release 0.3.0 stored. Later releases must pass this unchanged."""

import json
import zipfile

import pytest
from support import FIXTURES
from transcripts import claude_transcript

BACKUP = FIXTURES / "release-0.3.0.zip"


@pytest.fixture(autouse=True)
def _restored(home):
    """The fixture also has the files that a backup leaves out: a spooled event, sync's choices and an analysis."""
    home.environment["AKW_PROJECT"] = "shop"
    home.akw("restore", BACKUP)
    with zipfile.ZipFile(BACKUP) as archive:
        archive.extractall(home.data, [x for x in archive.namelist() if x.startswith(("db/s", "analyses/"))])


def test_the_journal_the_spool_and_sessions(home):
    assert len(home.found("spooled heron")) == 1
    assert home.json("search", "drain", "-t", "session_draft")[0]["session_id"] == "session-1"
    assert home.json("status")["turns"] == 2
    assert "promote" in {edit["action"] for edit in home.json("memory", "history", "--limit", 100)}


def test_decisions_and_tombstones(home):
    assert [(item["title"], item["evidence"]) for item in home.json("review")] == [("Use tabs", "none")]
    assert home.json("propose", "Never use Chrome")["reason"] == "Not so"
    (home.project / "pool.py").write_text("pool")
    (page,) = home.json("context")["guidance"]
    assert (page["title"], page["stale"]) == ("Drain the queue before a deploy", False)
    claude_transcript(home, "forgotten", "about the jackdaw", "Done.")
    claude_transcript(home, "new", "keep a private word out", "Done.")
    home.akw("import")
    assert (home.found("jackdaw"), home.files_holding("a private word")) == ([], [])


def test_plans_and_ledgers(home):
    first, second = home.json("task", "list")
    (item,) = home.json("ledger", "list")

    assert home.json("plan", "get")["status"] == "active"
    assert (first["assignee"], first["notes"], second["depends_on"]) == ("worker", "Half done.", first["id"])
    assert (item["content"], item["rationale"], item["status"]) == ("Use #redis", "It is there", "locked")
    assert home.json("ledger", "validate")["valid"]


def test_runbooks_the_map_and_the_rest(home):
    assert [step["id"] for step in home.json("runbook", "next")["steps"]] == ["survey"]
    assert home.json("runbook", "check", "upgrade-dependencies")["valid"]
    assert home.json("blackboard", "show")["sections"]["overview"]["files"] == ["pool.py"]
    assert len(home.json("maintain", "purge", "--older-than-days", 0, "--dry-run")["analyses"]) == 1
    assert "remote.git" in home.akw("sync", "--dry-run", code=1).stderr
    assert json.loads((home.data / "config.json").read_text())["ignore"] == ["client"]
    assert "stale-bundle" not in home.akw("lint").stdout


@pytest.fixture
def _whole_home(home):
    """Claude Code's settings with their receipt, an event that held a secret, and a sync conflict."""
    with zipfile.ZipFile(BACKUP) as archive:
        for name in (each for each in archive.namelist() if each.startswith("home/")):
            (file := home.root / name).parent.mkdir(parents=True, exist_ok=True)
            file.write_text(archive.read(name).decode().replace("/home/dev", json.dumps(str(home.folder))[1:-1]))


@pytest.mark.usefixtures("_whole_home")
def test_installed_hooks_still_record_and_are_taken_out_again(home):
    settings = home.folder / ".claude/settings.json"
    command = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    payload = {"session_id": "with-a-secret", "hook_event_name": "Stop", "last_assistant_message": "Raven: Zq7Lm2xw9Lk"}

    home.run(*command.split()[1:], stdin=json.dumps(payload))
    home.akw("uninstall")

    assert (len(home.found("raven")), home.files_holding("Zq7Lm2")) == (1, [])
    assert settings.read_text() == '{"model": "opus"}\n'


@pytest.mark.usefixtures("_whole_home")
def test_a_sync_conflict_can_be_settled(home):
    home.akw("promote", home.json("review")[0]["path"])

    assert home.read("2_knowledges/deploy.md") == "theirs\n"
