"""The tools of a real `akw mcp` process: their arguments, and the keys of their results."""

import asyncio
import os

import mcp
from support import AKW

from surface.released import key_paths

CALLS = [
    ("search", {"query": "pool"}),
    ("read", {"path": "2_knowledges/crash.md"}),
    ("read", {"path": "2_knowledges/long.md"}),
    ("errors", {"words": "no module named yaml"}),
    ("context", {}),
    ("propose", {"claim": "Drain the queue before a deploy", "quote": "drain the queue"}),
    ("propose", {"claim": "Never drain the queue before a deploy"}),
    ("create_draft", {"path": "1_drafts/2_notes/idea.md", "title": "Idea", "content": "A heron."}),
    ("summary", {"content": "Drained."}),
    ("skills", {"query": "distil drafts"}),
    ("skills", {"name": "akw/curate"}),
    ("update_task", {"title": "Add the client"}),
    ("tasks", {}),
    ("ledger", {"type": "decision", "content": "Use Redis"}),
    ("ledger", {}),
    ("handoff", {}),
    ("blackboard", {"section": "overview", "text": "A hat shop, in main.go."}),
]


def gather(home):
    home.akw("init")
    home.write("2_knowledges/crash.md", "# Crash\n\nThe pool opens early.")
    home.write("2_knowledges/long.md", "A page that is cut, with a remark.\n" * 2000)
    (home.project / "main.go").write_text("package main")
    home.session().prompt("Always drain the queue")
    home.akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    home.akw("plan", "approve")
    tools, results = asyncio.run(_converse(home))

    uncalled = {tool.name for tool in tools} - {name for name, _ in CALLS}
    assert not uncalled, f"Add a call of {sorted(uncalled)} to tests/surface/mcp_tools.py."
    for tool in tools:
        yield from (f"mcp {tool.name}: {detail}" for detail in _details(tool.input_schema))
    for name, result in results:
        if result.is_error:
            print(f"{name} failed: {result.content[0].text}")  # Its keys are then reported as gone.
        yield from (f"mcp {name}: result {path}" for path in key_paths(result.structured_content))


async def _converse(home):
    server = mcp.StdioServerParameters(
        command=AKW, args=["mcp", "--host", "claude"], env=dict(os.environ), cwd=home.project
    )
    async with mcp.Client(server) as client:
        tools = (await client.list_tools()).tools
        return tools, [(name, await client.call_tool(name, arguments)) for name, arguments in CALLS]


def _details(schema):
    yield "exists"
    for name, argument in schema["properties"].items():
        yield f"argument {name}"
        if "type" in argument:
            yield f"argument {name} takes {argument['type']}"
        yield from (f"argument {name} may be {choice}" for choice in argument.get("enum", ()))
    yield from (f"requires {name}" for name in schema.get("required", ()))
