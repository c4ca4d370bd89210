"""What release 0.4.0 stored. Later releases must pass this unchanged."""

import json
import os
import shutil
import stat
import subprocess
import sys
import zipfile

import pytest
from failures import Agent
from rule_calls import Caller
from support import AKW, FIXTURES, git
from transcripts import claude_transcript

BACKUP = FIXTURES / "release-0.4.0.zip"
HOOK_FILES = {
    ".claude/settings.json": "Stop",
    ".codex/hooks.json": "Stop",
    ".gemini/settings.json": "AfterAgent",
    ".qwen/settings.json": "Stop",
}
WAITING = {
    "Error: Cannot find module 'plover'",
    "We always write dates in ISO format, never with slashes",
    "Invoices get sequential numbers",
}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the fixture is a POSIX home, with symbolic links")


def unpack(home, top):
    """Put one of the fixture's home folders in the place of the test's own."""
    with zipfile.ZipFile(BACKUP) as archive:
        for member in archive.infolist():
            folder, _, name = member.filename.partition("/")
            if folder != top:
                continue
            data = archive.read(member)
            if "/objects/" not in name:
                data = data.replace(b"/home/dev/.local/bin/akw", os.fsencode(AKW))
                data = data.replace(b"/home/dev", os.fsencode(home.folder))
            file = home.folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if member.is_dir():
                file.mkdir()
            elif stat.S_ISLNK(member.external_attr >> 16):
                file.symlink_to(os.fsdecode(data))
            else:
                file.write_bytes(data)


@pytest.fixture
def _restored(home):
    """The backup, and around it all that a backup leaves out. The project is known by its remote."""
    home.akw("restore", BACKUP)
    unpack(home, "home")
    home.project = home.folder / "shop"


@pytest.mark.usefixtures("_restored")
def test_the_journal_the_spool_and_session_pages(home):
    (spooled,) = home.found("spooled avocet")
    (error,) = home.json("errors", "KeyError: 'shrimp'")

    assert spooled in json.dumps(error)

    shutil.rmtree(home.vault / "1_drafts")  # So the pages are written anew, from the journal's rows.
    home.run("doctor", "--fix")

    assert "scripted: true" in home.read(home.found("nightjar")[0])
    (page,) = home.found("wagtail", "-t", "session_draft")
    said = ["Which queue?", "Redis", "Rewrite the worker.", "Too much", "Add one worker.", "The cache is warm"]
    done = ["rm -r cache", "old.py", "worker.py", "1a2b3c4", "shop/pull/7", "make serve", "make slow"]
    others = ["orders.txt", "The load test passed.", "rolled back", "529 Overloaded"]
    assert [text for text in said + done + others if text not in home.read(page)] == []


@pytest.mark.usefixtures("_restored")
def test_errors_are_known_from_the_pages_alone(home):
    (home.data / "db/journal.db").unlink()

    (error,) = home.json("errors", "Cannot find module 'plover'")

    assert (error["sessions"], "pnpm add plover" in error["fix"]) == (3, True)


@pytest.mark.usefixtures("_restored")
def test_lessons_pitfalls_and_imported_memory_stay_as_they_were_decided(home):
    claude_transcript(home, "again", "Never commit generated thumbnails to the repository.", "Understood.")
    claude_transcript(home, "named", "Write to MARSH  harrier about the godwit", "Done.")
    home.akw("import")
    home.akw("import", "CLAUDE.md")

    assert sorted(item["title"] for item in home.json("review")) == sorted(WAITING)
    assert (len(home.found("godwit")), home.files_holding("harrier")) == (1, [])
    assert "2_knowledges/patterns/" in Agent(home).fails()
    assert Agent(home).fails("error: linker `osprey` not found", "cargo build") == ""

    for item in home.json("review"):
        home.akw("promote", item["path"])
    guidance = {page["title"] for page in home.json("context")["guidance"]}
    assert guidance >= WAITING | {"From now on, always keep timeouts in the settings file"}
    assert "Prices are stored in cents" in guidance


@pytest.mark.usefixtures("_restored")
def test_rules_with_their_counts_and_one_that_a_sync_brought(home):
    fired = {rule["title"]: rule["fired"] for rule in home.json("rules")}
    caller = Caller(home)
    edit = {"tool": "Write", "file_path": str(home.project / "gen/api.py"), "content": "TODO"}

    assert fired == {"Use pnpm, not npm": 1, "Generated code is never edited": 0, "Never force a push": 0}
    assert caller.before("git push --force") == ""
    assert "Never force a push" in json.dumps(caller.prompt())
    assert "Never force a push" in caller.before("git push --force")
    assert "Use pnpm" in caller.before("npm install")
    assert [bool(caller.before(**edit)) for _ in range(2)] == [True, False]


