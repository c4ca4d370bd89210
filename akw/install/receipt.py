"""A note of what `akw install` added to each settings file, so that uninstall takes away exactly that."""

import json
import os
from dataclasses import asdict, dataclass, field

from akw.base import files, json_files
from akw.base.locations import Locations
from akw.hosts.json_lines import mapping

_SERVERS = "servers"


@dataclass
class Receipt:
    rules: list[str] = field(default_factory=list)
    """The `allow` rules that were not there before."""
    backup: str = ""
    """A copy of the file from before akw first changed it; "" if akw made the file."""
    ask_rules: list[str] = field(default_factory=list)
    """The `ask` rules that were not there before."""


@dataclass
class ServerReceipt:
    """What a file of MCP servers held before akw's was added."""

    had_section: bool = False
    """Whether it had a section for servers."""
    blank_text: str | None = None
    """Its text, if the file was there and held no setting."""


def load(locations: Locations, path: str) -> Receipt | None:
    """The receipt for the settings file at this path, or None if it is missing or damaged."""
    receipts = json_files.read_note(locations.receipt)
    try:
        return Receipt(**receipts[_key_for(path, receipts)])
    except (KeyError, TypeError):
        return None


def save(locations: Locations, path: str, receipt: Receipt | None) -> None:
    """Keep the receipt for the settings file at this path. None drops it."""
    before = json_files.read_note(locations.receipt)
    key = _key_for(path, before)
    receipts = {other: kept for other, kept in before.items() if other != key}
    if receipt:
        receipts[key] = asdict(receipt)
    if receipts != before:
        _write(locations, receipts)


def load_server(locations: Locations, path: str) -> ServerReceipt:
    """The receipt for the file of MCP servers at this path. It is empty if it is missing or damaged."""
    by_path = mapping(json_files.read_note(locations.receipt), _SERVERS)
    noted = mapping(by_path, os.path.realpath(path))
    blank_text = noted.get("blank_text")
    return ServerReceipt(noted.get("had_section") is True, blank_text if isinstance(blank_text, str) else None)


def save_server(locations: Locations, path: str, receipt: ServerReceipt) -> None:
    """Keep the receipt for the file of MCP servers at this path. One that says nothing drops it."""
    before = json_files.read_note(locations.receipt)
    key = os.path.realpath(path)
    by_path = {other: kept for other, kept in mapping(before, _SERVERS).items() if other != key}
    if receipt != ServerReceipt():
        by_path[key] = asdict(receipt)
    receipts = before | {_SERVERS: by_path}
    if not by_path:
        del receipts[_SERVERS]
    if receipts != before:
        _write(locations, receipts)


def _write(locations: Locations, receipts: dict[str, object]) -> None:
    locations.make(locations.db)
    files.write_atomic(locations.receipt, json.dumps(receipts, indent=2).encode())


def _key_for(path: str, receipts: dict[str, object]) -> str:
    """Profiles that share their settings by a link share the receipt too."""
    same = [key for key in receipts if key.isprintable() and os.path.realpath(key) == os.path.realpath(path)]
    return same[0] if same else path
