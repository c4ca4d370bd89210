import pytest

from akw.hosts.clues import Clues

SHOP = "example.com/acme/shop"
PUSHED = "To https://me:hunter22@example.com/acme/shop.git\n   1a..2b  main -> main"
LINK = "https://example.com/acme/shop/pull/7"


def remotes(*calls, ran_in=""):
    clues = Clues()
    for command, output in calls:
        clues.note_command(command, output, folder="/code/shop", ran_in=ran_in)
    return clues.remotes()


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git add . && git push", PUSHED),
        ("git push -u origin fix 2>&1", PUSHED),
        ("cd /code/shop && git push --force-with-lease", PUSHED),
        ("cd .claude/worktrees/fix && git push", PUSHED),
        ("git -C /code/shop/ push", PUSHED),
        ("git fetch origin main", "From example.com:acme/shop\n * branch main"),
        ("git remote -v", "origin\tgit@example.com:acme/shop.git (fetch)\nupstream\tgit@example.com:a/b.git (fetch)"),
        ("git remote get-url origin", "https://example.com/acme/shop.git?token=hunter22\n"),
        ("gh pr create --body 'As in https://example.com/other/lib/pull/1'", LINK),
        ("gh pr view --json url", f'{{"url":"{LINK}"}}'),
    ],
)
def test_what_git_or_gh_says_of_the_sessions_folder_gives_its_remote(command, output):
    assert remotes((command, output)) == [SHOP]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git clone https://example.com/acme/shop /tmp/ref", "Cloning into '/tmp/ref'..."),
        ("cd /tmp/ref && git remote -v", "origin\tgit@example.com:acme/shop.git (fetch)"),
        ("git -C vendor/lib push", PUSHED),
        ("git push heroku main", PUSHED),
        ("git pull upstream main", "From example.com:acme/shop"),
        ("git fetch https://example.com/acme/shop", "From https://example.com/acme/shop"),
        ("git log", f"See {LINK}\n{PUSHED}"),
        ("cat notes.md", PUSHED),
        (f"gh pr view {LINK}", f"url:\t{LINK}"),
        ("gh issue create --repo acme/shop", "https://example.com/acme/shop/issues/3"),
        ("gh pr view 3", f"body: like {LINK}"),
    ],
)
def test_a_remote_that_is_mentioned_or_belongs_elsewhere_is_no_clue(command, output):
    assert remotes((command, output)) == []


def test_a_command_that_started_in_another_folder_is_no_clue_and_nor_is_its_pull_request():
    clues = Clues()
    clues.note_pull_request(LINK)
    assert clues.remotes() == [SHOP]

    clues.note_command("gh pr create", LINK, folder="/code/blog", ran_in="/code/shop")
    assert clues.remotes() == []


def test_a_move_and_a_fork_give_both_addresses_and_a_starter_is_left_behind():
    moved = "remote: This repository moved. Please use the new location:\nremote:   git@example.com:acme/store.git\n"
    starter = ("git remote -v", "origin\tgit@example.com:them/starter.git (fetch)")

    assert remotes(("git push", moved + PUSHED)) == ["example.com/acme/store", SHOP]
    assert remotes(("git push", "To example.com:me/shop"), ("gh pr create", LINK)) == ["example.com/me/shop", SHOP]
    assert remotes(starter, ("git push", PUSHED)) == [SHOP]
