"""Each view of the web page, and a warm search over MCP, at 10,000 pages."""

import asyncio
import itertools
import statistics
import subprocess
import time
import urllib.request

import corpus
import mcp
from harness import AKW, bench, medians, report

from akw.vault.scan import scan


async def searches():
    server = mcp.StdioServerParameters(command=AKW, args=["mcp"], env=home.environment, cwd=home.project)
    async with mcp.Client(server) as client:
        for query in itertools.islice(itertools.cycle(corpus.QUERIES), 26):
            started = time.perf_counter()
            await client.call_tool("search", {"query": query})
            yield time.perf_counter() - started, medians({"scan": lambda: scan(str(home.vault))}, 1)["scan"]


async def beyond_the_scan():
    return statistics.median([taken - scanning async for taken, scanning in searches()][5:])


with bench() as home:
    corpus.fill(home.vault, 10_000)
    home.akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    for number in range(10):
        home.akw("task", "create", "--title", f"Task {number}")
        home.akw("propose", f"Service {number} listens on port 80{number}")
    report("a warm MCP search, beyond the freshness check", 1000 * asyncio.run(beyond_the_scan()), 50, " ms")
    page = next(home.vault.glob("1_drafts/sessions/shop/*.md")).relative_to(home.vault)
    with subprocess.Popen([AKW, "ui", "--no-open"], env=home.environment, stdout=subprocess.PIPE, text=True) as server:
        site, token = server.stdout.readline().strip().split("/?")
        views = [
            "/?",
            "/search?q=docker+build+fails&",
            f"/page/{page}?",
            "/review?path=x&",
            "/work?",
            "/work/shop/queue?",
        ]
        times = medians(
            {view: lambda view=view: urllib.request.urlopen(site + view + token).read() for view in views}, 9
        )
        server.terminate()
    for view, taken in times.items():
        report(view[:24], taken * 1000, 300, " ms")
