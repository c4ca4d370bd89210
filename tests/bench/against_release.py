"""This akw against another installation, such as the last release, in turns and each with its own data folder."""

import argparse
import contextlib
import itertools
import os
import random
import statistics

import corpus
from harness import AKW, bench, in_turn, medians, report, seconds

TARGET = 1.1
LONG_ROUNDS = 3  # For a full index and an import, which take many seconds each.
TURNS_BEFORE_THE_END = 5


def reply_hook(home):
    home.hook("replies", "UserPromptSubmit", prompt="Start", prompt_id="first")
    chance = random.Random(1)
    replies = itertools.cycle([corpus.prose(chance, 1000) for _ in range(50)])
    numbers = itertools.count()
    return lambda: home.hook("replies", "Stop", prompt_id=str(next(numbers)), last_assistant_message=next(replies))


def tool_call_hook(home):
    home.hook("calls", "UserPromptSubmit", prompt="Start", prompt_id="first")
    call = {"tool_name": "Bash", "tool_input": {"command": "pytest -q tests"}, "tool_response": {"stdout": "." * 5000}}
    numbers = itertools.count()
    return lambda: home.hook("calls", "PostToolUse", prompt_id="first", tool_use_id=str(next(numbers)), **call)


def end_hook(home, sessions):
    """Record this many sessions. Each call of the action ends one."""
    chance = random.Random(1)
    names = [f"ending-{number}" for number in range(sessions)]
    for name, turn in itertools.product(names, range(TURNS_BEFORE_THE_END)):
        home.hook(name, "UserPromptSubmit", prompt_id=str(turn), prompt="run the tests")
        home.hook(name, "Stop", prompt_id=str(turn), last_assistant_message=corpus.prose(chance, 1000))
    return in_turn(lambda name: home.hook(name, "SessionEnd"), names)


def prompt_hook(home, prompts):
    numbers = itertools.count()

    def submit(prompt):
        home.hook("prompts", "UserPromptSubmit", prompt_id=str(next(numbers)), prompt=prompt)

    return in_turn(submit, prompts)


def session_start(home):
    numbers = itertools.count()
    return lambda: home.hook(f"new-{next(numbers)}", "SessionStart", source="startup")


def search(home):
    return in_turn(lambda query: home.akw("search", query), corpus.QUERIES)


def full_index(home):
    return lambda: home.akw("reindex", "--force")


@contextlib.contextmanager
def two_homes(other, pages=0):
    """A home for this akw and one for the other, with the same pages indexed in each."""
    with bench() as ours, bench(other) as theirs:
        for home in (ours, theirs):
            corpus.fill(home.vault, pages)
            home.akw("reindex")
        yield ours, theirs


def compare(what, homes, make_action, rounds):
    """Time an action in both homes. `make_action` is given a home, and returns the function to time."""
    ours, theirs = homes
    actions = {"ours": make_action(ours), "theirs": make_action(theirs)}
    medians(actions, 1)  # The first run may compile modules or write a draft.
    report_times(what, **medians(actions, rounds))


def compare_imports(other, sessions):
    """Each import needs an empty data folder, so each gets a new home."""
    executables = {"ours": AKW, "theirs": other}
    times = {"ours": [], "theirs": []}
    for _, side in itertools.product(range(LONG_ROUNDS), executables):
        with bench(executables[side]) as home:
            corpus.write_history(home.root, sessions)
            times[side].append(seconds(lambda: home.akw("import")))
    report_times(f"import, {sessions:,} sessions", statistics.median(times["ours"]), statistics.median(times["theirs"]))


def report_times(what, ours, theirs):
    report(what, ours / theirs, TARGET, detail=f"{ours * 1000:.0f} ms against {theirs * 1000:.0f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", metavar="PATH_TO_AKW", type=os.path.abspath, help="the other installation's akw")
    parser.add_argument("--scale", type=float, default=1, help="what to multiply the numbers of pages and sessions by")
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    rounds = options.rounds

    with two_homes(options.other) as homes:
        compare("reply hook", homes, reply_hook, rounds)
        compare("tool-call hook", homes, tool_call_hook, rounds)
        compare("everyday prompt", homes, lambda home: prompt_hook(home, ["run the tests"]), rounds)
        compare("end hook", homes, lambda home: end_hook(home, rounds + 1), rounds)

    pages = round(10_000 * options.scale)
    with two_homes(options.other, pages) as homes:
        compare(f"session start, {pages:,} pages", homes, session_start, rounds)

    pages = round(13_000 * options.scale)
    with two_homes(options.other, pages) as homes:
        ours, theirs = homes
        compare(f"search, {pages:,} pages", homes, search, rounds)
        with ours.watching(), theirs.watching():
            compare(f"search with watch, {pages:,} pages", homes, search, rounds)
        compare(f"prompt with recall, {pages:,} pages", homes, lambda home: prompt_hook(home, corpus.QUERIES), rounds)
        compare(f"full index, {pages:,} pages", homes, full_index, LONG_ROUNDS)

    compare_imports(options.other, round(2000 * options.scale))


if __name__ == "__main__":
    main()
