"""What differs on macOS and Windows. `--basetemp` on a disk that ignores case runs the tests that need one."""

import os
import sys
import threading

import pytest
from support import AGENT

PAGE = "2_knowledges/page.md"


def test_a_second_search_indexes_nothing(home, akw):
    home.write(PAGE, "a heron")
    home.found("heron")
    parts = sorted(os.listdir(home.data / "index/pages"))

    assert home.found("heron") == [PAGE]
    assert sorted(os.listdir(home.data / "index/pages")) == parts


def test_a_page_is_replaced_while_another_program_reads_it(home, akw):
    with home.write(PAGE, "old").open() as reading:
        threading.Timer(0.3, reading.close).start()
        akw("memory", "update", PAGE, "--content", "new")

    assert home.read(PAGE) == "new"


def test_piped_text_keeps_its_line_ends_and_letters(home, akw):
    home.write(PAGE, "用户\ncafé")

    assert home.run("memory", "read", PAGE).stdout == "用户\ncafé\n"


def test_files_changed_on_windows_are_listed_from_the_project(home, akw):
    session = home.session(folder="C:\\code\\shop")
    session.prompt("Mend the pool")
    session.tool("Edit", file_path="c:\\code\\shop\\src\\pool.py")
    session.end()

    assert "- `src/pool.py`" in home.draft()
    assert len(home.found("--file", "src/pool.py")) == 1


def test_hooks_run_from_a_data_folder_with_a_space(home):
    env = {"AKW_DATA_DIR": str(home.root / "my memory")}
    (home.folder / ".claude").mkdir()
    home.akw("init", env=env)
    home.akw("install", env=env)

    assert "never fired" in home.akw("doctor", env=env).stdout


def test_an_ignored_folder_is_ignored_in_any_case(home, akw, case_blind):
    home.configure(ignore=[str(home.root / "SHOP")])

    home.converse("a private heron")

    assert home.files_holding("heron") == []


def test_a_folder_in_another_case_is_that_folder(home, akw, case_blind):
    arguments = ["--path", "1_drafts/2_Knowledges/x.md", "--title", "X", "--content", "x"]

    assert home.json("memory", "create", *arguments, env=AGENT) == {"path": "1_drafts/2_knowledges/x.md"}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to move an open file")
def test_a_restore_that_cannot_finish_changes_nothing(home, akw):
    akw("backup", "../b.zip")
    home.write(PAGE, "newer")

    with (home.data / "db/journal.db").open("rb"):
        akw("restore", "../b.zip", "--force", code=1)

    assert home.read(PAGE) == "newer"


@pytest.mark.parametrize(
    "settings", ['{"ignore": ["cafe\\u0301"]}', '{"Ignored": "Café"}', '{"ignore": ["café"], "ignore": []}']
)
def test_a_project_stays_ignored_however_the_setting_is_spelt(home, akw, settings):
    (home.data / "config.json").write_text(settings)
    (folder := home.root / "café").mkdir()

    home.converse("a private heron", folder=folder)

    assert home.files_holding("heron") == []