@pytest.mark.usefixtures("_restored")
def test_sources_approvals_skills_and_the_export(home):
    (source,) = home.json("source", "list")
    (item,) = home.json("ledger", "list")

    assert (source["trust"], source["project"]) == ("curated", "shop")
    assert home.found("heap spring") == ["source://notes/Compost.md"]
    assert (home.json("plan", "get")["status"], item["status"]) == ("active", "locked")
    assert [task["title"] for task in home.json("task", "next")] == ["First"]

    page = "2_knowledges/concepts/drain-the-queue-before-a-deploy.md"
    home.write(page, home.read(page) + "\nWait a minute.\n")
    assert "general/deploy" in home.akw("lint").stdout
    home.akw("skill", "rebuild", "deploy")
    home.akw("export", "--skills", ".claude/skills")

    exported = (home.project / "AGENTS.md").read_text()
    assert (exported.count("akw:begin"), "Wait a minute." in exported, "German" in exported) == (1, True, False)
    assert "Wait a minute." in (home.project / ".claude/skills/deploy/SKILL.md").read_text()


@pytest.mark.usefixtures("_restored")
def test_sync_goes_on_and_a_new_machine_joins(home):
    remote = home.folder / "remote.git"
    page = "2_knowledges/concepts/prices-are-stored-in-cents.md"
    assert "Teammate" in git(remote, "log", "main")
    home.write(page, home.read(page).replace("cents.", "pence."))  # Without the last sync's state, this is a conflict.
    home.akw("sync", "--yes")
    other = {"AKW_DATA_DIR": str(home.root / "other")}
    home.akw("init", env=other)
    home.akw("sync", "--remote", remote, env=other)

    shared = git(remote, "ls-tree", "-r", "--name-only", "main")
    assert ("german" in shared, "1_drafts" in shared) == (False, False)
    assert "pence." in (home.root / "other/memory" / page).read_text()
    assert len(home.json("rules", env=other)) == 3
    assert "drafts/sessions" not in home.akw("lint", env=other).stdout


@pytest.mark.usefixtures("_restored")
def test_installed_hooks_still_record_and_all_is_taken_out_again(home):
    assert [each["connected"] for each in home.json("status")["profiles"]] == [True, True]
    for number, (name, event) in enumerate(HOOK_FILES.items()):
        settings = json.loads((home.folder / name).read_text().replace("// Mine.", ""))
        command = settings["hooks"][event][0]["hooks"][0]["command"]
        payload = {"session_id": f"new-{number}", "hook_event_name": event, "cwd": str(home.project)}
        payload |= {"last_assistant_message": "A raven.", "prompt_response": "A raven."}
        subprocess.run(command, shell=True, input=json.dumps(payload).encode(), check=True, capture_output=True)
    assert len(home.found("raven")) == len(HOOK_FILES)

    home.akw("skill", "unlink", "deploy")
    assert "akw watch" in home.akw("uninstall").stdout
    assert not (home.data / "watch.allowed").exists()
    shutil.rmtree(home.folder / ".claude/projects")
    hosts = [path for path in home.folder.glob(".*") if path != home.data]
    left = [path for host in hosts for path in (host, *host.rglob("*")) if path.is_file() or path.is_symlink()]
    texts = {str(path.relative_to(home.folder)): path.read_text() for path in left if ".akw-backup-" not in path.name}
    assert texts == {
        ".claude/settings.json": '{"model": "opus"}\n',
        ".gemini/settings.json": '{\n  // Mine.\n  "theme": "dark"\n}\n',
    }


@pytest.mark.parametrize(
    ("state", "vault"), [("copying", ".agent-knowledge/memory"), ("moving", "Notes/Memory"), ("moved", "Notes/Memory")]
)
def test_a_vault_in_another_folder_and_a_move_that_was_killed(home, state, vault):
    unpack(home, state)

    home.akw("init")
    if state == "copying":  # Forgetting must find the hidden copy.
        home.converse("About the jackdaw")
        home.akw("forget", "--matching", "jackdaw", "--yes")

    assert home.found("curlew") == ["2_knowledges/curlew.md"]
    assert list(home.folder.rglob("curlew.md")) == [home.folder / vault / "2_knowledges/curlew.md"]
