import os
import subprocess

import click
import pytest
import reference
from terminal import on_a_terminal

from akw.__main__ import _INDEX_READERS
from akw.cli.main import DAILY, cli
from akw.install.safe_commands import AGENT_SAFE, ASKED_OPTIONS


def test_the_command_reference_is_current():
    assert reference.PATH.read_text() == reference.generate(), "Run: python tests/reference.py"


def test_every_command_has_an_example():
    assert [each.command_path for each in reference.contexts() if "Example" not in each.get_help()] == []


def test_a_terminal_gets_colour_and_progress_and_a_pipe_gets_neither(home):
    for number in range(250):
        home.write(f"2_knowledges/{number}.md", "a heron \x1b]0;title\x07")

    shown = on_a_terminal(home, "search", "heron")

    assert "Indexing" in shown
    assert "\x1b[35m\x1b[1mheron" in shown
    assert "\x1b]0" not in shown + on_a_terminal(home, "memory", "read", "2_knowledges/1.md")
    assert (
        "\x1b" not in on_a_terminal(home, "search", "heron", env={"NO_COLOR": "1"}) + home.run("search", "heron").stdout
    )


@pytest.mark.parametrize("command", ["memory read 2_knowledges/long.md", "guide", "--help"])
def test_a_closed_pipe_is_quiet(home, command):
    home.write("2_knowledges/long.md", "line\n" * 100_000)
    reading, writing = os.pipe()
    os.close(reading)

    process = home.start(*command.split(), stdout=writing)

    assert process.communicate()[1] == b""
    os.close(writing)


@pytest.mark.parametrize("command", ["--help", "memory read 0_configs/agent-guide.md", "group status", "status"])
def test_light_commands_never_import_duckdb(home, akw, command):
    ran = home.run(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert (ran.returncode, "click" in ran.stderr, "duckdb" in ran.stderr) == (0, True, False)


def test_the_shell_completes_commands_and_paths(home, akw):
    def completions(words):
        env = {"_AKW_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        return [line.partition(",")[2] for line in home.run(env=env).stdout.splitlines()]

    assert completions("akw mem") == ["memory"]
    assert completions("akw memory read 0_configs/ag") == ["0_configs/agent-guide.md"]
    subprocess.run(["bash", "-n"], input=akw("completion", "bash").stdout, text=True, check=True)


def test_a_mistyped_command_gets_a_suggestion(home):
    assert "Did you mean 'search'?" in home.akw("serach", code=2).stderr


@pytest.mark.parametrize(
    ("usual", "other"),
    [
        ("memory ls", "memory list"),
        ("plan list", "plan ls"),
        ("plan get", "plan show"),
        ("skill list", "skill ls"),
        ("groups", "sessions"),
        ("group status -g session-1", "session status --session session-1"),
        ("ledger list --plan queue", "ledger ls"),
        ("handoff --plan queue", "handoff queue"),
        ("memory history --page-path work/shop/queue/plan.md", "memory history work/shop/queue/plan.md"),
        ("search heron --since 7d", "search heron --since week"),
        ("plan create --help", "help plan create"),
    ],
)
def test_a_name_from_one_command_works_in_another(home, akw, usual, other):
    home.converse("a heron")
    akw("plan", "create", "--title", "Queue")

    assert akw(*usual.split()).stdout == akw(*other.split()).stdout != ""


def test_a_mistyped_option_of_search_is_pointed_out(home, akw):
    assert "Did you mean --project?" in akw("search", "stripe", "--projct", "shop").stderr
    assert akw("search", "git", "--no-verify").stderr == ""


def test_list_and_show_have_their_other_verbs_in_every_group():
    other_verb = {"list": "ls", "ls": "list", "show": "get", "get": "show"}
    pairs = [
        (each.parent, each.info_name, other_verb[each.info_name])
        for each in reference.contexts()
        if each.info_name in other_verb
    ]

    assert len(pairs) > 12
    for group, verb, other in pairs:
        name, other_name = f"{group.info_name} {verb}", f"{group.info_name} {other}"
        assert group.command.get_command(group, other) is group.command.get_command(group, verb)
        # The ask rules and the gate know a command by its own name, so no other may be let past them.
        assert (other_name in AGENT_SAFE) == (name in AGENT_SAFE and name not in ASKED_OPTIONS), other_name
        assert (other_name.split() in _INDEX_READERS) == (name.split() in _INDEX_READERS)


def test_the_help_is_one_screen_that_leads_with_ten_commands_and_names_all(home):
    shown = home.akw("--help").stdout
    words = shown.replace(",", " ").split()

    assert len(shown.splitlines()) <= 24
    assert [line.split()[0] for line in shown.partition("Every day:\n")[2].splitlines()[:10]] == list(DAILY)
    assert set(cli.list_commands(click.Context(cli))) <= set(words)
    assert home.akw(code=2).stderr == shown


def test_every_help_fits_80_columns_with_its_words_whole():
    for context in reference.contexts():
        wide = context.get_help()
        context.terminal_width = 78
        narrow = context.get_help()

        assert max(map(len, narrow.splitlines())) <= 80, context.command_path
        assert (
            narrow.replace(" \\\n", " ").replace("|", " ").split()
            == wide.replace(" \\\n", " ").replace("|", " ").split()
        )
