"""What finding lessons adds to an import, the first review screen and a briefing. It takes a count of sessions."""

import random
import shutil
import sys

import corpus
from harness import REPOSITORY, bench, cpu_seconds, medians, report, report_ratios

sys.path.append(str(REPOSITORY / "tests"))
from transcripts import claude_rows, write_lines

WITHOUT = """
from akw.known_errors import learn
learn.session_page = type("Stub", (), vars(learn.session_page) | {"CONVERSATION": learn.session_page.ERROR_MARK})
learn.rows.add = learn.rows.owners = lambda *_: {}
from akw.__main__ import main
main()
"""
WITH = "from akw.__main__ import main; main()"
FIRST_SCREEN = """
import akw.cli.main, akw.cli.review_screen, akw
from akw.review import inbox
space = akw.open()._space
inbox.detail(space, inbox.items(space)[0])
"""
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


def main():
    sessions = int(sys.argv[1]) if sys.argv[1:] else 2000
    with bench() as home:
        write_history(home, sessions)

        def imported(program):
            shutil.rmtree(home.data)
            home.akw("init")
            return cpu_seconds(lambda: home.run([sys.executable, "-c", program, "import"]))

        without, with_lessons = imported(WITHOUT), imported(WITH)
        detail = f"{with_lessons:.1f} s against {without:.1f} s of CPU"
        report(f"importing {sessions} sessions", with_lessons / without, 1.1, detail=detail)

        actions = {
            "a search": lambda: home.akw("search", "queue", "deploy"),
            "the first review screen": lambda: home.run([sys.executable, "-c", FIRST_SCREEN]),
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
