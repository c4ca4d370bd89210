import json

import pytest
from recording import say
from support import AKW


@pytest.fixture
def settings(home, akw):
    (home.folder / ".claude").mkdir()
    return home.folder / ".claude/settings.json"


def test_doctor_names_each_problem_with_its_remedy(home, akw, settings):
    def problems():
        checks = json.loads(home.run("doctor", "--json").stdout)["checks"]
        return {check["name"]: check["remedy"] for check in checks if check["status"] == "problem"}

    assert "akw install" in problems()["claude hooks"]
    akw("install")
    assert problems() == {}
    settings.write_text(settings.read_text().replace(AKW, "/gone/akw"))
    (home.data / "db/journal.db").write_bytes(b"not a database" * 100)
    (home.data / "config.json").write_text('{"ignor": []}')
    assert set(problems()) == {"claude hooks", "journal", "settings"}
    assert "does not run" in akw("doctor", code=1).stdout


def test_a_journal_whose_schema_is_not_text_is_a_problem_that_fix_mends(home, akw):
    say(home, "session-1", "A wren", "Done.", end=True)
    home.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    journal = home.data / "db/journal.db"
    journal.write_bytes(journal.read_bytes().replace(b"CREATE TABLE turns", b"CREATE \xff\xffBLE turns"))

    assert "The journal cannot be used" in akw("doctor", code=1).stdout
    akw("doctor", "--fix")
