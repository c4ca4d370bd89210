import json
import shutil

import pytest
from support import git, repository

SECRET = "The takeover price is forty-one million"
REMOTE = "git@example.com:acme/shop.git"


@pytest.fixture
def shop(home, akw):
    repository(home.project)
    home.converse("Set up the checkout page", session_id="before")
    return home.project


def is_recorded(home, folder):
    home.converse(SECRET, session_id="private", folder=folder)
    return bool(home.files_holding(SECRET))


def is_imported(home, folder, remote=None):
    """Import a Codex session that ran in this folder."""
    header = {"id": "0199a000-0000-7000-8000-000000000001", "cwd": str(folder), "git": {"repository_url": remote}}
    rows = [
        {"timestamp": "2026-05-04T09:00:00Z", "type": "session_meta", "payload": header},
        {"type": "event_msg", "payload": {"type": "user_message", "message": SECRET}},
    ]
    rollout = home.root / "rollout-1.jsonl"
    rollout.write_text("".join(json.dumps(row) + "\n" for row in rows))
    home.akw("import", rollout)
    return bool(home.files_holding(SECRET))


@pytest.mark.parametrize("entry", ["~/clients/*", "~/cli*/north?ind", "~/*/northwind/", "*/clients/*", "North*"])
@pytest.mark.parametrize("by_command", [True, False])
def test_a_wildcard_covers_the_folders_and_names_that_it_matches(home, akw, entry, by_command):
    client = repository(home.folder / "clients/northwind")
    (client / "src").mkdir()
    if by_command:
        akw("project", "ignore", entry)
    else:
        home.configure(ignore=[entry])

    assert not is_recorded(home, client / "src")
    assert is_recorded(home, home.project)


def test_a_wildcard_inside_a_repository_covers_only_those_folders(home, akw, shop):
    (shop / "clients/northwind").mkdir(parents=True)
    akw("project", "ignore", "clients/*")

    assert not is_recorded(home, shop / "clients/northwind")
    assert is_recorded(home, shop)


def test_a_wildcard_is_not_matched_against_ids(home, akw, shop):
    (project,) = home.json("project", "ls")
    home.configure(ignore=[f"{project['id'][0]}*"])

    assert is_recorded(home, shop)


@pytest.mark.parametrize("in_a_worktree", [False, True])
def test_an_ignored_project_covers_its_submodules(home, akw, shop, in_a_worktree):
    folder = shop
    if in_a_worktree:
        folder = home.root / "elsewhere"
        git(shop, "worktree", "add", "-q", folder)
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", repository(home.root / "pay"), "libs/pay")
    akw("project", "ignore")

    assert not is_recorded(home, folder / "libs/pay")
    assert is_recorded(home, home.root / "pay")


@pytest.mark.parametrize("by", ["name", "folder"])
@pytest.mark.parametrize(
    ("gone", "remote", "is_covered"),
    [
        ("tmp/anywhere", "https://example.com/acme/shop", True),
        ("home/.codex/worktrees/9f2c/shop", None, True),
        ("home/conductor/workspaces/shop/kabul/src", None, True),
        ("shop.worktrees/hotfix", None, True),
        ("shop-hotfix", None, True),
        ("shop/.claude/worktrees/hotfix", None, True),
        ("shop-admin", "git@example.com:acme/admin.git", False),
        ("home/.codex/worktrees/9f2c/blog", None, False),
        ("shopping", None, False),
    ],
)
def test_an_ignored_project_covers_worktrees_that_are_gone(home, akw, by, gone, remote, is_covered):
    git(repository(home.project), "remote", "add", "origin", REMOTE)
    if by == "name":
        home.converse("Set up the checkout page")
    akw("project", "ignore", "shop" if by == "name" else home.project)

    assert is_imported(home, home.root / gone, remote) != is_covered


@pytest.mark.parametrize("known_by", ["git", "the command", "an earlier session", "an ignored session"])
def test_a_worktree_of_any_name_is_still_known_once_it_is_removed(home, akw, shop, known_by):
    worktree = home.root / "tmp/scratch"
    is_ignored_first = known_by in ("git", "an ignored session")
    if is_ignored_first:
        akw("project", "ignore")
    git(shop, "worktree", "add", "-q", worktree)
    if known_by == "the command":
        akw("project", "ignore")
    elif known_by != "git":
        session = home.session("in-the-worktree", worktree)
        session.start()
        session.turn("Tidy the cart")
    shutil.rmtree(worktree)
    if known_by != "git":
        git(shop, "worktree", "prune")
    if known_by == "an earlier session":
        akw("project", "ignore")

    assert not is_imported(home, worktree / "src")
    akw("project", "ignore", "--undo")
    assert is_imported(home, worktree / "src")


def test_doctor_names_the_entries_that_match_nothing(home, akw, shop):
    (home.folder / "clients/northwind").mkdir(parents=True)
    home.configure(ignore=["shop", "sh*", "~/clients/*", "shpo", "~/clinets/*", "~/gone"])

    (check,) = [check for check in home.json("doctor")["checks"] if check["name"] == "ignore"]

    assert check["detail"].splitlines() == [
        "shpo matches no project or folder. Did you mean shop?",
        "~/clinets/* matches no project or folder.",
        "~/gone matches no project or folder.",
    ]


@pytest.mark.parametrize("seen_by", ["hook", "import"])
def test_doctor_knows_an_entry_that_has_left_a_session_out(home, akw, shop, seen_by):
    client = repository(home.root / "client-northwind")
    home.configure(ignore=["client-*", "*wind", "shpo"])

    assert not (is_recorded if seen_by == "hook" else is_imported)(home, client)

    (check,) = [check for check in home.json("doctor")["checks"] if check["name"] == "ignore"]
    assert check["detail"] == "shpo matches no project or folder. Did you mean shop?"
    assert not home.files_holding("northwind")


@pytest.mark.parametrize(
    ("gone", "remote", "is_covered"),
    [
        ("w/secret-hotfix", None, True),
        ("w/secret_2/src/api", None, True),
        ("w/client-gone/src", None, True),
        ("w/old/client-gone/src", None, True),
        ("w/secret-santa", "git@example.com:acme/santa.git", False),
        ("w/secretary", None, False),
        ("w/blog/client-side", None, False),
        ("Users/client-7/blog", None, False),
    ],
)
def test_a_name_covers_the_removed_folders_of_a_project_that_was_never_recorded(home, akw, gone, remote, is_covered):
    git(repository(home.root / "w/secret"), "remote", "add", "origin", REMOTE)
    repository(home.root / "w/blog")
    home.configure(ignore=["secret", "client-*"])

    assert is_imported(home, home.root / gone, remote) != is_covered
