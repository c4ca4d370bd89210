"""What finding lessons adds to an import, the first review screen and a briefing. It takes a count of sessions."""

import contextlib
import os
import pty
import random
import select
import shutil
import subprocess
import sys

import corpus
from harness import REPOSITORY, SHARED, bench, cpu_seconds, medians, report, report_ratios

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows, write_lines

REAL_SESSIONS = SHARED / "sessions/sessions"
WITHOUT = """
from akw.base import parallel
from akw.known_errors import page_facts as facts
from akw.lessons import find
parallel.CORES = 1
facts.session_page = type("Stub", (), vars(facts.session_page) | {"CONVERSATION": facts.session_page.ERROR_MARK})
find.on_page = lambda page: []
from akw.__main__ import main
main()
"""
WITH = "from akw.base import parallel; parallel.CORES = 1; from akw.__main__ import main; main()"
REQUESTS = ("Add a test for {} in {}", "Why does {} fail in {}?", "Rename {} to {}", "Looks good, now move {} to {}")
LESSONS = ("No, we never use {} in {}.", "The {} should come from {}.", "Don't put {} in {}")


def write_history(home, sessions):
    """Ten-turn sessions in twenty projects. One prompt in five may hold a lesson, as in real sessions."""
    chance = random.Random(1)
    names = [corpus.name(chance) for _ in range(40)]
    for number in range(sessions):
        messages = []
        for _ in range(10):
            prompt = chance.choice(LESSONS if chance.random() < 0.2 else REQUESTS).format(*chance.sample(names, 2))
            messages += [("user", prompt), ("assistant", corpus.prose(chance, 1000))]
        folder = f"/code/project-{number % 20}" if number % 20 else str(home.project)
        rows = claude_rows(f"session-{number}", folder, messages)
        write_lines(home.root / f".claude/projects/p{number % 20}/{number}.jsonl", rows)


def first_screen(home):
    """Run `akw review` on a terminal, and quit as soon as it waits for a key."""
    ours, theirs = pty.openpty()
    terminal = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    shown = b""
    with subprocess.Popen([home.executable, "review"], env=home.environment, cwd=home.project, **terminal) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # Linux raises once the other end has closed.
            while process.poll() is None:
                if select.select([ours], [], [], 0.05)[0]:
                    shown += os.read(ours, 65536)
                elif shown:
                    os.write(ours, b"q")
    os.close(ours)
    if process.returncode or b"The user said" not in shown:
        sys.exit(f"akw review showed no lesson: {shown!r}")


def main():
    sessions = int(sys.argv[1]) if sys.argv[1:] else 2000
    with bench() as home:
        write_history(home, sessions)

        def imported(program, *paths):
            shutil.rmtree(home.data)
            home.akw("init")
            return cpu_seconds(lambda: home.run([sys.executable, "-c", program, "import", *paths]))

        def report_import(what, rounds, *paths):
            programs = {"without": lambda: imported(WITHOUT, *paths), "with": lambda: imported(WITH, *paths)}
            without, with_lessons = medians(programs, rounds, lambda measure: measure()).values()
            detail = f"{with_lessons:.1f} s against {without:.1f} s of CPU"
            report(f"importing {what}", with_lessons / without, 1.1, detail=detail)

        if REAL_SESSIONS.exists():
            report_import("real sessions", 3, str(REAL_SESSIONS))
        report_import(f"{sessions} sessions", 3 if sessions <= 500 else 1)

        actions = {
            "a search": lambda: home.akw("search", "queue", "deploy"),
            "the first review screen": lambda: first_screen(home),
        }
        report_ratios(medians(actions, 5, cpu_seconds), "a search", 2)

        start = f'{{"session_id": "s", "cwd": "{home.project}", "hook_event_name": "SessionStart"}}'
        actions = {
            "one without lessons": lambda: home.run([sys.executable, "-c", WITHOUT, "hook", "claude"], start),
            "a briefing": lambda: home.run([sys.executable, "-c", WITH, "hook", "claude"], start),
        }
        report_ratios(medians(actions, 5, cpu_seconds), "one without lessons", 1.2)


if __name__ == "__main__":
    main()
