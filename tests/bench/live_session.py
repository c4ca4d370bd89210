"""A search after each new turn of a long running session, against a search with nothing new."""

import random
import statistics
import sys

import harness

from akw.base.locations import Locations
from akw.capture import recorder
from akw.hosts.event import PROMPT, RECORD, REPLY, Entry, Event
from akw.journal import database

TURNS = 2000
ROUNDS = 15


def main():
    chance = random.Random(1)
    words = ["".join(chance.choices("abcdefghiklmnoprstuw", k=6)) for _ in range(5000)]
    with harness.bench() as bench:
        db = database.connect(Locations(str(bench.data)), wait=5)

        def turn(prompt):
            entries = [Entry(PROMPT, prompt), Entry(REPLY, " ".join(chance.choices(words, k=100)))]
            with database.transaction(db):
                recorder.apply(db, Event(RECORD, "claude", "long", folder=str(bench.project), entries=entries))

        def search(word):
            if "1_drafts/sessions" not in bench.akw("search", word):
                sys.exit(f"{word} was not found")

        for number in range(TURNS):
            turn(f"What about marker{number}?")
        search("marker0")
        beside, normal = [], []
        for number in range(TURNS, TURNS + ROUNDS):
            word = f"marker{number}"
            turn(f"What about {word}?")
            beside.append(harness.seconds(lambda word=word: search(word)))
            normal.append(harness.seconds(lambda word=word: search(word)))
    times = {"search after a new turn": statistics.median(beside), "a normal search": statistics.median(normal)}
    harness.report_ratios(times, "a normal search", 2)


if __name__ == "__main__":
    main()
