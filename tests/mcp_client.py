"""Talking to a real `akw mcp` process."""

import asyncio
import os

import mcp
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
        async with mcp.Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return result.content[0].text if result.is_error else result.structured_content

            return await conversation(client, call)

    return asyncio.run(run())
