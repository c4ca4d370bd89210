"""Serving the tools over stdio. Whoever calls is an agent, wherever the server was started."""

import json
from typing import Any

import anyio
import jsonschema
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from akw import __version__
from akw.base import json_files
from akw.base.errors import Invalid, NotFound, explain
from akw.base.text import clean, shorten
from akw.capture.groups import session_actor
from akw.mcp.tools import TOOLS
from akw.workspace import Stores, Workspace

_INSTRUCTIONS = (
    "akw is your memory across conversations. Use these tools wherever you are told to run an akw command and cannot."
)


def definitions() -> list[types.Tool]:
    reading = types.ToolAnnotations(read_only_hint=True)
    writing = types.ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
    return [
        types.Tool(
            name=name,
            description=tool.run.__doc__,
            input_schema=tool.schema,
            output_schema=tool.result,
            annotations=reading if tool.is_read_only else writing,
        )
        for name, tool in TOOLS.items()
    ]


def serve(first: Workspace, host: str) -> None:
    """Calls run one at a time, each in a workspace of its own. Only the open index, which locks nothing, is kept."""
    stores = Stores(first.locations)
    host, session = host or (first.actor.name if first.actor.is_agent else "mcp"), first.actor.host_session

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=definitions())

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            with Workspace(first.locations, folder=first.folder, stores=stores) as unknown:
                actor = session_actor(unknown, host, session)
            with Workspace(first.locations, actor=actor, folder=first.folder, stores=stores) as space:
                result = _call(space, params.name, params.arguments or {})
        except Exception as error:
            failure = explain(error)
            said = types.TextContent(type="text", text=clean(f"{failure.message} {failure.hint}"))
            return types.CallToolResult(content=[said], is_error=True)
        text = clean(json.dumps(result, default=json_files.as_plain_data, ensure_ascii=False))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=text)], structured_content=json.loads(text)
        )

    async def run() -> None:
        server = Server(
            "akw", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _call(space: Workspace, name: str, given: dict[str, Any]) -> dict[str, Any]:
    if name not in TOOLS:
        raise NotFound(f"There is no tool {name!r}.", hint=f"The tools are {', '.join(TOOLS)}.")
    tool, arguments = TOOLS[name], {key: value for key, value in given.items() if value is not None}
    for error in jsonschema.Draft202012Validator(tool.schema | {"additionalProperties": False}).iter_errors(arguments):
        raise Invalid(
            f"{error.json_path}: {shorten(error.message, 300)}.",
            hint=f"It takes {', '.join(tool.schema['properties'])}.",
        )
    result = tool.run(space, **arguments)
    return result | ({"remarks": list(dict.fromkeys(space.remarks))} if space.remarks else {})
