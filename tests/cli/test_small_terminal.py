"""What a person at a terminal of 80 by 24 sees of the review and of a search."""

import click
import pytest
from support import AGENT
from terminal import on_80_columns

from akw.base.locations import Locations
from akw.cli import review_screen
from akw.review import inbox
from akw.workspace import Workspace

pytestmark = pytest.mark.usefixtures("akw")


def cards(home, monkeypatch, capsys, keys, lines=24):
    """The screen that each key was pressed at."""
    screens = []

    def press():
        screens.append(capsys.readouterr().out)
        return keys[len(screens) - 1]

    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("LINES", str(lines))
    monkeypatch.setattr(click, "getchar", press)
    with Workspace(Locations.find(), folder=str(home.project)) as space:
        review_screen.run(space, inbox.items(space))
    capsys.readouterr()
    return screens


def test_review_starts_with_this_project_and_says_what_the_rest_is(home, akw, monkeypatch, capsys):
    akw("propose", "Drain the queue before a deploy")
    for name in ("herons", "egrets"):
        home.write(f"1_drafts/2_knowledges/{name}.md", f"---\nproject: blog\ndate: 2099-01-01\n---\n# Count {name}\n")

    first, second = cards(home, monkeypatch, capsys, "sq")
    listed = akw("review").stdout

    assert "1 of 1 in shop · then 2 in other projects" in first
    assert "Drain the queue" in first
    assert "1 of 2 in other projects" in second
    assert listed.index("Drain the queue") < listed.index("Count herons")
    assert "3 items waiting. 1 in shop, then 2 in other projects." in listed
    assert {item["project"] for item in home.json("review", "--project", "blog")} == {"blog"}
    assert len(home.json("review")) == 3


@pytest.mark.parametrize("lines", [12, 24])
def test_a_card_fits_with_its_claim_and_a_key_shows_the_rest(home, monkeypatch, capsys, lines):
    claim = "Drain the queue before a deploy, " + "and then wait for the workers, " * 4 + "to the very end."
    quotes = f"> [!quote] The user said, in [[a#^turn-1]]\n> {'drain it all ' * 50}\n\n" * 2
    steps = "".join(f"Step {number}.\n\n" for number in range(30))
    home.write("1_drafts/2_knowledges/a.md", f"---\nproject: shop\n---\n# Drain\n\n{claim}\n\n{steps}{quotes}")
    paged = []
    monkeypatch.setattr(click, "echo_via_pager", lambda text, **_: paged.append(text))

    card, _ = cards(home, monkeypatch, capsys, "vq", lines)

    assert len(card.splitlines()) < lines
    assert max(map(len, card.splitlines())) <= 80
    assert claim in " ".join(card.split())
    assert "1 of 1" in card
    assert "[v]iew all" in card
    assert "@@" not in card
    assert "Step 29." in paged[0]


def test_a_card_shows_the_body_and_leaves_properties_to_the_whole_view(home, akw, monkeypatch, capsys):
    akw("propose", "Drain the queue before a deploy")
    paged = []
    monkeypatch.setattr(click, "echo_via_pager", lambda text, **_: paged.append(text))

    card, _ = cards(home, monkeypatch, capsys, "vq")

    added = [line for line in card.splitlines() if line.startswith("+")]
    assert added == ["+# Drain the queue before a deploy", "+Drain the queue before a deploy"]
    assert "+status: accepted" in paged[0]


def test_the_best_hit_stays_on_the_screen_and_reads_as_prose(home):
    text = "- **Command:** `ls **/a/** | wc`\n\n| Bird | Legs |\n|---|:-:|\n| heron | long |\n\n" + "More words. " * 20
    for number in range(10):
        home.write(f"2_knowledges/bird-{number}.md", f"# Bird {number}\n\n{text}")
    hits = home.json("search", "heron", "command")

    shown = on_80_columns(home, "search", "heron", "command", env={"LINES": "24"})

    assert len(hits) == 10
    assert hits[0]["snippet"].startswith("• Command: `ls **/a/** | wc` Bird · Legs; heron · long;")
    assert len(shown.splitlines()) <= 22
    assert hits[0]["path"] in shown.splitlines()[0]
    assert "--limit 10" in shown
    assert on_80_columns(home, "search", "heron", "--limit", "10").count(".md") == 10
    assert on_80_columns(home, "search", "heron", env=AGENT).count(".md") == 10
