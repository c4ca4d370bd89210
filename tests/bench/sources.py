"""A search of a source, beside a search of a vault that holds the same pages."""

import argparse

import corpus
from harness import bench, cpu_seconds, in_turn, medians, report_ratios

TARGET = 1.25


def searcher(home, edited=None):
    """A function that runs the next query, after a change to the file `edited` if there is one."""

    def search(query):
        if edited:
            edited.write_text(f"# Scratch\n\n{query}\n")
        assert home.akw("search", query).endswith("results.\n")

    return in_turn(search, corpus.QUERIES)


def compare(what, homes, rounds, edited=None):
    actions = {name: searcher(home, edited and edited[name]) for name, home in homes.items()}
    times = medians(actions, rounds)
    report_ratios({"the vault": times["vault"], f"{what} of a source": times["source"]}, "the vault", TARGET)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=21)
    options = parser.parse_args()
    with bench() as own, bench() as other:
        notes = other.root / "notes"
        corpus.fill(own.vault, options.pages)
        corpus.fill(notes, options.pages)
        homes = {"vault": own, "source": other}
        edited = {"vault": own.vault / "2_knowledges/scratch.md", "source": notes / "scratch.md"}
        indexing = cpu_seconds(lambda: own.akw("reindex"))
        adding = cpu_seconds(lambda: other.akw("source", "add", notes))
        print(f"adding the source takes {adding / indexing:.1f}× the processor time of `akw reindex` on the vault")
        compare("search", homes, options.rounds)
        compare("search after an edit", homes, options.rounds, edited)
        with own.watching(), other.watching():
            compare("watched search", homes, options.rounds)
            compare("watched search after an edit", homes, options.rounds, edited)


if __name__ == "__main__":
    main()
