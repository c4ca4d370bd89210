"""Each view of the web page, and a warm search over MCP, at 10,000 pages."""

import asyncio
import itertools
import statistics
import subprocess
import time
import urllib.request

import corpus
import mcp
from harness import AKW, bench, medians, report, seconds

from akw.vault.scan import scan

WARM_UP_CALLS = 5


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


def view_times(home):
    page = next(home.vault.glob("1_drafts/sessions/shop/*.md")).relative_to(home.vault)
    views = ["/?", "/search?q=docker+build+fails&", f"/page/{page}?", "/review?path=x&", "/work?", "/work/shop/queue?"]
    with subprocess.Popen([AKW, "ui", "--no-open"], env=home.environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            site, token = server.stdout.readline().strip().split("/?")
            actions = {view: lambda view=view: urllib.request.urlopen(site + view + token).read() for view in views}
            return medians(actions, 9)
        finally:
            server.terminate()


def main():
    with bench() as home:
        corpus.fill(home.vault, 10_000)
        home.akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
        for number in range(10):
            home.akw("task", "create", "--title", f"Task {number}")
            home.akw("propose", f"Service {number} listens on port 80{number}")
        beyond = asyncio.run(mcp_search_beyond_the_scan(home))
        report("a warm MCP search, beyond the freshness check", beyond * 1000, 50, " ms")
        for view, taken in view_times(home).items():
            report(view[:24], taken * 1000, 300, " ms")


if __name__ == "__main__":
    main()
