"""Notes of what was removed for good, so that an import or another machine does not bring it back.

They hold hashes and times, and none of the content.
"""

import hashlib
import os
from dataclasses import dataclass, field

from akw.base import clock
from akw.markdown import frontmatter
from akw.markdown.page import Page, load_page
from akw.vault.scan import scan
from akw.vault.store import Vault

FOLDER = "0_configs/tombstones"
MARK = "[forgotten]"
FOR_EVER = "9999"

# Two bits of each of a text's first eight bytes. They let a search skip to the few places worth hashing.
_OUTLINE = bytes(48 + (byte ^ byte >> 2) % 4 for byte in range(256))
_OUTLINE_BYTES = 8


@dataclass
class Tombstones:
    sessions: dict[str, str] = field(default_factory=dict)
    """By its key, the time until which a session is forgotten. If it is resumed, what it says then is new."""
    projects: dict[str, str] = field(default_factory=dict)
    """By its key, the time until which a project's sessions are forgotten."""
    stretches: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """By the key of a session, the times between which its turns were purged."""
    texts: list[tuple[int, bytes, str, str]] = field(default_factory=list)
    """Length, outline, salt and hash."""

    def forgotten(self, session_id: str, project_id: str | None, at: str) -> bool:
        return key(session_id) in self.sessions or at <= self.projects.get(key(project_id or ""), "")

    def until(self, session_id: str) -> str:
        """Empty for a session that is not forgotten."""
        return self.sessions.get(key(session_id), "")

    def purged(self, session_id: str, at: str) -> bool:
        return bool(self.stretches) and any(
            first <= at <= last for first, last in self.stretches.get(key(session_id), ())
        )

    def scrub(self, text: str) -> str:
        """`text` without any text that was forgotten."""
        for found in self.found_in(text):
            text = text.replace(found, MARK)
        return text

    def found_in(self, text: str) -> list[str]:
        """Each forgotten text that it holds, as it is spelt there."""
        found = []
        for length, outline, salt, wanted in self.texts:
            data = text.encode(errors="replace")
            lowered, at = data.lower(), -1
            outlined = lowered.translate(_OUTLINE)
            while (at := outlined.find(outline, at + 1)) >= 0:
                if _salted(salt, lowered[at : at + length]) == wanted:
                    found.append(data[at : at + length].decode(errors="replace"))
        return list(dict.fromkeys(found))


def key(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]


def text_entry(text: str) -> str:
    data, salt = text.encode(errors="replace").lower(), os.urandom(8).hex()
    return f"{len(data)} {data[:_OUTLINE_BYTES].translate(_OUTLINE).decode()} {salt} {_salted(salt, data)}"


def load(root: str) -> Tombstones:
    found = Tombstones()
    for path in scan(root, FOLDER).stamps:
        held = load_page(root, path)
        for name in held.get_list("sessions"):
            found.sessions[name] = max(held.get("until") or FOR_EVER, found.sessions.get(name, ""))
        for name, until in _split(held, "projects", 2):
            found.projects[name] = max(until, found.projects.get(name, ""))
        for name, first, last in _split(held, "purged", 3):
            found.stretches.setdefault(name, []).append((first, last))
        for length, outline, salt, wanted in _split(held, "texts", 4):
            if length.isdecimal():
                found.texts.append((int(length), outline.encode(), salt, wanted))
    return found


def add(vault: Vault, **entries: list[str] | str) -> None:
    """Each act gets a page of its own, so that two machines' tombstones merge."""
    properties = {"date": clock.today()} | {name: listed for name, listed in entries.items() if listed}
    body = "# Tombstone\n\nWhile this page exists, what was removed is not imported again.\n"
    with vault.change("Tombstone", by_rule=True) as change:
        path = f"{FOLDER}/{clock.today()}-{os.urandom(4).hex()}.md"
        change.write_derived(path, (frontmatter.render(properties) + body).encode())


def _split(held: Page, name: str, count: int) -> list[list[str]]:
    return [parts for line in held.get_list(name) if len(parts := line.split()) == count]


def _salted(salt: str, data: bytes) -> str:
    return hashlib.sha256(salt.encode() + data).hexdigest()[:24]
