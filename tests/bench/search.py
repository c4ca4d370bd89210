"""Search and indexing at 13,000 pages, beside qmd where it is on the PATH. Pass --large to add 130,000 pages."""

import shutil
import sys

import corpus
from harness import HOOK_FLOOR, SEARCH_FLOOR, bench, in_turn, medians, report, report_ratios, seconds


def searcher(home):
    return in_turn(lambda query: home.akw("search", query), corpus.QUERIES)


def cold(home, index_seconds):
    actions = {"floor": lambda: home.run(SEARCH_FLOOR), "search": searcher(home)}
    if shutil.which("qmd"):
        taken = seconds(lambda: home.run(["qmd", "collection", "add", str(home.vault), "--name", "vault"]))
        report("full index, against qmd", index_seconds / taken, 0.5, detail=f"qmd took {taken:.1f} s")
        actions["qmd"] = in_turn(lambda query: home.run(["qmd", "search", query]), corpus.QUERIES)
    times = medians(actions)
    report_ratios({"the search floor": times["floor"], "search": times["search"]}, "the search floor", 2)
    if "qmd" in times:
        report_ratios({"qmd": times["qmd"], "search": times["search"]}, "qmd", 1)


def after_an_edit(home):
    search = searcher(home)

    def edit_and_search(page):
        with page.open("a") as file:
            file.write("\nEdited.\n")
        search()

    pages = sorted(home.vault.glob("2_knowledges/topic-1/*.md"))
    times = medians({"a search": search, "first search after an edit": in_turn(edit_and_search, pages)})
    report_ratios(times, "a search", 2)


def watched(home, label, target):
    actions = {"the hook floor": lambda: home.run(HOOK_FLOOR), f"search with watch, {label}": searcher(home)}
    with home.watching():
        report_ratios(medians(actions, 41), "the hook floor", target)


def main():
    with bench() as home:
        corpus.fill(home.vault, 13_000)
        index_seconds, memory = home.measured("reindex")
        report("memory for a full index", memory, 500, " MB", detail=f"built in {index_seconds:.1f} s")
        cold(home, index_seconds)
        after_an_edit(home)
        watched(home, "13,000 pages", 2)
    if "--large" in sys.argv:
        with bench() as home:
            corpus.fill(home.vault, 130_000)
            taken, memory = home.measured("reindex")
            report("indexing ten times the pages", taken / index_seconds, 12, detail=f"{taken:.0f} s")
            report("its memory", memory, 1500, " MB")
            watched(home, "130,000 pages", 3)


if __name__ == "__main__":
    main()
