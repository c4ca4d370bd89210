"""How long the hook after a command takes, with 100,000 turns and 10,000 errors stored."""

import itertools
import json
import sys

from harness import HOOK_FLOOR, bench, cpu_seconds, medians, report, report_ratios, seconds

from akw.base.locations import Locations
from akw.hosts.event import Entry
from akw.journal import append, database
from akw.known_errors import learn
from akw.workspace import Workspace

SESSIONS = 10_000
COMMON = "ModuleNotFoundError: No module named 'kestrel'"
TRACE = "Traceback (most recent call last):\n" + '  File "/shop/report.py", line 9, in main\n    load()\n' * 20
PASSED = "tests/test_orders.py ........\n" * 100 + "800 passed in 3.1s"

timer = cpu_seconds if "--cpu" in sys.argv else seconds
numbers = itertools.count()


def error_of(number):
    name = "".join(chr(ord("a") + int(digit)) for digit in str(number))
    return COMMON if number % 10 == 0 else f"TypeError: load_{name} is not callable"


def call(command, output, *, failed):
    ended = {"error": f"Exit code 1\n{output}"} if failed else {"tool_response": {"stdout": output}}
    event = "PostToolUseFailure" if failed else "PostToolUse"
    return {"hook_event_name": event, "tool_name": "Bash", "tool_input": {"command": command}, **ended}


def send(home, session, payload):
    ids = {"session_id": session, "cwd": str(home.project), "prompt_id": "p", "tool_use_id": str(next(numbers))}
    return home.akw("hook", "claude", stdin=json.dumps(payload | ids))


def fill(home):
    """Record one session that mends an error, and copy its page and its rows for the rest."""
    home.hook("seed-session", "UserPromptSubmit", prompt="Run the report", prompt_id="p")
    send(home, "seed-session", call("python report.py", COMMON, failed=True))
    for command in ("pip install kestrel", "python report.py"):
        send(home, "seed-session", call(command, "", failed=False))
    home.hook("seed-session", "SessionEnd")
    (page,) = (home.vault / "1_drafts/sessions").rglob("*.md")
    text = page.read_text()
    locations = Locations(str(home.data))
    db = database.connect(locations, wait=5)
    with database.transaction(db):
        for number in range(SESSIONS):
            copy = text.replace("seed-session", f"s{number}").replace(COMMON, error_of(number))
            page.with_stem(f"{page.stem}-{number}").write_text(copy)
            store(db, f"s{number}", error_of(number))
    db.close()
    with Workspace(locations) as space:
        print(f"       reading {SESSIONS:,} pages anew: {seconds(lambda: learn.update(space)):.1f} s")


def store(db, session, error):
    at = "2026-01-01T00:00:00Z"
    segment = append.open_segment(db, session, project_id=None, agent="claude", folder="/", at=at)
    for number in range(10):
        entries = [Entry("prompt", "Run the report"), Entry("reply", "It runs now. " * 25)]
        entries += [Entry("failed_command", "make"), Entry("error_lines", error)] if number == 0 else []
        append.add_entries(db, segment, append.add_turn(db, segment, str(number), at), entries, at)
    append.close_segment(db, segment, at)
    db.execute("UPDATE segments SET drafted_revision = revision WHERE id = ?", (segment,))


def after_a_command(home):
    def told(error):
        # Each subagent is told once, so one session serves for every round.
        payload = call("python report.py", TRACE + error, failed=True) | {"agent_id": str(next(numbers))}
        assert "pip install kestrel" in send(home, "live", payload)

    floor = {"the hook floor": lambda: home.run(HOOK_FLOOR)}
    unknown = call("python report.py", TRACE + "ValueError: 'heron' is missing from the settings", failed=True)
    suspect = call("python report.py", TRACE + "KeyError: 'heron' is missing from the settings", failed=True)
    silent = {
        "a success": lambda: send(home, "live", call("pytest -q", PASSED, failed=False)),
        "a failure with no note": lambda: send(home, "live", unknown),
        "the same, with a line that must be searched for a secret": lambda: send(home, "live", suspect),
    }
    notes = {
        "a note on an error of one session": lambda: told(error_of(7)),
        "a note on an error of 1,000 sessions": lambda: told(COMMON),
    }
    report_ratios(medians(floor | silent, 41, timer), "the hook floor", 1.5)
    report_ratios(medians(floor | notes, 41, timer), "the hook floor", 2.0)


def large_output(home):
    for name, line in {
        "passes": "tests/test_orders.py <ok> PASSED\n",
        "errors": "a.c:3: error: no such name\n",
    }.items():
        output = line * (10_000_000 // len(line))
        for failed in (False, True):
            payload = json.dumps(call("make | cat", output, failed=failed) | {"session_id": "live", "prompt_id": "p"})
            taken = medians({"": lambda: home.akw("hook", "claude", stdin=payload)}, 5, timer)[""]  # noqa: B023
            report(f"10 MB of {name}, exit code {int(failed)}", taken, 0.3, " s")


def end_hook(home):
    def end():
        session = f"ending-{next(numbers)}"
        home.hook(session, "UserPromptSubmit", prompt="Run the report", prompt_id="p")
        return timer(lambda: home.hook(session, "SessionEnd"))

    report("the end hook", sorted(end() for _ in range(5))[2], 1, " s")
    for path in home.data.rglob("errors.*"):
        path.unlink()
    report("the end hook, with the index deleted", end(), 1, " s")


if __name__ == "__main__":
    with bench() as home:
        fill(home)
        home.hook("live", "UserPromptSubmit", prompt="Start", prompt_id="p")
        after_a_command(home)
        large_output(home)
        end_hook(home)
