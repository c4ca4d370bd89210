from akw.journal import edits

PAGE = "2_knowledges/page.md"


def rewrite(home, times, size=10):
    home.write(PAGE, "First.\n")
    for number in range(times):
        home.akw("memory", "update", PAGE, "--content", f"{number} " + "word " * size)


def test_purge_frees_old_versions_and_keeps_each_pages_last(home, akw):
    rewrite(home, 6, size=20_000)
    journal = home.data / "db/journal.db"
    home.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    size = journal.stat().st_size

    assert home.json("maintain", "purge")["history_changes"] == 0
    assert home.json("maintain", "purge", "--older-than-days", 0, "--dry-run")["history_changes"] == 5
    assert "of page history, from 5 changes" in akw("maintain", "purge", "--older-than-days", 0).stdout

    assert journal.stat().st_size < size / 2
    akw("memory", "undo", PAGE)
    assert "365 days" in akw("memory", "undo", PAGE, code=1).stderr


def test_writes_keep_history_within_its_age_and_size(home, akw, monkeypatch):
    monkeypatch.setattr(edits, "_TRIM_EVERY", 1)
    rewrite(home, 1)
    home.sql("UPDATE edits SET created_at = '2001-01-01T00:00:00Z'")
    rewrite(home, 1)
    oldest = home.json("memory", "history")[-1]["id"]
    assert "365 days" in akw("memory", "undo", oldest, code=1).stderr

    monkeypatch.setattr(edits, "MAX_BYTES", 500)
    rewrite(home, 8)

    assert 0 < home.sql("SELECT sum(length(before) + length(after)) FROM edits")[0][0] <= 500
