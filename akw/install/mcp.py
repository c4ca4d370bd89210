"""Registering the MCP server with a host, and taking it out again."""

import os
from typing import Any

from akw import hosts
from akw.base import files, installation
from akw.base.errors import Conflict, Invalid
from akw.base.json_files import JsonFile
from akw.base.locations import Locations

NEEDED_BY = ("codex",)
"""Its sandbox keeps the agent's shell from writing the vault."""
_PLACES = {
    "codex": ("config.toml", "mcp_servers"),
    "gemini": ("settings.json", "mcpServers"),
    "opencode": ("opencode.json", "mcp"),
}


def change_entry(locations: Locations, host: str, *, connect: bool, dry_run: bool) -> list[str]:
    """Returns what changed."""
    path, section = _place(host)
    if not connect and b"akw" not in (files.read_bytes(path) or b""):
        return []
    settings = _TomlFile(path) if host == "codex" else JsonFile(path)
    servers = settings.values.get(section, {})
    if not isinstance(servers, dict):
        raise Invalid(f"{path} has a {section!r} that is not a table, so it was left alone.", hint="Correct it.")
    present, wanted = servers.get("akw"), _entry(locations, host)
    if present is not None and not _is_ours(present):
        if connect:
            raise Conflict(f"{path} has another server named akw, so it was left alone.", hint="Rename that one.")
        return []
    is_current = present is not None and all(present.get(key) == value for key, value in wanted.items())
    if is_current if connect else present is None:
        return []
    if present is not None and connect:
        present.update(wanted)
    elif connect:
        settings.values.setdefault(section, {})["akw"] = wanted
    else:
        del servers["akw"]
        if not servers:
            settings.values.pop(section, None)
    if not dry_run:
        settings.save()
        if not (files.read_bytes(path) or b"").strip(b"{} \r\n") and not os.path.islink(path):
            files.remove(path)
    return [f"{'registered' if connect else 'removed'} the MCP server in {path}"]


def _place(host: str) -> tuple[str, str]:
    folder = hosts.load(host).folder()
    if host == "claude":
        home = folder if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~")
        return os.path.join(home, ".claude.json"), "mcpServers"
    name, section = _PLACES[host]
    return os.path.join(folder, name), section


def _entry(locations: Locations, host: str) -> dict[str, Any]:
    words = [*installation.absolute_command(), "mcp", "--host", host, *locations.as_option]
    return {"type": "local", "command": words} if host == "opencode" else {"command": words[0], "args": words[1:]}


def _is_ours(entry: Any) -> bool:
    said = str([entry.get("command"), entry.get("args")]) if isinstance(entry, dict) else ""
    return "akw" in said and "'mcp'" in said


class _TomlFile:
    """Its comments and layout are kept."""

    def __init__(self, path: str) -> None:
        installation.require_extra("mcp")
        import tomlkit

        self._path, self._decoded = path, files.decode_whole(files.read_bytes(path) or b"", path)
        try:
            self.values = tomlkit.parse(self._decoded.text)
        except tomlkit.exceptions.TOMLKitError as error:
            raise Invalid(f"{path} is not valid TOML ({error}), so it was left alone.", hint="Correct it.") from None

    def save(self) -> None:
        os.makedirs(os.path.dirname(self._path), exist_ok=True)
        text = self.values.as_string().rstrip("\r\n")
        files.write_atomic(self._path, self._decoded.encode(text and text + self._decoded.newline))
