"""Messages that have to tell a new user what happened, and what to do about it."""

from terminal import on_80_columns

from akw.base.locations import Locations
from akw.journal import append, sessions
from akw.workspace import Workspace


def test_connecting_and_disconnecting_several_hosts_is_told_briefly(home, akw):
    for folder in (".claude", ".copilot", ".qwen"):
        (home.folder / folder).mkdir()
    settings = home.folder / ".claude/settings.json"
    settings.write_text("{}")
    assert "akw works without them" in akw("install", env={"PATH": ""}).stdout

    watch = akw("install", "--watch", env={"PATH": ""}).stdout
    assert "in the background" in watch
    assert watch.count("nothing changed") == 1
    (home.folder / ".copilot/hooks/akw.json").unlink()
    assert "plugin" not in akw("doctor", code=1).stdout

    settings.write_text(settings.read_text().replace("{", '{"model": "opus",', 1))
    gone = akw("uninstall")
    assert f"2 backups stay, as {settings}.akw-backup-*" in gone.stderr
    assert "akw-backup" not in gone.stdout
    overview = on_80_columns(home)
    assert [line for line in overview.splitlines() if "connected" in line or "install" in line] == [
        "No agent is connected, so nothing is recorded. → Run `akw install`."
    ]
    assert "all of them" not in overview


def test_a_draft_plan_names_the_command_that_starts_it(akw):
    akw("plan", "create", "--title", "Safe deploys")
    assert "`akw plan approve safe-deploys`" in akw("task", "next").stderr


def test_no_lessons_are_explained_where_a_script_ran_the_sessions(home, akw):
    home.converse("Why do the workers crash?")
    assert "script" not in akw("lessons").stdout
    with Workspace(Locations.find()) as space:
        append.set_scripted(space.journal, sessions.every(space.reader)[0].id, True)

    assert "1 session here was a scripted run" in akw("lessons").stdout
    assert "script" not in akw("lessons", "--project", "blog").stdout
