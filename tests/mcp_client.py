"""Talking to `akw mcp`, as a real process or in this one."""

import asyncio
import contextlib
import os
from unittest import mock

import mcp
from mcp.shared.memory import create_client_server_memory_streams
from support import AKW


def talk(home, conversation, cwd=None, env=None):
    """Run `conversation(client, call)`, and return its result. `call` gives a tool's result, or its error's text."""

    async def run():
        server = mcp.StdioServerParameters(
            command=AKW,
            args=["mcp", "--host", "claude"],
            env=os.environ | home.environment | (env or {}),
            cwd=cwd or home.project,
        )
        return await _converse(server, conversation)

    return asyncio.run(run())


def talk_in_process(home, conversation):
    """As `talk`, with streams in memory for the pipes. This spares the time that a process takes to import `mcp`."""
    results = []

    async def be_client(reading, writing):
        async with writing:  # Closing it ends the server.
            results.append(await _converse(contextlib.nullcontext((reading, writing)), conversation))

    @contextlib.asynccontextmanager
    async def pipes():
        async with create_client_server_memory_streams() as (client_ends, server_ends), asyncio.TaskGroup() as tasks:
            tasks.create_task(be_client(*client_ends))
            yield server_ends

    with mock.patch("akw.mcp.server.stdio_server", pipes):
        home.akw("mcp", "--host", "claude")
    return results[0]


async def _converse(server, conversation):
    async with mcp.Client(server) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        return await conversation(client, call)
