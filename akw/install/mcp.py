"""Registering the MCP server with a host, and taking it out again."""

import os
from contextlib import suppress
from typing import Any

from akw import hosts
from akw.base import files, installation
from akw.base.errors import Conflict, Invalid
from akw.base.json_editor import Editor
from akw.base.json_files import JsonFile
from akw.base.locations import Locations
from akw.install import host_settings, receipt
from akw.install.receipt import ServerReceipt

_SERVER_NAME = "akw"
_PUNCTUATION = b'{}[]": \t\r\n'


class _TomlFile:
    """Someone else's TOML settings, which keep their comments and layout when they are saved."""

    def __init__(self, path: str) -> None:
        installation.require_extra("mcp")
        import tomlkit

        self.path = path
        self._decoded = files.decode_whole(files.read_bytes(path) or b"", path)
        try:
            self.values = tomlkit.parse(self._decoded.text)
        except tomlkit.exceptions.TOMLKitError as error:
            raise Invalid(f"{path} is not valid TOML ({error}), so it was left alone.", hint="Correct it.") from None

    def save(self) -> None:
        os.makedirs(os.path.dirname(self.path), exist_ok=True)
        text = self.values.as_string().rstrip("\r\n")
        if text:
            text += self._decoded.newline
        files.write_atomic(self.path, self._decoded.encode(text))


def put(host_name: str, locations: Locations, *, dry_run: bool) -> list[str]:
    """Register the server, or bring its entry up to date. Returns what changed."""
    setup = hosts.load_setup(host_name)
    settings = _read(host_name, setup.mcp_file())
    wanted = setup.mcp_entry([*installation.absolute_command(), "mcp", "--host", host_name, *locations.as_option])
    present = _servers(settings, setup.MCP_SECTION).get(_SERVER_NAME)
    before = ServerReceipt(setup.MCP_SECTION in settings.values, _blank_text(settings.path, setup.MCP_SECTION))
    if present is None:
        settings.values.setdefault(setup.MCP_SECTION, {})[_SERVER_NAME] = wanted
    elif not _is_ours(present):
        message = f"{settings.path} has another server named akw, so it was left alone."
        raise Conflict(message, hint="Rename that one.")
    elif all(present.get(key) == value for key, value in wanted.items()):
        return []
    else:
        present.update(wanted)
    if not dry_run:
        if present is None:
            _save_receipt(locations, settings.path, before)
        _save(settings)
    return [f"registered the MCP server in {settings.path}"]


def take_out(host_name: str, locations: Locations, *, dry_run: bool) -> list[str]:
    """Remove the server's entry, and a section or a file that was made only for it. Returns what changed."""
    setup = hosts.load_setup(host_name)
    path = setup.mcp_file()
    if _SERVER_NAME.encode() not in (files.read_bytes(path) or b""):
        return []
    settings = _read(host_name, path)
    servers = _servers(settings, setup.MCP_SECTION)
    if not _is_ours(servers.get(_SERVER_NAME)):
        return []
    del servers[_SERVER_NAME]
    before = receipt.load_server(locations, path)
    if not (servers or before.had_section or _has_comments(settings, setup.MCP_SECTION)):
        settings.values.pop(setup.MCP_SECTION, None)
    if not dry_run:
        _save(settings)
        if _blank_text(path, setup.MCP_SECTION) is not None:
            _restore_blank(path, before)
        _save_receipt(locations, path, ServerReceipt())
    return [f"removed the MCP server in {path}"]


def _read(host_name: str, path: str) -> JsonFile | _TomlFile:
    return _TomlFile(path) if path.endswith(".toml") else host_settings.read(host_name, path)


def _save(settings: JsonFile | _TomlFile) -> None:
    if isinstance(settings, JsonFile):
        settings.save(by_edits=True)
    else:
        settings.save()


def _save_receipt(locations: Locations, path: str, kept: ServerReceipt) -> None:
    with suppress(OSError):  # Without it, uninstall also takes away a section or a file that was empty before.
        receipt.save_server(locations, path, kept)


def _blank_text(path: str, section: str) -> str | None:
    """A file's text if it holds at most an empty section for servers. None for any other file, or a missing one."""
    data = files.read_bytes(path)
    if data is None or data.replace(section.encode(), b"", 1).strip(_PUNCTUATION):
        return None
    return data.decode()


def _restore_blank(path: str, before: ServerReceipt) -> None:
    """Give a file that holds no setting the text that it had, or remove it if it had none."""
    if before.blank_text is not None:
        files.write_atomic(path, before.blank_text.encode())
    elif not os.path.islink(path):
        files.remove(path)


def _has_comments(settings: JsonFile | _TomlFile, section: str) -> bool:
    return isinstance(settings, JsonFile) and bool(Editor(settings.text).comments_under(section))


def _servers(settings: JsonFile | _TomlFile, section: str) -> dict[str, Any]:
    servers = settings.values.get(section, {})
    if not isinstance(servers, dict):
        message = f"{settings.path} has a {section!r} that is not a table, so it was left alone."
        raise Invalid(message, hint="Correct it.")
    return servers


def _is_ours(entry: object) -> bool:
    """Whether an entry runs `akw mcp`, from whatever path."""
    if not isinstance(entry, dict):
        return False
    words = str([entry.get("command"), entry.get("args")])
    return "akw" in words and "'mcp'" in words
