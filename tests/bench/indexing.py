"""A full index of 13,000 pages, in search floors: by `akw reindex`, and by a search that finds no index."""

import argparse
import shutil
import statistics

import corpus
import obsidian_notes
from harness import AKW, SEARCH_FLOOR, bench, medians, report

TARGET = 80
VAULTS = {"notes": obsidian_notes.fill, "generated": corpus.fill}
COMMANDS = {"reindex": ["reindex"], "first search": ["search", corpus.QUERIES[0]]}


def floor(home):
    return medians({"floor": lambda: home.run(SEARCH_FLOOR)}, rounds=7)["floor"]


def from_nothing(home, arguments):
    """Delete the index and run a command. Returns its search floors, its seconds and its peak megabytes."""
    shutil.rmtree(home.data / "index", ignore_errors=True)
    before = floor(home)
    taken, memory = home.measured(*arguments)
    return taken / statistics.mean([before, floor(home)]), taken, memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--akw", default=AKW, help="another installation's akw, to measure in place of this one")
    parser.add_argument("--pages", type=int, default=13_000)
    options = parser.parse_args()

    for vault, fill in VAULTS.items():
        with bench(options.akw) as home:
            fill(home.vault, options.pages)
            for command, arguments in COMMANDS.items():
                floors, taken, memory = from_nothing(home, arguments)
                report(f"{command}, {vault} vault", floors, TARGET, " floors", detail=f"{taken:.1f} s")
                report("its memory", memory, 500, " MB")


if __name__ == "__main__":
    main()
