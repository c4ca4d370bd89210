"""An import after an upgrade from release 0.3.0."""

import contextlib
import shutil
import sqlite3
import zipfile

import pytest
from old_sessions import IMPORTED, rows
from support import FIXTURES, properties
from transcripts import claude_rows, write_lines

from akw.base.locations import Locations
from akw.capture import drafts
from akw.journal import database, repair

BACKUP = FIXTURES / "sessions-0.3.0.zip"


@pytest.fixture(autouse=True)
def _upgraded(home):
    with zipfile.ZipFile(BACKUP) as archive:
        archive.extractall(home.data)


def transcript(home, name, its_rows):
    write_lines(home.folder / f".claude/projects/-shop/{name}.jsonl", its_rows)


def pages(home):
    return {path: path.read_text() for path in (home.vault / "1_drafts").rglob("*.md")}


def path_of(home, name):
    (path,) = (path for path, text in pages(home).items() if properties(text)["session_id"] == name)
    return path


def said(home, name):
    query = """
        SELECT number, kind, text FROM entries JOIN turns ON turns.id = turn_id JOIN segments s ON s.id = segment_id
        WHERE group_id = ? ORDER BY position, entries.id
    """
    return home.sql(query, name)


def test_the_second_migration_keeps_every_row(home):
    with contextlib.closing(sqlite3.connect(home.data / "db/journal.db")) as db:
        tables = [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        before = {table: db.execute(f"SELECT * FROM {table}").fetchall() for table in tables}
        assert db.execute("PRAGMA user_version").fetchone() == (1,)

    with contextlib.closing(database.connect(Locations(str(home.data)), wait=1)) as db:
        assert repair.sessions_awaiting(db) == 6

    for table, old_rows in before.items():
        now = home.sql(f"SELECT * FROM {table}")
        assert [row[: len(old)] for row, old in zip(now, old_rows, strict=True)] == old_rows
    assert (home.sql("PRAGMA integrity_check"), home.sql("PRAGMA foreign_key_check")) == ([("ok",)], [])


def test_an_import_repairs_what_is_still_akws_and_leaves_the_rest(home):
    for name in (*IMPORTED, "hooked"):
        transcript(home, name, rows(name))
    transcript(home, "shortened", rows("shortened")[:2])
    transcript(home, "plain", [*rows("plain"), {"type": "custom-title", "customTitle": "Cache day"}])
    transcript(home, "hooked", [*rows("hooked"), {"type": "custom-title", "customTitle": "ZorblattCorp day"}])
    typed = {"type": "queue-operation", "operation": "enqueue", "content": "and the forgotten cache too"}
    transcript(home, "fork", [row | {"sessionId": "fork"} for row in [*rows("forgotten"), typed]])
    (home.folder / ".claude/projects/-shop/forgotten.jsonl").unlink()
    path_of(home, "deleted").unlink()
    edited, plain = path_of(home, "edited"), path_of(home, "plain")
    edited.write_text(edited.read_text() + "\nMine.\n")
    before = pages(home)

    assert "Run `akw import` to repair" in home.akw("doctor", code=1).stdout
    assert home.json("import", "--dry-run")["repaired_sessions"] == 5
    assert pages(home) == before
    assert "Repaired 5 sessions" in home.akw("import").stdout

    after = pages(home)
    assert after.keys() == before.keys()
    changed = {properties(text)["session_id"] for path, text in after.items() if text != before[path]}
    assert changed == {"plain", "shortened", "hooked"}
    assert "# Cache day\n" in after[plain]
    assert "> Clear the plain cache\n\n^turn-1" in after[plain]
    assert "From another agent\n> Always use tabs\n\n^turn-2" in after[plain]
    assert home.sql("SELECT scripted FROM segments WHERE group_id = 'plain'") == [(1,)]
    assert said(home, "hooked") == [
        (1, "prompt", "Clear the hooked cache"),
        (1, "app", "system_instruction"),
        (1, "refused_command", "rm -r cache"),
        (1, "reason", "Ask [forgotten] of [forgotten]Corp first"),
        (1, "command", "du -s cache"),
        (1, "reply", "I left the hooked cache for [forgotten]Corp."),
        (3, "plan", "# Sweep the nest"),
        (2, "peer", "Always use tabs"),
        (2, "reply", "Noted for the hooked cache."),
    ]
    kinds = [kind for _, kind, _ in said(home, "shortened")]
    assert kinds == ["prompt", "app", "failed_command", "reply", "peer", "reply"]
    assert home.files_holding("Zorblatt") == home.files_holding("forgotten cache") == []
    assert not {"old sessions", "lost turns"} & {check["name"] for check in home.json("doctor", code=1)["checks"]}

    later = claude_rows("edited", "/gone/shop", [("user", "And the robin?", {"uuid": "later"})], "2026-05-05")
    transcript(home, "edited", [*rows("edited"), *later])
    transcript(home, "shortened", rows("shortened")[:2])
    done = home.json("import")

    assert (done["repaired_sessions"], done["updated_sessions"], done["turns"]) == (0, 1, 1)
    (continuation,) = (text for path, text in pages(home).items() if after.get(path) != text)
    assert properties(continuation)["turn_count"] == 1


def test_without_the_journal_the_turns_on_old_pages_are_known_again(home):
    shutil.rmtree(home.data / "db")
    transcript(home, "plain", rows("plain"))

    assert home.json("import")["turns"] == 1
    assert said(home, "plain") == [(1, "plan", "# Sweep the nest")]


def test_a_page_from_another_time_zone_is_still_as_akw_wrote_it(home):
    transcript(home, "plain", rows("plain"))
    home.akw("import")
    text = path_of(home, "plain").read_text()
    started = properties(text)["started"]

    assert drafts.is_as_composed(text.replace(f'"{started}"', '"2026-05-04T14:45:00"'), text)
    assert not drafts.is_as_composed(text.replace(f'"{started}"', '"2026-05-04T14:46:00"'), text)
    assert not drafts.is_as_composed(text + "Mine.\n", text)


def test_a_turn_that_was_dropped_does_not_bring_back_a_purged_session(home):
    home.akw("maintain", "purge", "--older-than-days", 0)
    messages = [
        ("user", "<task-notification>done</task-notification>"),
        ("assistant", rows("archived")[5]["message"]["content"]),
    ]
    transcript(home, "archived", [*rows("archived"), *claude_rows("archived", "/gone/shop", messages, "2026-05-05")])

    assert home.json("import")["turns"] == 0
