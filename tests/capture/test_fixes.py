"""What a draft says mended an error, and which fix a later session is told of."""

import pytest
from recording import send

from akw.base.locations import Locations
from akw.briefing import error_note
from akw.capture import fixes
from akw.capture.catch_up import catch_up
from akw.hosts import event, tool_calls
from akw.hosts.event import Entry
from akw.journal.sessions import Turn
from akw.known_errors import learn
from akw.vault.episodes import Fix
from akw.workspace import Workspace

ZOD = "error: Cannot find package 'zod'"
TOTAL = "src/a.ts(1,1): error TS2304: Cannot find name 'total'."
COUNT = "src/b.ts(1,1): error TS2304: Cannot find name 'count'."
NO_SCRIPT = 'error: Script not found "lint"'
FAILS = f"npm test => {ZOD}"


def entries(steps):
    """Steps are written as "user: WORDS", "edit PATH", "COMMAND" or "COMMAND => ERROR". After a pipe it exits 0."""
    for number, step in enumerate(steps):
        command, _, output = step.partition(" => ")
        if step.startswith("user: "):
            yield Entry(event.PROMPT, step.removeprefix("user: "))
        elif step.startswith("edit "):
            yield Entry(event.FILE, step.removeprefix("edit "), str(number))
        else:
            has_failed = bool(output) and "| tail" not in command
            yield from tool_calls.command(command, str(number), tool_calls.exited(int(has_failed), output))


def episodes(*steps):
    turns = []
    for entry in entries(["user: Add refunds to the shop", *steps]):
        if entry.kind == event.PROMPT:
            turns.append(Turn(0, len(turns) + 1, 0, "", "", 0, None))
        turns[-1].entries.append(entry)
    return fixes.episodes(turns, lambda path: path.removeprefix("/shop/"))


CASES = {
    "a command in between": ([FAILS, "ls", "npm install", "npm test"], Fix(ran=["npm install"])),
    "a changed command": ([FAILS, "CI=1 npm test"], Fix(changed="CI=1 npm test")),
    "the file that it names": ([f"tsc => {TOTAL}", "edit x.ts", "edit src/a.ts", "tsc"], Fix(edited=["src/a.ts"])),
    "nothing": ([FAILS, "npm test"], Fix()),
    "never run again": ([FAILS, "npm install"], None),
    "look-ups": ([FAILS, "doppler projects", "npm ls zod", "node -e 'x'", "pip list", "npm test"], Fix()),
    "an option's name": ([FAILS, "./shop check --config a.json", "npm test"], Fix()),
    "the project's own script": ([FAILS, "sh tools/vendor.sh", "npm test"], Fix(ran=["sh tools/vendor.sh"])),
    "the user's own hands": ([FAILS, "user: The VPN was down", "npm test"], Fix(said="The VPN was down")),
    "a merge": (
        ["git merge main => CONFLICT (content): Merge conflict in a.ts", "edit a.ts", "git add a.ts && git commit"],
        Fix(edited=["a.ts"]),
    ),
    "a later turn": ([FAILS, "user: continue", "npm install", "npm test"], Fix(ran=["npm install"])),
    "the user": (
        [FAILS, "user: I have installed zod by hand just now", "npm test"],
        Fix(said="I have installed zod by hand just now"),
    ),
    "other work": ([FAILS, "user: Make the modal cover the whole page", "edit modal.tsx", "npm test"], Fix()),
    "another package": ([FAILS, "cd /shop/docs && npm test"], None),
    "the right folder": (
        [f"bun run lint => {NO_SCRIPT}", "edit a.ts", "cd /shop && bun run lint"],
        Fix(changed="cd /shop && bun run lint"),
    ),
    "a job that now runs": (
        ["wrap bun test => error: unrecognized subcommand 'bun'", f"bun test => {ZOD}"],
        Fix(changed="bun test"),
    ),
    "a filter": ([FAILS, "edit a.ts", "npm test | grep total"], None),
    "a shorter tail": ([FAILS, "npm test 2>&1 | tail -1"], None),
    "other tests": ([f"pytest => {ZOD}", "edit a.py", "pytest -k other"], None),
    "the test that failed": (
        ["pytest => FAILED test_a.py::test_sum", "edit a.py", "pytest test_a.py"],
        Fix(edited=["a.py"]),
    ),
    **{
        skips: ([f"{job} => FAILED test_a.py::test_sum", f"{job} {skips}"], None)
        for job, skips in [
            ("pytest", "--collect-only"),
            ("pytest", "--deselect test_a.py::test_sum"),
            ("pytest", "--ignore=test_a.py"),
            ("pytest tests", "-k 'not sum'"),
            ("make build", "-n"),
            ("npm publish", "--dry-run"),
            ("mvn package", "-DskipTests"),
            ("git commit", "--no-verify"),
        ]
    },
    "a dry run in between": ([FAILS, "make -n build", "npm test"], Fix()),
    "the same tests left out": (
        [f"pytest -m 'not slow' => {ZOD}", "edit a.py", "pytest -m 'not slow'"],
        Fix(edited=["a.py"]),
    ),
    "a formatter": (
        ["ruff format --check . => 1 file would be reformatted", "ruff format ."],
        Fix(ran=["ruff format ."]),
    ),
    "half of a look-up": (["sed -n 1p a | cat -A => cat: illegal option -- A", "sed -n 1p a"], None),
    "the same option": (["cat -A a => cat: illegal option -- A", "/bin/cat -A a | head"], None),
    "a changed look-up": (["cat -A a => cat: illegal option -- A", "cat -v a"], Fix(changed="cat -v a")),
    "another log of CI": ([f"gh run view 1 --log-failed | tail => {ZOD}", "gh run view 2 --log-failed"], None),
    "CI passes": (
        [f"gh run view 1 --log-failed | tail => {ZOD}", "edit package.json", "git push", "gh pr checks --watch"],
        Fix(edited=["package.json"]),
    ),
}


