"""An accepted claim reaches the projects that it was proposed for, and takes nothing from the others unasked."""

import pytest
from proposals import RULE, promoted, propose

pytestmark = pytest.mark.usefixtures("akw")

LONG = "".join(f"Paragraph {number} tells of herons and of where they nest.\n\n" for number in range(300))


def briefing(home, project="shop"):
    return home.akw("context", env={"AKW_PROJECT": project}).stdout


def test_a_claim_that_is_merged_into_a_long_or_projectless_page_is_briefed(home):
    home.write("2_knowledges/long.md", f"---\nproject: shop\ndate: 2020-01-01\n---\n# Long\n\n{LONG}")
    home.write("2_knowledges/loose.md", "# Loose\n\nNotes on egrets.\n")
    for number in range(60):
        home.write(f"2_knowledges/{number}.md", f"---\nproject: shop\ndate: 2021-01-01\n---\n{LONG[:600]}")

    home.akw("promote", propose(home)["path"], "--into", "long")
    home.akw("promote", propose(home, "Sign every release tag")["path"], "--into", "loose")

    ours = briefing(home)
    assert (RULE in ours, "Paragraph 0" in ours, "Sign every" in ours, "egrets" in ours) == (True, True, True, False)
    assert "Sign every" not in briefing(home, "blog")


def test_a_merge_that_would_lose_the_claim_is_refused_first(home):
    ours, everyones = propose(home)["path"], propose(home, "Sign every release tag", "--global")["path"]
    for properties, path, reason in (
        ("project: shop\nexpires: 2001-01-01", ours, "expired"),
        ("project: shop\nsuperseded_by: '[[newer]]'", ours, "superseded"),
        ("project: blog", ours, "only in blog"),
        ("project: shop", everyones, "only in shop"),
    ):
        home.write("2_knowledges/page.md", f"---\n{properties}\n---\n# Page\n")
        assert reason in home.akw("promote", path, "--into", "2_knowledges/page.md", code=1).stderr
    assert len(home.json("review")) == 2

    assert "only in shop" in home.akw("promote", everyones, "--into", "2_knowledges/page.md", "--force").stderr


def test_replacing_a_global_page_from_one_project_asks_first(home):
    old = promoted(home, "Install with npm", "--global")
    path = propose(home, "Install with pnpm", "--supersedes", old)["path"]
    home.write("2_knowledges/ours.md", "---\nproject: shop\n---\n# Ours\n")

    assert "every project" in home.akw("promote", path, code=1).stderr
    assert "every project" in home.akw("promote", path, "--into", "ours", code=1).stderr
    home.write(path, home.read(path).replace("status: pending", "status: accepted"))
    assert "every project" in home.akw("review", "--apply", code=1).stdout
    assert "Install with npm" in briefing(home, "blog")

    home.akw("promote", path, "--everywhere")

    theirs = briefing(home, "blog")
    assert ("Install with pnpm" in theirs, "Install with npm" in theirs) == (True, False)
