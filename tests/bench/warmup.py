"""What a search gains from scanning the vault in a forked process, and from starting DuckDB on a thread."""

import argparse
import sys

import corpus
from harness import bench, in_turn, medians

from akw.search.warmup import WORTH_A_FORK

BOTH = "with both"
SWITCHED_OFF = {
    BOTH: [],
    "without the fork": ["scan_ahead"],
    "without the thread": ["connect_ahead"],
    "with neither": ["scan_ahead", "connect_ahead"],
}


def launcher(switched_off):
    """The command that runs akw with these functions of `warmup` doing nothing."""
    lines = ["from akw.__main__ import main", "from akw.search import warmup"]
    for name in switched_off:
        lines += [f"assert warmup.{name}", f"warmup.{name} = lambda locations: None"]
    return [sys.executable, "-P", "-c", "\n".join([*lines, "main()"])]


def searcher(home, switched_off):
    command = launcher(switched_off)
    return in_turn(lambda query: home.run([*command, "search", query]), corpus.QUERIES)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=13_000)
    parser.add_argument("--rounds", type=int, default=41)
    options = parser.parse_args()
    with bench() as home:
        corpus.fill(home.vault, options.pages)
        home.akw("reindex")
        if sum(file.stat().st_size for file in (home.data / "index/pages").iterdir()) < WORTH_A_FORK:
            print("This index is too small for any search to fork.")
        times = medians({name: searcher(home, off) for name, off in SWITCHED_OFF.items()}, options.rounds)
    for name, taken in times.items():
        print(f"search at {options.pages:,} pages, {name}: {taken / times[BOTH]:.2f}× ({taken * 1000:.0f} ms)")


if __name__ == "__main__":
    main()
