import json
import shutil
import sqlite3

import pytest
from support import shared

KEY = "ghp_" + "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0GaTx4B"
TABLES = """
    CREATE TABLE projects (id, name, path, tags, created_at, metadata);
    CREATE TABLE turns (id, group_id, kind, request, response, metadata, created_at);
    CREATE TABLE memory_edits (id, group_id, page_path, tier, action, summary, created_at);
    CREATE TABLE _memory_edits_v2 (id, group_id, page_path, tier, action, summary, created_at);
    CREATE TABLE draft_state (id, draft_path, group_id, segment_start_at, segment_end_at, created_at, archived_at);
    PRAGMA user_version = 2;
"""


def copied(home, version):
    shutil.copytree(shared(f"data/agent-knowledge/{version}"), home.data)
    for path in [home.data, *home.data.rglob("*")]:
        path.chmod(0o700)
    return json.loads((home.data / "EXPECTED.json").read_text())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("version", ["v3", "v4"])
def test_the_first_command_brings_the_data_over_once_and_changes_no_old_file(home, version):
    expected = copied(home, version)
    before = contents(home.data)

    first = home.akw("memory", "ls", "--json")

    reports = expected["agent_knowledge_reports"]
    assert {page["path"]: page["tier"] for page in json.loads(first.stdout)} == reports["memory ls --json (path: tier)"]
    assert "Brought over" in first.stderr
    assert "sessions.db" in first.stderr
    assert home.json("maintain", "stats")["pages"] == reports["maintain stats --json"]["pages"]
    assert {each["name"]: {"id": each["id"], "path": each["path"]} for each in home.json("project", "ls")} == expected[
        "projects"
    ]
    assert home.json("init")["switched"] is None
    assert len(home.json("memory", "history")) == expected["rows"]["memory_edits"]
    home.akw("recover")
    assert before.items() <= contents(home.data).items()
    assert not list((home.data / "db").glob("sessions.db-*"))


def test_v3_groups_turns_and_leftovers_arrive_whole(home):
    expected = copied(home, "v3")

    assert "turn_buffer.jsonl" in home.akw("init").stdout

    assert (
        home.json("maintain", "stats")["groups"]
        == expected["agent_knowledge_reports"]["maintain stats --json"]["groups"]
    )
    assert home.json("status")["pending"] == expected["pending"]
    for name, group in expected["groups"].items():
        rows = home.json("group", "turns", group["id"])
        assert [row["created_at"] for row in rows if row["kind"] == "start"] == group["segment_starts"]
        assert sum(row["kind"] == "turn" for row in rows) == group["turns"] + 2 * (name == "orphan")
    assert len(home.json("recover")["drafts"]) == 3
    assert home.json("search", "partial refunds")[0]["session_id"] == expected["groups"]["orphan"]["id"]
    assert home.json("search", "token rotation")[0]["project"] == "shop"
    assert "Token rotation shipped" in home.akw("context", env={"AKW_PROJECT": "shop"}).stdout
    assert home.json("maintain", "purge", "--older-than-days", 30)["purged"] == expected["archived_drafts"]
    assert len(home.json("group", "turns", expected["groups"]["continued"]["id"])) == 4


def test_v4_summaries_are_groups_and_reach_the_briefing_as_records(home):
    expected = copied(home, "v4")

    groups = {group["group_id"]: group for group in home.json("groups")}

    for session in expected["sessions"].values():
        assert groups[session["id"]]["drafts"] == [session["path"]] * bool(session["path"])
    briefing = home.json("context", env={"AKW_PROJECT": "shop"})
    assert [record["asked"] for record in briefing["sessions"]] == ["Café menu import", "Coupon stacking"]
    assert [page["title"] for page in briefing["guidance"]] == ["shop"]


def test_a_messy_database_with_an_unmerged_log_is_read_and_redacted(home):
    home.converse("A hook ran first")
    old = sqlite3.connect(home.data / "db/sessions.db", isolation_level=None)
    old.executescript("PRAGMA journal_mode = WAL;" + TABLES)
    projects = [
        ("p1", "shop", "/old/shop", "2026-01-01T00:00:00.000Z"),
        ("p2", "shop\r", "~/shop", "2026-02-01T00:00:00.000Z"),
    ]
    old.executemany("INSERT INTO projects VALUES (?, ?, ?, 'not json', ?, '{}')", projects)
    rows = [
        ("t1", "job", "start", None, None, '{"project_id": "p2"}', "2026-03-01T09:00:00Z"),
        ("t2", "job", "start", None, None, "{}", "2026-03-01T09:00:00.5Z"),
        ("t3", "job", "end", None, None, "{}", "2026-03-01T09:05:00Z"),
        ("t4", "job", "turn", f"late {KEY}", "flushed after the end", "{}", "2026-03-01T09:06:00Z"),
        ("t5", "never-started", "turn", "lost", "and found", "{}", '"2026-03-02T09:00:00Z"'),
    ]
    old.executemany("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    for table in ("memory_edits", "_memory_edits_v2"):
        old.execute(
            f"INSERT INTO {table} VALUES ('e1', NULL, 'x.md', 'draft', 'create', ?, '2026-03-01T09:00:00.000Z')", (KEY,)
        )
    (home.data / "turn_buffer.jsonl").write_text('{"request": "buffered", "response": "torn')

    done = home.json("init")["switched"]

    assert (done["projects"], done["groups"], done["turns"], done["edits"], done["buffered_turns"]) == (2, 2, 2, 1, 1)
    assert {each["id"]: each["name"] for each in home.json("project", "ls")} == {"p2": "shop", "p1": "shop-p1"}
    assert [row["id"] for row in home.json("group", "turns", "job") if row["kind"] == "turn"] == ["t4"]
    assert [len(home.found(word)) for word in ("flushed", "found", "buffered", "hook")] == [1, 1, 1, 1]
    assert home.files_holding(KEY) == ["sessions.db-wal"]
    old.close()


def test_an_unreadable_old_database_does_not_stop_other_commands(home, akw):
    (home.data / "db/sessions.db").write_bytes(b"not a database" * 100)

    assert "not brought over yet" in akw("status").stderr
    assert "cannot be read" in akw("init", code=1).stderr


def test_a_repository_cannot_redirect_the_vault(home):
    (home.project / "pyproject.toml").write_text(f'[tool.agent-knowledge]\ndata_dir = "{home.root}/theirs"\n')

    assert "does not follow" in home.akw("init").stderr
    assert "does not follow" in home.akw("doctor").stdout
    assert not (home.root / "theirs").exists()
