"""Messages that have to tell a new user what happened, and what to do about it."""

from shop_history import write_history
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


def test_an_empty_list_says_when_other_projects_have_entries(home, akw):
    commands = ("rules", "errors", "lessons")
    blog = home.root / "blog"
    blog.mkdir()
    home.converse("Why is the feed empty?", session_id="feed", folder=blog)
    assert not any("Other projects" in akw(name, cwd=blog).stdout for name in commands)

    write_history(home)
    akw("import")
    akw("remember", "Use pnpm", "--when-command", "npm install")

    for name in commands:
        assert f"`akw {name} --all-projects`" in akw(name, cwd=blog).stdout
        assert "Other projects" not in akw(name).stdout


def test_an_unknown_subcommand_names_the_nearest_or_else_all(akw):
    assert "Did you mean 'list', 'status' or 'log'?" in akw("ledger", "show", "1", code=2).stderr
    assert "Did you mean 'list', 'status' or 'graph'?" in akw("runbook", "get", "ship", code=2).stderr
    assert "Did you mean 'compile'?" in akw("runbook", "complie", code=2).stderr
    assert "Its commands are check, compile, " in akw("runbook", "zzz", code=2).stderr


def test_a_runbook_and_its_compiled_skill_are_one_entry_that_fits(home, akw):
    (source,) = home.json("runbook", "ls")
    skill = home.json("runbook", "compile", source["name"])["path"]

    name, description, *paths = on_80_columns(home, "runbook", "ls").splitlines()

    assert (name, description[:20]) == (source["name"], f"  {source['description']}"[:20])
    assert paths == [f"  source    {source['path']}", f"  compiled  {skill}/"]


def test_a_command_that_only_lists_takes_the_verb_for_it(akw):
    for name, verb in [("rules", "list"), ("lessons", "ls"), ("groups", "list"), ("sessions", "ls")]:
        assert akw(name, verb, "--json").stdout == akw(name, "--json").stdout
    assert "`akw errors` alone" in akw("errors", "list").stderr
    for verb in ("list", "ls"):
        assert "`akw memory list`" in " ".join(akw(verb, code=2).stderr.split())
