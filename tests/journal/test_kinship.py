import pytest

from akw.base import layouts
from akw.journal import kinship
from akw.journal.traces import Trace

CART = "src/cart.py"
THREE = f"{CART} src/basket.py src/voucher.py"


def session(folder, remote="", files="", branch="main"):
    remotes = [f"example.com/{each}" for each in remote.split()]
    return Trace(layouts.with_slashes(folder), layouts.of(folder), remotes, branch, files.split, session_id=folder)


def names(*sessions):
    """The name of each session's repository. A second repository of one name gets a star."""
    results = []
    for ordered in (sessions, sessions[::-1]):
        found = kinship.repositories(list(ordered))
        holders = [next(each for each in found if trace in each.traces) for trace in sessions]
        first = {each.name: each for each in reversed(holders)}
        results.append(" ".join(each.name + "*" * (first[each.name] is not each) for each in holders))
    assert results[0] == results[1]
    return results[0]


@pytest.mark.parametrize(
    "other",
    [
        session("/tmp/anywhere", "acme/shop"),
        session("/Users/me/code/shop/.claude/worktrees/fix"),
        session("/Users/me/code/shop/.worktrees/fix/src"),
        session("/Users/me/code/shop.worktrees/fix"),
        session("/Users/me/code/shop/web"),
        session("/Users/me/conductor/workspaces/shop/kabul"),
        session("/Users/me/.codex/worktrees/9f2c/shop"),
        session("/Users/me/.cursor/worktrees/shop/abc"),
        session("/Users/me/code/shop-feature", files=CART),
        session("/Users/me/code/shop2", files=CART),
        session("/Users/me/code/shop-hotfix", branch="me/hotfix"),
        session("/home/me/code/shop"),
        session("C:\\dev\\shop", files="C:\\dev\\shop\\src\\cart.py"),
        session("/srv/shop/src", files="cart.py"),
        session("/Users/me/code/bazaar", files=THREE),
        session("/workspace", files=CART, branch="gift-wrap"),
    ],
    ids=lambda trace: trace.folder,
)
def test_a_folder_that_is_gone_joins_its_repository(other):
    assert names(session("/Users/me/code/shop", "acme/shop", THREE, "gift-wrap"), other) == "shop shop"


@pytest.mark.parametrize(
    ("sessions", "expected"),
    [
        ([session("/a/app", files="README.md src/index.ts"), session("/b/app", files="README.md")], "app app*"),
        ([session("/a/gift-shop", files=THREE), session("/b/gift-shop")], "gift-shop gift-shop"),
        ([session("/a/my-app"), session("/b/my-app")], "my-app my-app*"),
        ([session("/a/app"), session("/home/me/.codex/worktrees/1/app")], "app app*"),
        ([session("/home/me/.codex/worktrees/1/shop"), session("/a/shop"), session("/b/shop")], "shop shop* shop*"),
        ([session("/a/shop", files=CART), session("/a/shop-admin", files="src/users.py")], "shop shop-admin"),
        ([session("/a/shop", "acme/shop", THREE), session("/a/shop-eu", "acme/shop-eu", THREE)], "shop shop-eu"),
        ([session("/a/shop", branch="bump-tls"), session("/a/blog", branch="bump-tls")], "shop blog"),
        ([session("/a/code", branch="HEAD"), session("/a/code/shop"), session("/a/code/blog")], "code shop blog"),
        ([session("/a/shop", "acme/shop"), session("/a/shop/libs/pay", "acme/pay")], "shop pay"),
        ([session("/app", "acme/app"), session("/app", "globex/app")], "app app*"),
        ([session("/a/shop", "acme/shop"), session("/a/shop", "me/shop")], "shop shop"),
        ([session("/a/old", "acme/old"), session("/tmp/x", "acme/new acme/old")], "new new"),
        (
            [
                session("/workspace", "acme/shop", CART),
                session("/workspace", "acme/blog"),
                session("/workspace", files=CART),
                session("/workspace"),
            ],
            "shop blog shop workspace",
        ),
    ],
)
def test_only_evidence_joins_two_folders(sessions, expected):
    assert names(*sessions) == expected
