import os
import pty
import subprocess

import pytest
import reference


def on_a_terminal(home, *arguments, env=None):
    ours, theirs = pty.openpty()
    process = home.start(*arguments, stdout=theirs, stderr=theirs, env={"TERM": "xterm"} | (env or {}))
    os.close(theirs)
    output = b""
    with open(ours, "rb", buffering=0) as terminal:
        try:
            while chunk := terminal.read(65536):
                output += chunk
        except OSError:
            pass
    process.communicate()
    return output.decode()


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
