"""Each view of the web page, and a warm search over MCP, at 10,000 pages."""

import asyncio
import functools
import itertools
import json
import statistics
import subprocess
import time
import urllib.request

import corpus
import mcp
from harness import AKW, bench, medians, report, seconds

from akw.vault.scan import scan

WARM_UP_CALLS = 5
SETTLING = 0.03  # Seconds. The index waits out a write that is more recent, which no person's click is.


async def mcp_search_beyond_the_scan(home):
    """The median seconds that a warm search takes, less those of the scan that checks for changed pages."""
    server = mcp.StdioServerParameters(command=AKW, args=["mcp"], env=home.environment, cwd=home.project)
    times = []
    async with mcp.Client(server) as client:
        for query in itertools.islice(itertools.cycle(corpus.QUERIES), WARM_UP_CALLS + 21):
            started = time.perf_counter()
            await client.call_tool("search", {"query": query})
            taken = time.perf_counter() - started
            times.append(taken - seconds(lambda: scan(str(home.vault))))
    return statistics.median(times[WARM_UP_CALLS:])


def add_work(home):
    """Give the project a plan, proposals, a rule and a run. Returns the address of every view, by name."""
    home.akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    for number in range(10):
        task = json.loads(home.akw("task", "create", "--title", f"Task {number}", "--json"))
        home.akw("propose", f"Service {number} listens on port 80{number}")
    home.akw("remember", "Use pnpm", "--when-command", "npm install", "--action", "block")
    runbook = home.vault / "0_configs/runbooks/upgrade-dependencies"
    run = json.loads(home.akw("runbook", "start", runbook, "-p", "test_command=make", "--json"))["run"]
    edit = json.loads(home.akw("memory", "history", task["path"], "--json"))[0]["id"]
    session = next(home.vault.glob("1_drafts/sessions/shop/*.md")).relative_to(home.vault)
    proposal = next(home.vault.glob("1_drafts/2_knowledges/*.md")).relative_to(home.vault)
    return {
        "Home": "/",
        "Search, words": "/search?q=docker+build+fails",
        "Search, a common word's last page": "/search?q=use&page=999",
        "Search, a phrase": "/search?q=%22for+example%22",
        "Search, a kind alone": "/search?tier=knowledge&page=100",
        "Search, dates": "/search?tier=session_draft&since=2026-03-01&until=2026-09-30",
        "A session": f"/page/{session}",
        "A task": f"/page/{task['path']}",
        "A change": f"/edit/{edit}",
        "Review": "/review",
        "Review, a proposal": f"/review?path={proposal}",
        "Review, pages to merge into": "/review/pages?find=docker",
        "Work": "/work",
        "A board": "/work/shop/queue",
        "Runs": "/runs",
        "A run": f"/run/{run}",
        "Projects": "/projects",
        "A project": "/project?name=shop",
        "Its briefing": "/briefing?name=shop",
    }


def time_views(home, views):
    """Report each view's time when nothing has changed, and when a page just has."""
    changed = next(home.vault.glob("2_knowledges/topic-1/*.md"))
    with subprocess.Popen([AKW, "ui", "--no-open"], env=home.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            site, token = server.stdout.readline().strip().split("/?")

            def fetch(view):
                urllib.request.urlopen(f"{site}{view}{'&' if '?' in view else '?'}{token}").read()

            def after_a_change(action):
                changed.write_text(changed.read_text() + "More.\n")
                time.sleep(SETTLING)
                return seconds(action)

            actions = {name: functools.partial(fetch, view) for name, view in views.items()}
            for state, timer in [("warm", seconds), ("after a change", after_a_change)]:
                for name, taken in medians(actions, 5, timer).items():
                    report(f"{name}, {state}", taken * 1000, 300, " ms")
        finally:
            server.terminate()


def main():
    with bench() as home:
        corpus.fill(home.vault, 10_000)
        views = add_work(home)
        beyond = asyncio.run(mcp_search_beyond_the_scan(home))
        report("a warm MCP search, beyond the freshness check", beyond * 1000, 50, " ms")
        home.akw("review")  # The first look for lessons would otherwise run beside the views.
        time_views(home, views)


if __name__ == "__main__":
    main()