@pytest.mark.parametrize(("steps", "fix"), CASES.values(), ids=CASES)
def test_what_mended_an_error(steps, fix):
    assert episodes(*steps)[0].fix == fix


CLICK = "ModuleNotFoundError: No module named 'click'"
NO_FILE = "Error: Cannot find module '/shop/parse.js'"
DENIED = "error: permission denied for table orders"
RUN_AGAIN = {
    f"python3 tools/naval.py --help => {CLICK}": [
        "PYTHONPATH=src python3 tools/naval.py --help",
        "env -u PYTHONHOME python3 tools/naval.py --help",
        "uv run --with click tools/naval.py --help",
        "conda run -n shop python tools/naval.py --help",
        ".venv/bin/python -I tools/naval.py --help",
        "python3 -m tools.naval --help",
        "bash -lc 'python3 tools/naval.py --help'",
        "cd tools && python3 naval.py -h",
    ],
    f"python3 -c 'import click' => {CLICK}": ["cd src && python3 -c 'import click'"],
    f"node parse.js -a 1 => {NO_FILE}": ["cd example && node parse.js -a 1", "node example/parse.js -a 1"],
    f"node seed.ts => {ZOD}": ["npx tsx seed.ts", "bun seed.ts", "deno run -A seed.ts", "pnpm dlx ts-node seed.ts"],
    "./seed.sh all => bash: ./seed.sh: Permission denied": ["bash seed.sh all", "sudo ./seed.sh all"],
    f"psql => {DENIED}": ["sudo -u postgres psql", "docker compose exec db psql", "psql --username=admin"],
    "pytest test_a.py => ERROR: file or directory not found: test_a.py": ["cd api && pytest test_a.py"],
    "rtk bun run test => error: unrecognized subcommand 'bun'": ["rtk test bun run test"],
    "python --version => bash: python: command not found": ["python3 --version"],
    "docker-compose up -d => bash: docker-compose: command not found": ["docker compose up -d"],
}
NO_FIX = {
    f"python3 naval.py ship => {CLICK}": [
        *(f"python3 naval.py {asking}" for asking in ("--help", "-h", "help", "--version", "ship --help")),
        "python3 -m py_compile naval.py",
        "uv run other.py ship",
        "ruff check naval.py",
    ],
    "shop ship --help => error: unknown command 'ship'": ["shop --help", "shop ship --version"],
    f"python3 naval.py --help => {CLICK}": ["python3 --help", "python3 other.py --help"],
    f"./seed.sh all => {DENIED}": ["bash -n seed.sh all", "bash seed.sh none", "which seed.sh"],
    f"node seed.js => {DENIED}": ["node --check seed.js", "cd docs && node seed.js"],
    f"psql => {DENIED}": ["man psql", "brew install psql"],
}


