import contextlib
import shutil
import signal
import sqlite3
import time

import pytest
from support import repository
from transcripts import claude_transcript

KEY = "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0GaTx4B"


def test_history_is_found_redacted_dated_and_not_pending(home):
    source = claude_transcript(home, "old", f"Why does the pelican service restart? {KEY}", "File handles.")
    before = source.read_bytes()
    assert home.json("import", "--dry-run")["sessions"] == 1
    assert not home.data.exists()

    shown = home.akw("import").stdout

    assert "Imported 1 new session and 1 turn (1 from Claude Code)" in shown
    (hit,) = home.json("search", shown.partition("akw search ")[2].partition("\n")[0].strip("'"))
    assert (hit["session_id"], hit["project"], hit["date"]) == ("old", "shop", "2026-05-04")
    assert (home.files_holding(KEY), source.read_bytes()) == ([], before)
    assert (
        home.json("context")["pending"]["session_drafts"]
        == home.json("status")["pending"]["unarchived_session_drafts"]
        == 0
    )


def test_filters_and_opt_outs_leave_sessions_for_a_later_run(home):
    claude_transcript(home, "old", "Old", day="2025-01-01")
    claude_transcript(home, "new", "New")
    claude_transcript(home, "blog", "Blog", cwd=repository(home.root / "blog"))
    claude_transcript(home, "private", "albatross", cwd=home.root / "clients/acme")
    claude_transcript(home, "curating", "albatross", cwd=home.vault)
    home.configure(ignore=[str(home.root / "clients")])

    def imported(*options):
        home.akw("import", *options)
        return {group["group_id"] for group in home.json("groups")}

    assert imported("--project", "shop", "--since", "2026-01") == {"new"}
    assert imported() == {"old", "new", "blog"}
    assert home.files_holding("albatross") == home.files_holding("acme") == []
    assert "not a date" in home.akw("import", "--since", "soon", code=2).stderr
    assert "nothing at" in home.akw("import", "missing", code=1).stderr


@pytest.mark.parametrize("way", ["deleted", "purged", "forgotten"])
def test_a_session_that_was_removed_does_not_come_back(home, way):
    claude_transcript(home, "session", "the albatross", "Yes.")
    home.akw("import")
    (path,) = home.found("albatross")
    if way == "deleted":
        (home.vault / path).unlink()
    elif way == "purged":
        home.akw("archive", path)
        home.akw("maintain", "purge", "--older-than-days", 0)
    else:
        home.akw("forget", "--session", "session", "--yes")
    claude_transcript(home, "session", "the albatross", "Yes.", "Later")

    home.akw("import")

    assert home.found("albatross", "-t", "all") == []


def test_with_the_journal_gone_pages_are_not_written_twice(home):
    claude_transcript(home, "session", "heron")
    home.akw("import")
    shutil.rmtree(home.data / "db")

    assert home.json("import")["sessions"] == 0
    assert len(home.drafts()) == 1


def test_bad_files_are_named_and_the_rest_is_imported(home):
    folder = claude_transcript(home, "good", "heron").parent
    (folder / "binary.jsonl").write_bytes(bytes(range(256)) * 50)
    (folder / "dangling.jsonl").symlink_to("nothing")
    (folder / "empty.jsonl").touch()

    done = home.json("import")

    assert done["sessions"] == 1
    assert {each["path"].rpartition("/")[2] for each in done["skipped"]} == {"binary.jsonl", "dangling.jsonl"}


def test_an_import_that_is_killed_is_finished_by_the_next(home):
    for number in range(300):
        claude_transcript(home, f"s{number}", *(f"text {number} {turn}" for turn in range(20)))
    process = home.start("import")
    while not list(home.vault.glob("1_drafts/sessions/*/*.md")) and process.poll() is None:
        time.sleep(0.005)
    process.send_signal(signal.SIGKILL)
    process.communicate()

    home.akw("import")

    assert (len(home.drafts()), home.sql("SELECT count(*) FROM turns")) == (300, [(3000,)])


def test_files_that_give_no_turn_are_named_but_not_by_the_hundred(home):
    good = claude_transcript(home, "good", "heron", "Yes.")
    good.with_name("copy.jsonl").write_text(good.read_text().replace('"good"', '"copy"'))
    good.with_name("agent-1.jsonl").write_text(good.read_text().replace('"cwd"', '"isSidechain": true, "cwd"'))
    claude_transcript(home, "slash", "<command-name>/model</command-name>")
    for number in range(8):
        good.with_name(f"empty-{number}.jsonl").touch()

    listed = home.json("import", "--dry-run")["files_without_turns"]
    told = home.akw("import").stderr

    assert len(listed) == 9
    assert "slash.jsonl: it holds only slash commands" in told
    assert (told.count("it is empty"), "3 more files" in told) == (5, True)


def test_a_slow_import_names_a_draft_for_the_whole_session(home, akw, monkeypatch):
    monkeypatch.setattr("akw.importer.run._COMMIT_SECONDS_WITHIN_FILE", -1)
    claude_transcript(home, "slow", "hi", "Hello.", "Why is the sitemap stale?", "The cron entry was wrong.")

    akw("import")

    assert "why-is-the-sitemap-stale" in home.json("search", "sitemap")[0]["path"]


def test_another_programs_database_in_a_named_folder_is_passed_over(home, akw):
    claude_transcript(home, "old", "Why does the pelican service restart?", "File handles.")
    with contextlib.closing(sqlite3.connect(home.folder / ".claude/projects/settings.db")) as db:
        db.execute("CREATE TABLE sessions (id)")

    assert home.json("import", home.folder / ".claude/projects")["skipped"] == []


def test_workers_write_the_same_drafts_as_one_process(home, akw, monkeypatch):
    for number in range(25):
        said = (f"Why does job {number} fail? {KEY}", "The lock was stale.", "No, we never use flock.", "Noted.")
        source = claude_transcript(home, f"s{number}", *said)
    source.write_text(source.read_text() + "{damaged\n")

    def imported(folder):
        done = home.json("import", env={"AKW_DATA_DIR": str(folder)})
        pages = {page.name: page.read_text() for page in folder.rglob("sessions/*/*.md")}
        return done["skipped"], pages, len(home.json("lessons", env={"AKW_DATA_DIR": str(folder)}))

    monkeypatch.setattr("akw.importer.kept_steps._MOST_BYTES", 0)
    alone = imported(home.root / "alone")
    monkeypatch.setattr("akw.importer.kept_steps._MOST_BYTES", 10_000)
    monkeypatch.setattr("akw.importer.scrub._BYTES_WORTH_WORKERS", 0)
    monkeypatch.setattr("akw.importer.run._COMMIT_SECONDS", 60)

    assert imported(home.root / "shared") == alone
    assert (len(alone[0]), len(alone[1]), alone[2]) == (1, 25, 1)
