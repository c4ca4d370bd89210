"""Links and views where the vault is a folder in the curator's own Obsidian vault."""

import shutil

import pytest
import yaml
from support import FIXTURES, properties

from akw.base.locations import Locations
from akw.markdown import links
from akw.pages.move import move
from akw.pages.view import Viewer
from akw.web.obsidian import parser
from akw.web.obsidian.context import Context
from akw.workspace import Workspace

OLD = "2_knowledges/concepts/pelican-queue.md"
CITING = "2_knowledges/patterns/citing.md"
SPELLINGS = [
    "[[Work/Memory/2_knowledges/concepts/pelican-queue]]",
    "[[Teammate/akw/2_knowledges/concepts/pelican-queue|queue]]",
    "[[../concepts/pelican-queue]]",
    "[[../../../Memory/2_knowledges/concepts/pelican-queue]]",
    "[queue](/Work/Memory/2_knowledges/concepts/pelican-queue.md)",
]


@pytest.fixture
def notes(home):
    top = home.folder / "Notes"
    (top / ".obsidian").mkdir(parents=True)
    (top / "My diary.md").write_text("[[pelican-queue]]\n")
    (top / "photo.png").write_bytes(b"png")
    home.vault = top / "Work/Memory"
    home.akw("init", "--vault", home.vault)
    home.write(OLD, "# Queue\n\nIt is drained nightly.\n")
    return top


def broken(home):
    found = home.akw("lint", code=1).stdout.splitlines()
    return [line for line in found if "Nothing is named" in line]


def test_links_that_obsidian_writes_resolve_and_follow_a_move(home, notes):
    home.write("files/chart.png", "png")
    theirs = "[[My diary#Monday]] ![[photo.png]] [d](../../../../My%20diary.md) ![[Work/Memory/files/chart.png]]"
    home.write(CITING, "\n".join(["# Citing", *SPELLINGS, theirs, "[[1_drafts/2_knowledges/concepts/pelican-queue]]"]))

    assert ["1_drafts/2_knowledges" in line for line in broken(home)] == [True]
    assert len(home.json("links", OLD)["backlinks"]) == len(SPELLINGS)
    assert str(notes / "My diary.md") in [link["path"] for link in home.json("links", CITING)["links"]]
    with Workspace(Locations.find()) as space:
        view = Viewer(space).view(CITING)
    shown = parser.render(theirs, Context(CITING, view.resolver, view.neighbours))
    assert (shown.count("obsidian://open?path="), shown.count("broken")) == (2, 0)
    assert '<img src="/file/around%3A//' in shown

    with Workspace(Locations.find()) as space, space.vault.change("Move") as change:
        move(space, change, {OLD: "2_knowledges/entities/jobs.md"}, action="move")
        move(space, change, {CITING: "2_knowledges/citing.md"}, action="move")
    assert len(home.json("links", "jobs")["backlinks"]) == len(SPELLINGS)
    assert "[d](../../../My%20diary.md)" in home.read("2_knowledges/citing.md")
    assert len(broken(home)) == 1
    assert (notes / "My diary.md").read_text() == "[[pelican-queue]]\n"


@pytest.mark.parametrize("link", [SPELLINGS[0], SPELLINGS[4], "[[pelican-queue]]"])
def test_a_proposal_replaces_the_page_that_its_rewritten_link_names(home, notes, link):
    draft = "1_drafts/2_knowledges/hourly.md"
    home.write(draft, f'---\nsupersedes: "{link}"\n---\n# Hourly\n\nThe queue is drained hourly.\n')
    home.akw("promote", draft)

    assert "hourly" in properties(home.read(OLD))["superseded_by"]


def test_forgetting_keeps_such_links_whole(home, notes):
    page = "1_drafts/2_notes/pelican-concepts.md"
    home.write(page, "# Note\n\nThe pelican and its concepts.\n")
    home.write("1_drafts/2_notes/a.md", f"[[Work/Memory/{page[:-3]}]] [n](Work/Memory/{page}) and other notes\n")
    for text in ("pelican", "notes"):
        home.akw("forget", "--matching", text, "--yes")

    (renamed,) = (home.vault / "1_drafts/2_notes").glob("forgotten*")
    assert len(home.json("links", renamed)["backlinks"]) == 2
    assert "other notes" not in home.read("1_drafts/2_notes/a.md")


def test_a_plans_link_is_found_below_any_folders():
    resolver = links.Resolver(["work/shop/plan.md"])
    assert resolver.resolve("Work/Memory/work/shop/plan", "a.md") == "work/shop/plan.md"
    assert resolver.resolve("../work/shop/plan", "a.md") is None
    assert resolver.resolve("Memory/work/other/plan", "a.md") is None


def test_the_views_of_0_3_0_come_to_find_their_folder_by_themselves(home):
    shutil.unpack_archive(FIXTURES / "release-0.3.0.zip", home.data)
    home.akw("init", "--vault", home.folder / "Notes/Memory", "--yes")

    views = list((home.folder / "Notes/Memory/0_configs/views").iterdir())
    assert len(views) == 4
    for view in views:
        read = yaml.safe_load(view.read_text())
        filters = str(read["filters"])
        assert filters.count("inFolder(") == filters.count("inFolder(formula.akw_folder + ") > 0
        assert f"0_configs/views/{view.name}" in read["formulas"]["akw_folder"]
