"""What marking contradictions and counting the inbox add to a briefing, by processor time."""

import random
import subprocess

import corpus
from harness import AKW, bench, cpu_seconds, medians, report

chance = random.Random(3)


def add_guidance(home, numbers, sentences):
    for number in numbers:
        text = " ".join(" ".join(corpus.prose(chance, 90).split()[:9]).strip("-. ") + "." for _ in range(sentences))
        page = f"---\nproject: shop\n---\n# {corpus.name(chance)}\n\n{text}\n"
        (home.vault / f"2_knowledges/g{number}.md").write_text(page)


def main():
    with bench() as home:

        def briefing():
            home.akw("reindex")
            return medians({"briefing": lambda: home.akw("context")}, rounds=5, timer=cpu_seconds)["briefing"]

        add_guidance(home, range(500), sentences=1)
        search = medians({"search": lambda: home.akw("search", "queue")}, rounds=5, timer=cpu_seconds)["search"]
        for what, sentences in (("claims", 1), ("pages of 30 sentences", 30)):
            add_guidance(home, range(500), sentences)
            taken = briefing()
            report(f"a briefing with 500 {what}, against a search", taken / search, 3, detail=f"{taken:.2f} s")
        linted = subprocess.run([AKW, "lint"], env=home.environment, capture_output=True, text=True).stdout
        # The sentences are cut and joined at random, so nearly every finding is a false alarm.
        report("contradictions that lint finds, per 100 sentences", linted.count("[contradiction]") / 150, 1, unit="")


if __name__ == "__main__":
    main()
