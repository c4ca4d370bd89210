from support import AGENT, repository


def test_a_write_over_budget_changes_nothing_and_says_the_room(home, akw):
    home.configure(blackboard_tokens=700)
    path = home.json("blackboard", "write", "overview", "x" * 2000, env=AGENT)["path"]
    before = home.read(path)

    assert "room left for 100 tokens" in akw("blackboard", "write", "overview", "y" * 500, code=1).stderr
    assert "room left for 200 tokens" in akw("blackboard", "write", "concerns", "y" * 900, code=1).stderr
    assert "mean overview" in akw("blackboard", "write", "overveiw", "y", code=1).stderr
    assert home.read(path) == before
    assert home.json("blackboard", "write", "overview", "z" * 2400, "--replace")["total_tokens"] == 600


def test_a_section_is_stale_when_a_file_that_it_cites_changes(home, akw):
    repository(home.project, "main.py")
    akw("blackboard", "write", "Entry Points", "It starts in `main.py:3`.\n\n## Overview\n#tag")
    akw("blackboard", "write", "overview", "A hat shop. See main.py.")
    (home.project / "main.py").write_text("new")
    akw("blackboard", "write", "overview", "A hat shop, in main.py.", "--replace")

    shown = home.json("analyze", "--show", "-p", home.project, cwd=home.root)
    assert {name: each["changed_files"] for name, each in shown["sections"].items()} == {
        "overview": [],
        "entry_points": ["main.py"],
    }
    assert len(shown["commit"]) == 40
    assert "stale: entry_points]\n> A hat shop" in home.session().start()
    assert home.found("hat shop") == [shown["path"]]


def test_a_promoted_map_is_shown_and_a_write_does_not_change_it(home, akw):
    promoted = home.json("promote", home.json("blackboard", "write", "overview", "A hat shop.")["path"])["path"]
    assert home.json("blackboard", "show")["path"] == promoted
    assert "A hat shop." in akw("context").stdout

    draft = home.json("blackboard", "write", "concerns", "No tests.", env=AGENT)
    assert (list(draft["sections"]), "No tests" in home.read(promoted)) == (["overview", "concerns"], False)
    assert home.json("promote", draft["path"])["superseded"] == promoted