def test_the_same_command_with_a_small_change_is_the_fix():
    found = {again: episodes(failed, again)[0].fix for failed, each in RUN_AGAIN.items() for again in each}

    assert [again for again, fix in found.items() if fix != Fix(changed=again)] == []


def test_a_command_that_does_not_do_the_work_is_no_fix():
    assert [again for failed, each in NO_FIX.items() for again in each if episodes(failed, again)[0].fix] == []


@pytest.mark.parametrize("again", ["PYTHONPATH=src python3 a.py", "export PYTHONPATH=src; python3 a.py", "uv run a.py"])
def test_an_edit_in_between_does_not_hide_how_the_command_was_changed(again):
    assert episodes(f"python3 a.py => {CLICK}", "edit notes.md", again)[0].fix.changed == again


def test_what_came_before_the_same_error_did_not_help():
    [episode] = episodes(FAILS, "rm -rf dist", FAILS, "npm install", "npm test")

    assert (episode.tried, episode.fix) == (["rm -rf dist"], Fix(ran=["npm install"]))


def test_a_long_command_is_shown_where_it_was_changed():
    add = "git add " + " ".join(f"src/components/widgets/file{number}.txt" for number in range(8))

    [episode] = episodes(f"{add} x.log => error: some paths are ignored", add)

    assert episode.command.endswith("file7.txt x.log")
    assert episode.fix.changed.endswith("file7.txt")


def test_each_line_gets_its_own_fix():
    found = episodes(f"tsc => {ZOD}\n{COUNT}", "npm install", f"tsc => {COUNT}", "edit src/b.ts", "tsc")

    assert [(episode.lines, episode.fix) for episode in found] == [
        ([ZOD], Fix(ran=["npm install"])),
        ([COUNT], Fix(edited=["src/b.ts"])),
    ]


INSTALLED = [FAILS, "npm install", "npm test"]
CLEANED = [FAILS, "rm -rf dist", "npm test"]
INSTALLED_IN_VAIN = [FAILS, "npm install", FAILS]
HISTORIES = {
    "worked in several": ([INSTALLED, INSTALLED, CLEANED], "npm install"),
    "failed in a later session": ([CLEANED, INSTALLED, INSTALLED, INSTALLED_IN_VAIN], "rm -rf dist"),
    "failed later in the session": ([INSTALLED + INSTALLED_IN_VAIN], "stopped working"),
    "with other edits": ([[FAILS, "npm install", f"edit {name}", "npm test"] for name in "ab"], "`npm install`\n"),
    "worked again since": ([INSTALLED_IN_VAIN, INSTALLED], "npm install"),
    "a changed command failed": ([[FAILS, "CI=1 npm test"], [f"CI=1 {FAILS}"]], "stopped working"),
    "never mended": ([[FAILS]], "not mended.\n> It came from `npm test`\n"),
    "tried in vain": ([INSTALLED_IN_VAIN, [FAILS]], "not mended.\n> Did not help: `npm install`\n"),
    "the fix that stopped": ([INSTALLED, INSTALLED_IN_VAIN], "stopped working.\n> Did not help: `npm install`\n"),
    "another folder each time": ([[FAILS, f"rm -rf /tmp/{name}/x", "npm test"] for name in "ab"], "worked then"),
    "one change to other commands": (
        [[f"gcc {name}.c -o {name} => {ZOD}", f"gcc {name}.c -o {name} -lm"] for name in "ab"],
        "worked in 2 of them",
    ),
}


@pytest.mark.usefixtures("akw")
@pytest.mark.parametrize(("sessions", "told"), HISTORIES.values(), ids=HISTORIES)
def test_which_fix_a_later_session_is_told(home, monkeypatch, sessions, told):
    locations = Locations(str(home.data))
    for day, steps in enumerate(sessions, 1):
        monkeypatch.setattr("akw.base.clock.now", lambda day=day: f"2026-01-0{day}T10:00:00.000000Z")
        send(home, f"earlier-{day}", event.RECORD, *entries(["user: Add refunds to the shop", *steps]))
        send(home, f"earlier-{day}", event.END)
    with Workspace(locations) as space:
        catch_up(space)
        learn.update(space)
    send(home, "now", event.RECORD, *entries(["user: Add coupons", FAILS]))

    with Workspace(locations) as space:
        listener = error_note.Listener(locations, space.settings, "now", "")
        assert told in error_note.for_error(listener, space.journal, [ZOD], lambda: None)
