"""Everyday commands beside a search, at 10,000 pages."""

import corpus
from harness import bench, medians, report_ratios


def main():
    with bench() as home:
        corpus.fill(home.vault, 10_000)
        home.akw("reindex")
        actions = {
            "a search": lambda: home.akw("search", corpus.QUERIES[0]),
            "status": lambda: home.akw("status"),
            "memory ls": lambda: home.akw("memory", "ls"),
            "memory ls --json": lambda: home.akw("memory", "ls", "--json"),
        }
        report_ratios(medians(actions), "a search", 1)


if __name__ == "__main__":
    main()
