"""An operation that would edit a page which is not UTF-8 is refused before it writes anything."""

import contextlib
import json
import sqlite3

import pytest
from work_support import add_item, create_task, ready_titles, sample_ledger, with_item_retired, work_pages

FOLDER = "work/shop/queue"


def spoil(home, path):
    """Add a line in Windows-1252 to a page, as an old editor would."""
    file = home.vault / path
    earlier = file.read_bytes() if file.exists() else b""
    home.write(path, earlier + b"\nCaf\xe9\n")


def assert_refused_whole(home, path, *command, **options):
    pages = work_pages(home)
    history = home.sql("SELECT count(*) FROM edits")

    assert f"{path} is not UTF-8 (see line " in home.akw(*command, code=1, **options).stderr
    assert work_pages(home) == pages
    assert home.sql("SELECT count(*) FROM edits") == history


@pytest.mark.parametrize("name", ["plan.md", "spec.md", "document.md"])
def test_updating_a_plan(home, plan, name):
    path = f"{FOLDER}/{name}"
    spoil(home, path)

    assert_refused_whole(home, path, "plan", "update", "--spec", "New.", "--document", "New.", "--description", "New.")


def test_a_page_that_is_not_to_be_edited_stops_nothing(home, akw, plan):
    spoil(home, f"{FOLDER}/document.md")
    spoil(home, add_item(home, "decision", "Use Redis")["path"])

    akw("plan", "update", "--title", "Queue")
    akw("ledger", "lock", add_item(home, "blocker", "No credentials")["id"])
    akw("task", "claim", create_task(home))
    assert "Use Redis" in akw("handoff").stdout


@pytest.mark.parametrize("name", ["plan.md", "spec.md"])
def test_approving_a_plan(home, plan, name):
    spoil(home, f"{FOLDER}/{name}")

    assert_refused_whole(home, f"{FOLDER}/{name}", "plan", "approve")


def test_creating_a_plan_in_a_folder_that_has_such_a_page(home, akw):
    spoil(home, f"{FOLDER}/document.md")

    assert_refused_whole(home, f"{FOLDER}/document.md", "plan", "create", "--title", "Queue", "--spec", "Redis.")


@pytest.mark.parametrize("spoilt", ["first", "second"])
def test_archiving_stale_plans(home, akw, spoilt):
    for name in ("first", "second"):
        akw("plan", "create", "--title", name)
    path = f"work/shop/{spoilt}/plan.md"
    spoil(home, path)

    assert_refused_whole(home, path, "plan", "archive-stale", "--older-than", "0h")
    assert_refused_whole(home, path, "plan", "archive-stale", "--older-than", "0h", "--dry-run")


def test_importing_agentbook(home, akw):
    file = home.root / "agentbook.db"
    with contextlib.closing(sqlite3.connect(file)) as db:
        db.executescript("""
            CREATE TABLE task (id);
            CREATE TABLE plan (id, title, status, created_at);
            INSERT INTO plan VALUES ('a', 'Earlier', 'draft', 1), ('b', 'Queue', 'draft', 2);
        """)
    spoil(home, f"{FOLDER}/spec.md")

    assert_refused_whole(home, f"{FOLDER}/spec.md", "plan", "import", file)


@pytest.mark.parametrize("command", [["done"], ["release"], ["update", "--notes", "More."]])
def test_changing_a_task(home, plan, command):
    task = home.json("task", "claim", create_task(home))
    spoil(home, task["path"])

    assert_refused_whole(home, task["path"], "task", *command, task["id"])


def test_recover_names_such_a_task_and_releases_the_others(home, akw, plan):
    session = home.session()
    session.prompt("Work on both")
    first = home.json("task", "claim", create_task(home, "first"), env=session.shell)
    akw("task", "claim", create_task(home, "second"), env=session.shell)
    session.end()
    spoil(home, first["path"])
    content = work_pages(home)[first["path"]]

    assert f"{first['path']} is not UTF-8" in akw("recover").stderr
    assert ready_titles(home) == ["second"]
    assert work_pages(home)[first["path"]] == content


def test_starting_a_ledger_that_would_copy_its_objective(home, plan):
    spoil(home, f"{FOLDER}/plan.md")

    assert_refused_whole(home, f"{FOLDER}/plan.md", "ledger", "init")


@pytest.mark.parametrize(
    "command", [["lock"], ["supersede"], ["supersede", "Two queues?"], ["resolve", "Yes"]], ids=" ".join
)
def test_changing_an_item(home, started, command):
    item = add_item(home, "open_question", "One queue?")
    spoil(home, item["path"])
    verb, *words = command

    assert_refused_whole(home, item["path"], "ledger", verb, item["id"], *words)


def test_locking_all_items(home, started):
    add_item(home, "decision", "Use Redis")
    last = add_item(home, "blocker", "No credentials")
    spoil(home, last["path"])

    assert_refused_whole(home, last["path"], "ledger", "lock", "all")


def test_unlocking_an_item(home, akw, started):
    item = add_item(home, "decision", "Use Redis")
    akw("ledger", "lock", "all")
    file = home.vault / item["path"]
    file.write_bytes(file.read_bytes().replace(b"\ntype:", b"\nplace: Caf\xe9\ntype:"))  # The lock still holds.

    assert_refused_whole(home, item["path"], "ledger", "unlock", item["id"])


@pytest.mark.parametrize("is_header", [False, True])
def test_importing_a_later_state_of_a_ledger(home, akw, is_header):
    akw("ledger", "import", "-", "--plan", "queue", stdin=json.dumps(sample_ledger()))
    path = f"{FOLDER}/ledger.md" if is_header else home.json("ledger", "list")[0]["path"]
    spoil(home, path)

    assert_refused_whole(home, path, "ledger", "import", "-", stdin=json.dumps(with_item_retired(sample_ledger())))
