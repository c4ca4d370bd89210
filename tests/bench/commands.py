"""Everyday commands beside a search, at 10,000 pages."""

import corpus
from harness import bench, medians, report_ratios

with bench() as home:
    corpus.fill(home.vault, 10_000)
    home.akw("reindex")
    commands = ("status", "memory ls", "memory ls --json")
    actions = {name: lambda name=name: home.akw(*name.split()) for name in commands}
    report_ratios(medians({"a search": lambda: home.akw("search", corpus.QUERIES[0])} | actions), "a search", 1)
