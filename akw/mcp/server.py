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
from akw.mcp.tools import TEXTS, TOOLS, Json, Tool
from akw.workspace import Stores, Workspace

_INSTRUCTIONS = (
    "akw is your memory across conversations. Use these tools wherever you are told to run an akw command and cannot."
)


def definitions() -> list[types.Tool]:
    """The tools as a client lists them."""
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


def serve(starter: Workspace, host_name: str) -> None:
    """Serve until stdin closes. Without `host_name`, the host is the one that the starter's environment names.

    Calls run one at a time, each in a workspace of its own. Only the open index, which locks nothing, is kept.
    """
    stores = Stores(starter.locations)
    if not host_name:
        host_name = starter.actor.name if starter.actor.is_agent else "mcp"

    def callers_workspace() -> Workspace:
        with Workspace(starter.locations, folder=starter.folder, stores=stores) as space:
            actor = session_actor(space, host_name, starter.actor.host_session)
        return Workspace(starter.locations, actor=actor, folder=starter.folder, stores=stores)

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=definitions())

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            with callers_workspace() as space:
                result = _call(space, params.name, params.arguments or {})
        except Exception as error:
            return _failure(error)
        return _success(result)

    async def run() -> None:
        server = Server(
            "akw", version=__version__, instructions=_INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _call(space: Workspace, name: str, given: Json) -> Json:
    """Run one tool, and add its remarks to the result. A null argument is left out, and a text is a list of one."""
    if name not in TOOLS:
        raise NotFound(f"There is no tool {name!r}.", hint=f"The tools are {', '.join(TOOLS)}.")
    tool = TOOLS[name]
    arguments = {key: value for key, value in given.items() if value is not None}
    for key, value in arguments.items():
        if isinstance(value, str) and tool.schema["properties"].get(key) == TEXTS:
            arguments[key] = [value]
    _check_arguments(tool, arguments)
    result = tool.run(space, **arguments)
    if space.remarks:
        return result | {"remarks": list(dict.fromkeys(space.remarks))}
    return result


def _check_arguments(tool: Tool, arguments: Json) -> None:
    """Raise `Invalid` for the first argument that is unknown, missing or of the wrong type."""
    validator = jsonschema.Draft202012Validator(tool.schema | {"additionalProperties": False})
    for error in validator.iter_errors(arguments):
        raise Invalid(
            f"{error.json_path}: {shorten(error.message, 300)}.",
            hint=f"It takes {', '.join(tool.schema['properties'])}.",
        )


def _success(result: Json) -> types.CallToolResult:
    text = clean(json.dumps(result, default=json_files.as_plain_data, ensure_ascii=False))
    content = types.TextContent(type="text", text=text)
    return types.CallToolResult(content=[content], structured_content=json.loads(text))


def _failure(error: Exception) -> types.CallToolResult:
    explained = explain(error)
    content = types.TextContent(type="text", text=clean(f"{explained.message} {explained.hint}"))
    return types.CallToolResult(content=[content], is_error=True)
