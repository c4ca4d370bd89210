"""A note of what `akw install` added to each settings file, so that uninstall takes away exactly that."""

import json
import os
from dataclasses import asdict, dataclass, field

from akw.base import files, json_files
from akw.base.locations import Locations


@dataclass
class Receipt:
    rules: list[str] = field(default_factory=list)
    """The `allow` rules that were not there before."""
    backup: str = ""
    """A copy of the file from before akw first changed it; "" if akw made the file."""
    ask_rules: list[str] = field(default_factory=list)
    """The `ask` rules that were not there before."""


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
        locations.make(locations.db)
        files.write_atomic(locations.receipt, json.dumps(receipts, indent=2).encode())


def _key_for(path: str, receipts: dict[str, object]) -> str:
    """Profiles that share their settings by a link share the receipt too."""
    same = [key for key in receipts if key.isprintable() and os.path.realpath(key) == os.path.realpath(path)]
    return same[0] if same else path
