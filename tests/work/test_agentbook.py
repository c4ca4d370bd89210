"""Importing agentbook's database."""

import contextlib
import sqlite3

import pytest


@pytest.mark.parametrize("is_oldest", [False, True])
def test_agentbook_is_imported_once(home, akw, is_oldest):
    def uuid(number):
        return f"0198c0de-0000-7000-8000-{number:012}"

    file = home.root / "agentbook.db"
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE plan (id, title, status, created_at, updated_at);
            CREATE TABLE task (id, plan_id, title, status, position, depends_on, notes, created_at, updated_at);
        """)
        db.executemany("INSERT INTO plan VALUES (?, 'A: b/c', ?, ?, 5)", [(uuid(1), "active", 1), (uuid(2), "odd", 2)])
        rows = [(3, 1, "needs_review", f" {uuid(4)}, gone"), (4, 1, "pending", uuid(3)), (5, 2, "pending", uuid(4))]
        values = [(uuid(own), uuid(plan), status, own, needs) for own, plan, status, needs in rows]
        db.executemany("INSERT INTO task VALUES (?, ?, 'T', ?, ?, ?, NULL, 1750000000123, 2)", values)
        if not is_oldest:
            db.executescript("ALTER TABLE plan ADD spec DEFAULT '# Spec'; ALTER TABLE plan ADD project_id DEFAULT 'p';")
            db.execute("CREATE TABLE project AS SELECT 'p' AS id, ? AS path", [str(home.project)])
        db.commit()
        done = home.json("plan", "import", file)
    before = {path: path.read_bytes() for path in home.vault.rglob("*.md")}

    assert (done["plans"], done["tasks"], len(done["adjusted"])) == (2, 3, 4)
    assert home.json("plan", "import", file) == {"plans": 0, "tasks": 0, "unchanged": 2, "adjusted": []}
    assert before == {path: path.read_bytes() for path in home.vault.rglob("*.md")}
    assert home.json("plan", "get", "A: b/c")["status"] == "active"
    assert home.json("task", "get", uuid(3))["created_at"] == 1750000000123
    assert "depends on" in akw("task", "claim", "00000004", code=1).stderr
    assert len(home.json("task", "list")) == 3
    assert "database" in akw("plan", "import", home.write("x.md", "Not a database. " * 20), code=1).stderr
