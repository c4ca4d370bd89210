"""Notes of what was removed for good, so that an import or another machine does not bring it back.

They hold hashes and times, and none of the content.
"""

import hashlib
import os
from dataclasses import dataclass, field

from akw.base import clock
from akw.vault import frontmatter, page
from akw.vault.scan import scan
from akw.vault.store import Vault

FOLDER = "0_configs/tombstones"


@dataclass
class Tombstones:
    stretches: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """By the key of a session, the times between which its turns were purged."""

    def purged(self, session_id: str, at: str) -> bool:
        return any(first <= at <= last for first, last in self.stretches.get(key(session_id), ()))


def key(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]


def load(root: str) -> Tombstones:
    found = Tombstones()
    for path in scan(root, FOLDER).stamps:
        for line in page.load(root, path).get_list("purged"):
            if len(parts := line.split()) == 3:
                found.stretches.setdefault(parts[0], []).append((parts[1], parts[2]))
    return found


def add(vault: Vault, **entries: list[str]) -> None:
    """Each act gets a page of its own, so that two machines' tombstones merge."""
    properties = {"date": clock.today()} | {name: listed for name, listed in entries.items() if listed}
    body = "# Tombstone\n\nWhile this page exists, what was removed is not imported again.\n"
    with vault.change("Tombstone", by_rule=True) as change:
        path = f"{FOLDER}/{clock.today()}-{os.urandom(4).hex()}.md"
        change.write_derived(path, (frontmatter.render(properties) + body).encode())
