import sqlite3
import threading

import pytest

from akw.journal import schema


def test_a_backup_made_while_hooks_write_restores_whole(home, akw):
    home.converse("about the heron")
    session = home.session("busy")
    (writer := threading.Thread(target=lambda: [session.turn(f"continue {n}") for n in range(15)])).start()
    made = home.json("backup", "b.zip")
    writer.join()
    assert "exists" in akw("backup", "b.zip", code=1).stderr
    home.write("2_knowledges/later.md", "Later.")
    assert "holds data" in akw("restore", "b.zip", code=1).stderr

    done = home.json("restore", "b.zip", "--force")

    assert (done["turns"], len(home.found("heron")), home.found("later")) == (made["turns"], 1, [])
    assert (home.data / done["set_aside"] / "memory/2_knowledges/later.md").exists()
    assert home.json("restore", "b.zip", env={"AKW_DATA_DIR": str(home.root / "fresh")})["set_aside"] is None


def test_a_damaged_backup_changes_nothing(home, akw):
    home.converse("about the heron")
    akw("backup", file := home.root / "b.zip")
    file.write_bytes(file.read_bytes()[:-200])

    assert "not a whole" in akw("restore", file, "--force", code=1).stderr
    assert len(home.found("heron")) == 1


def test_a_journal_is_copied_before_a_migration_and_a_newer_one_is_refused(home, akw):
    home.converse("about the heron")
    schema.MIGRATIONS.append("CREATE TABLE later (x)")
    try:
        akw("reindex")
    finally:
        schema.MIGRATIONS.pop()

    (copy,) = home.data.glob("db/journal.db.backup-format-*")
    assert sqlite3.connect(copy).execute("SELECT count(*) FROM turns").fetchone() == (1,)
    assert "newer akw" in akw("doctor", "--fix", code=1).stderr
    assert not list(home.data.glob("db/*damaged*"))


@pytest.mark.parametrize(("damage", "at_least"), [("header", 0), ("page", 20), ("cut", 1)])
def test_doctor_mends_a_corrupt_journal(home, akw, damage, at_least):
    akw("group", "start")
    for number in range(30):
        akw("group", "prompt", stdin=f'{{"prompt": "heron{number} {"word " * 300}"}}')
    akw("group", "end")
    draft, data = home.draft(), (journal := home.data / "db/journal.db").read_bytes()
    at = data.index(b"heron15") // 4096 * 4096
    journal.write_bytes(
        {"header": b"junk" * 99, "page": data[:at] + b"\xff" * 4096 + data[at + 4096 :], "cut": data[:at]}[damage]
    )
    home.converse("while it was broken", session_id="during")

    assert "aside" in akw("doctor", "--fix").stderr
    home.converse("afterwards", session_id="after")
    assert home.json("status")["turns"] >= at_least + 1
    assert draft in [path.read_text() for path in home.drafts()]
    assert len(home.found("afterwards")) == 1


def test_a_journal_that_lost_only_its_header_keeps_every_turn(home, akw):
    home.session().turn("about the heron")
    with (home.data / "db/journal.db").open("r+b") as file:
        file.write(bytes(100))

    assert "saved 1 turn" in akw("doctor", "--fix").stderr
    assert len(home.found("heron")) == 1
