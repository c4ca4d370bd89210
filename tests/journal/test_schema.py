import sqlite3

from akw.journal import schema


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
