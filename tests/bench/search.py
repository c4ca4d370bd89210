"""Search and indexing at 13,000 pages, beside qmd where it is on the PATH. Pass --large to add 130,000 pages."""

import itertools
import shutil
import sys

import corpus
from harness import HOOK_FLOOR, SEARCH_FLOOR, bench, medians, report, report_ratios, seconds


def in_turn(action):
    queries = itertools.cycle(corpus.QUERIES)
    return lambda: action(next(queries))


def watched(home, label, target):
    with home.watching():
        search = in_turn(lambda query: home.akw("search", query))
        times = medians({"the hook floor": lambda: home.run(HOOK_FLOOR), f"search with watch, {label}": search}, 41)
    report_ratios(times, "the hook floor", target)


with bench() as home:
    corpus.fill(home.vault, 13_000)
    built, memory = home.measured("reindex")
    report("memory for a full index", memory, 500, " MB", detail=f"built in {built:.1f} s")
    actions = {"floor": lambda: home.run(SEARCH_FLOOR), "search": in_turn(lambda query: home.akw("search", query))}
    if shutil.which("qmd"):
        taken = seconds(lambda: home.run(["qmd", "collection", "add", str(home.vault), "--name", "vault"]))
        report("full index, against qmd", built / taken, 0.5, detail=f"qmd took {taken:.1f} s")
        actions["qmd"] = in_turn(lambda query: home.run(["qmd", "search", query]))
    times = medians(actions)
    report_ratios({"the search floor": times["floor"], "search": times["search"]}, "the search floor", 2)
    if "qmd" in times:
        report_ratios({"qmd": times["qmd"], "search": times["search"]}, "qmd", 1)
    pages = iter(sorted(home.vault.glob("2_knowledges/topic-1/*.md")))

    def after_an_edit():
        with next(pages).open("a") as page:
            page.write("\nEdited.\n")
        actions["search"]()

    times = medians({"a search": actions["search"], "first search after an edit": after_an_edit})
    report_ratios(times, "a search", 2)
    watched(home, "13,000 pages", 2)

if "--large" in sys.argv:
    with bench() as home:
        corpus.fill(home.vault, 130_000)
        taken, memory = home.measured("reindex")
        report("indexing ten times the pages", taken / built, 12, detail=f"{taken:.0f} s")
        report("its memory", memory, 1500, " MB")
        watched(home, "130,000 pages", 3)
