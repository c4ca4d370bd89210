import json

import pytest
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
