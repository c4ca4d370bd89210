"""How often the prompt hook asks the agent to propose a lesson, and what looking for one costs."""

import itertools
import json
import sqlite3
from contextlib import closing

from harness import REPOSITORY, SHARED, bench, cpu_seconds, medians, report

from akw.lessons import plain_signs


def on_one_line(text):
    return " ".join(text.split())


def quality(home):
    everyday = (REPOSITORY / "tests/fixtures/everyday-prompts.txt").read_text().splitlines()
    report_share(f"fired on {len(everyday)} everyday prompts", everyday)
    if not (SHARED / "sessions").exists():
        return
    home.akw("import", str(SHARED / "sessions/sessions"))
    query = """
        SELECT group_id, text FROM entries JOIN turns ON turn_id = turns.id JOIN segments ON segment_id = segments.id
        WHERE kind = 'prompt' AND NOT scripted
    """
    with closing(sqlite3.connect(home.vault.parent / "db/journal.db")) as db:
        prompts = db.execute(query).fetchall()
    labels = [json.loads(line) for line in (SHARED / "sessions/lessons.jsonl").read_text().splitlines()]
    others = []
    held = []
    caught = []
    for session, text in prompts:
        here = [each for each in labels if each["session"] == session]
        lessons = [each for each in here if on_one_line(each["quote"]) in on_one_line(text)]
        others += [] if lessons else [text]
        held += lessons
        caught += lessons if plain_signs.lesson_in(text) else []
    report_share(f"fired on {len(others)} real prompts with no model-labelled lesson", others)
    clear = [sum(each["clear"] for each in lessons) for lessons in (caught, held)]
    print(f"caught {len(caught)} of the {len(held)} model-labelled lessons in prompts, {clear[0]} of {clear[1]} clear")


def report_share(what, prompts):
    fired = list(filter(None, map(plain_signs.lesson_in, prompts)))
    report(what, 100 * len(fired) / len(prompts), 2, "%", detail=str([each[:60] for each in fired]))


def speed(home):
    """Recall is off, since its search would hide the cost."""
    numbers = itertools.count()

    def hook(prompt, *, nudge):
        (home.vault.parent / "config.json").write_text(json.dumps({"recall": False, "nudge": nudge}))
        home.hook(f"s{next(numbers)}", "UserPromptSubmit", prompt=prompt)

    actions = {
        "off": lambda: hook("add a test for the parser", nudge=False),
        "an everyday prompt": lambda: hook("add a test for the parser", nudge=True),
        "a prompt that is weighed": lambda: hook("the page never loads", nudge=True),
        "a lesson": lambda: hook("we never use unittest.mock", nudge=True),
    }
    taken = medians(actions, timer=cpu_seconds)
    print({name: f"{seconds * 1000:.0f} ms" for name, seconds in taken.items()})
    report("an everyday prompt's hook, against one with it off", taken["an everyday prompt"] / taken["off"], 1.05)


def main():
    with bench() as home:
        quality(home)
    with bench() as home:
        speed(home)


if __name__ == "__main__":
    main()
