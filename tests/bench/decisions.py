"""`akw review --apply` of 100 decisions, in vaults of 1,000 and 10,000 pages."""

import os
import sys

import corpus
from harness import bench, report, seconds


def decide(home, count):
    for number in range(count):
        status = "accepted" if number % 5 else "rejected"
        head = f"kind: fact\nstatus: {status}\nproject: shop"
        text = f"---\n{head}\n---\n# Rule {number}\n\nDrain queue {number} first. See [[p{(number + 1) % count}]].\n"
        (home.vault / f"1_drafts/2_knowledges/p{number}.md").write_text(text)


def measure(pages):
    with bench() as home:
        corpus.fill(home.vault, pages)
        home.akw("reindex")
        decide(home, 100)
        before = os.times()
        elapsed = seconds(lambda: home.akw("review", "--apply"))
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        detail = f"{elapsed:.1f} s, and {cpu:.1f} s of CPU"
        report(f"100 decisions among {pages:,} pages, against 3 s", elapsed / 3, 1, detail=detail)


if __name__ == "__main__":
    for size in sys.argv[1:] or (1_000, 10_000):
        measure(int(size))
