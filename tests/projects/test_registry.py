from project_names import project_of
from support import repository

from akw.base.locations import Locations
from akw.projects import registry
from akw.workspace import Workspace


def test_a_project_can_be_registered_by_hand_once(home):
    first = home.akw("project", "new", "--name", "store", "--path", ".", "--tags", "python, web").stdout.strip()

    assert home.akw("project", "new", "--name", "store", "--path", home.project).stdout.strip() == first
    assert "already used" in home.akw("project", "new", "--name", "store", "--path", "/elsewhere", code=1).stderr
    (listed,) = home.json("project", "ls")
    assert (listed["id"], listed["path"], listed["tags"], listed["metadata"]) == (
        first,
        str(home.project),
        ["python", "web"],
        {},
    )
    assert project_of(home, home.project) == "store"


def test_after_a_merge_the_old_name_its_folder_and_its_pages_lead_to_the_target(home):
    old = repository(home.root / "old")
    project_of(home, old), project_of(home, home.project)
    home.write("2_knowledges/rule.md", "---\nproject: old\n---\nThe old project's rule.")

    home.akw("project", "merge", "old", "shop")

    assert [project["name"] for project in home.json("project", "ls")] == ["shop"]
    briefing = home.json("context")
    assert (len(briefing["sessions"]), len(briefing["guidance"])) == (2, 1)
    assert project_of(home, old) == "shop"


def test_ignoring_a_project_stops_capture_until_it_is_undone(home):
    home.configure(briefing_bytes=3000)
    project_of(home, home.project)
    home.akw("project", "ignore")
    home.converse("the albatross", session_id="hidden")

    assert home.files_holding("albatross") == []
    assert home.json("project", "ls")[0]["ignored"]
    assert home.json("project", "ignore", "shop", "--undo") == {"ignore": []}
    assert "3000" in (home.data / "config.json").read_text()
    assert project_of(home, home.project) == "shop"


def test_projects_are_listed_newest_first_and_say_whether_they_are_ignored(home):
    project_of(home, home.project)
    project_of(home, repository(home.root / "blog"))
    home.akw("project", "ignore", "shop")

    with Workspace(Locations.find()) as space:
        listed = [(project.name, registry.is_ignored(space, project)) for project in registry.every(space)]

    assert listed == [("blog", False), ("shop", True)]
