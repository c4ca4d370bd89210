"""Proposing, the first review screen and lint, with 10,000 pages and 1,000 proposals."""

import os
import pty
import random
import subprocess

import corpus
from harness import AKW, bench, medians, report, report_ratios, seconds

chance = random.Random(2)


def claim():
    return " ".join(corpus.prose(chance, 60).split()[:9]).lstrip("-") + f" for {corpus.name(chance)}"


def first_screen(home):
    """Start `akw review` on a terminal, and wait for the last word of its first screen, which is "quit"."""
    ours, theirs = pty.openpty()
    environment = home.environment | {"TERM": "xterm"}
    with subprocess.Popen([AKW, "review"], stdin=theirs, stdout=theirs, env=environment, cwd=home.project) as process:
        shown = b""
        while b"uit\r\n" not in shown:
            shown += os.read(ours, 65536)
        process.kill()
    os.close(ours)
    os.close(theirs)


def main():
    with bench() as home:
        corpus.fill(home.vault, 10_000)
        for number in range(1000):
            head = f"kind: fact\nstatus: pending\nproject: shop\nevidence: agent\nseen: {number % 4 + 1}"
            (home.vault / f"1_drafts/2_knowledges/p{number}.md").write_text(
                f"---\n{head}\n---\n# P{number}\n\n{claim()}\n"
            )
        home.hook("live", "UserPromptSubmit", prompt="Always drain the queue first")
        built = seconds(lambda: home.akw("reindex", "--force"))
        search = {"a search": lambda: home.akw("search", corpus.QUERIES[0])}
        report_ratios(medians(search | {"first review screen": lambda: first_screen(home)}), "a search", 2)
        times = medians(search)
        times |= medians({"propose": lambda: home.akw("propose", claim(), "--quote", "always drain the queue")})
        report_ratios(times, "a search", 2)
        linted = seconds(lambda: subprocess.run([AKW, "lint"], env=home.environment, stdout=subprocess.DEVNULL))
        report("lint, against a full index", linted / built, 1, detail=f"{linted:.1f} s")


if __name__ == "__main__":
    main()
