import shutil

from support import REPOSITORY

from akw.base import installation


def test_an_upgrade_refreshes_only_the_starter_files_that_nobody_edited(home, akw, monkeypatch):
    edited, untouched, deleted = (f"0_configs/templates/{name}.md" for name in ("skill", "decision", "persona"))
    home.write(edited, "mine")
    (home.vault / deleted).unlink()
    newer = shutil.copytree(REPOSITORY / "memory_template", home.root / "newer")
    for path in (edited, untouched, deleted):
        (newer / path).write_text("newer")
    monkeypatch.setattr(installation, "shipped_folder", lambda name: newer)

    done = home.json("init")

    assert (done["refreshed"], done["kept"], done["added"]) == ([untouched], [edited], [])
    assert (home.read(edited), home.read(untouched)) == ("mine", "newer")
    assert home.json("init")["refreshed"] == []


def test_the_guide_and_the_version_need_no_data_folder(home):
    assert "akw search" in home.akw("guide").stdout
    assert home.akw("--version").stdout.startswith("akw, version 0.")
    assert "akw init" in home.akw("status").stdout
    assert not home.data.exists()


def test_a_failure_is_a_sentence_and_a_next_step(home):
    (home.root / "file").write_text("")

    ran = home.run("init", env={"AKW_DATA_DIR": str(home.root / "file/data")})

    assert ran.returncode == 1
    assert ran.stderr.startswith("Error: Not a directory")
    assert len(ran.stderr.splitlines()) == 2
