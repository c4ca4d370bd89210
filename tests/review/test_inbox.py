import click
import pytest
from proposals import promoted, propose

import akw as package
from akw.base.locations import Locations
from akw.cli import review_screen
from akw.review import inbox
from akw.workspace import Workspace

pytestmark = pytest.mark.usefixtures("akw")


def test_review_offers_only_this_projects_knowledge_to_merge_into(home):
    ours = promoted(home, "A refund task needs a ticket number")
    home.write("2_knowledges/theirs.md", "---\nproject: blog\n---\nReview each task and plan")
    propose(home, "A coordinator must review the plan and each task")

    with Workspace(Locations.find()) as space:
        assert [each.path for each in inbox.detail(space, inbox.items(space)[0]).related] == [ours]


def test_a_reworded_pitfall_is_still_named_for_its_error(home):
    properties = "kind: pitfall\nevidence: observed\nproposed_by: akw"
    home.write(
        "1_drafts/2_knowledges/core.md", f"---\n{properties}\n---\n# error: no core\n\nThis error came up twice.\n"
    )
    with package.open(home.data, folder=home.project) as memory:
        (item,) = inbox.items(memory._space)
        inbox.accept(memory._space, item, inbox.version(memory._space, item), wording="Build first.")

    assert home.read("2_knowledges/patterns/core.md").endswith("# error: no core\n\nBuild first.\n")


def test_the_terminal_shows_every_line_and_decides_only_on_what_it_showed(home, akw, monkeypatch, capsys):
    page = home.write("2_knowledges/carts.md", "# Carts\n\nKeep carts in Redis.\n")
    draft = home.write("1_drafts/2_knowledges/expiry.md", "# Carts expire\n\nAfter a day.\n-- or less\n++ or more\n")
    steps = iter([(draft, "r"), (page, "m"), (page, "p"), (draft, "r"), (page, "q")])
    offered = []

    def edit_and_press():
        file, key = next(steps)
        file.write_text(file.read_text() + "More.\n")
        return key

    def answer(question, default, **_):
        offered.append(default)
        return "too soon" if question.startswith("Reason") else "1"

    monkeypatch.setenv("LINES", "60")
    monkeypatch.setattr(click, "getchar", edit_and_press)
    monkeypatch.setattr(click, "prompt", answer)
    with package.open(home.data, folder=home.project) as memory:
        review_screen.run(memory._space, inbox.items(memory._space))

    shown = capsys.readouterr().out
    assert "\n+-- or less\n+++ or more\n" in shown
    assert [shown.count(f"{name}.md changed while it was on show") for name in ("expiry", "carts")] == [2, 2]
    assert offered[-1] == "too soon"
    assert "0 decided" in shown
