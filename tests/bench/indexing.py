"""A full index of 13,000 pages, in search floors: by `akw reindex`, and by a search that finds no index."""

import argparse
import shutil

import corpus
import obsidian_notes
from harness import AKW, bench, report

TARGET = 80
VAULTS = {"notes": obsidian_notes.fill, "generated": corpus.fill}
COMMANDS = {"reindex": ["reindex"], "first search": ["search", corpus.QUERIES[0]]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--akw", default=AKW, help="another installation's akw, to measure in place of this one")
    parser.add_argument("--pages", type=int, default=13_000)
    options = parser.parse_args()

    for vault, fill in VAULTS.items():
        with bench(options.akw) as home:
            fill(home.vault, options.pages)
            for command, arguments in COMMANDS.items():
                shutil.rmtree(home.data / "index", ignore_errors=True)
                floors, taken, memory = home.in_floors(*arguments)
                report(f"{command}, {vault} vault", floors, TARGET, " floors", detail=f"{taken:.1f} s")
                report("its memory", memory, 500, " MB")


if __name__ == "__main__":
    main()
