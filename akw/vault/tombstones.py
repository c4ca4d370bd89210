"""Notes of what was removed for good, so that an import or another machine does not bring it back.

They hold hashes and times, and none of the content.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from akw.base import clock
from akw.markdown import frontmatter
from akw.markdown.page import Page, Unreadable, load_page, page_from_bytes
from akw.vault.matcher import Hashed, Matcher, hashed
from akw.vault.scan import scan
from akw.vault.store import Vault

FOLDER = "0_configs/tombstones"
FOR_EVER = "9999"

# The last word of an item in `texts`. Release 0.3.0 wrote none, and passes over an item that has one.
TEXT = "text"
NAME = "name"

_LISTS = ("sessions", "projects", "purged", "texts")
_BODY = "# Tombstone\n\nWhile this page exists, what was removed is not imported again.\n"


@dataclass
class Tombstones:
    """All that a vault's tombstones say."""

    sessions: dict[str, str] = field(default_factory=dict)
    """By its key, the time until which a session is forgotten. If it is resumed, what it says then is new."""
    projects: dict[str, str] = field(default_factory=dict)
    """By its key, the time until which a project's sessions are forgotten."""
    stretches: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    """By the key of a session, the times between which its turns were purged."""
    texts: list[Hashed] = field(default_factory=list)
    names: list[Hashed] = field(default_factory=list)
    """The forgotten texts as a file's name would spell them."""

    def forgotten(self, session_id: str, project_id: str | None, at: str) -> bool:
        """Whether a session has been forgotten, by name or with all that its project held at the time `at`."""
        if key(session_id) in self.sessions:
            return True
        return bool(project_id) and at <= self.projects.get(key(project_id or ""), "")

    def until(self, session_id: str) -> str:
        """The time until which a session is forgotten, or "" if it is not."""
        return self.sessions.get(key(session_id), "")

    def purged(self, session_id: str, at: str) -> bool:
        """Whether a session's turn at this time was purged."""
        if not self.stretches:
            return False
        return any(first <= at <= last for first, last in self.stretches.get(key(session_id), ()))

    def scrub(self, text: str) -> str:
        """`text` without any text that was forgotten."""
        return Matcher(hashes=self.texts).scrub(text) if self.texts else text


def key(name: str) -> str:
    """The hash that stands for a session's or a project's id in a tombstone."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:24]


def text_entry(text: str, kind: str = TEXT) -> str:
    """The line that stands for a forgotten text in a tombstone."""
    length, outline, salt, digest, _ = hashed(text)
    return f"{length} {outline} {salt} {digest} {kind}"


def load(root: str, lost: Iterable[bytes] = ()) -> Tombstones:
    """Read every tombstone in a vault, and these that it has lost."""
    present = [load_page(root, path) for path in scan(root, FOLDER).stamps]
    return _from_pages([*present, *map(_as_page, lost)])


def from_files(contents: Iterable[bytes]) -> Tombstones:
    """Read tombstones that are not in a vault."""
    return _from_pages(map(_as_page, contents))


def bare_text(root: str, path: str) -> str:
    """A tombstone's text without any words that a person has added, or "" if it cannot be read."""
    try:
        page = load_page(root, path)
    except (Unreadable, FileNotFoundError):
        return ""
    has_own_body = page.body.split() in ([], _BODY.split())
    if has_own_body and page.properties.keys() <= {"date", "until", *_LISTS}:
        return page.text  # To the letter, so that sync finds it the same as the remote's.
    properties = {"date": page.get("date")} | {name: page.get_list(name) for name in _LISTS}
    return _text(properties | {"until": page.get("until")})


def _as_page(data: bytes) -> Page:
    return page_from_bytes(f"{FOLDER}/tombstone.md", data)


def _from_pages(pages: Iterable[Page]) -> Tombstones:
    found = Tombstones()
    for held in pages:
        for name in held.get_list("sessions"):
            found.sessions[name] = max(held.get("until") or FOR_EVER, found.sessions.get(name, ""))
        for name, until in _split(held, "projects", 2):
            found.projects[name] = max(until, found.projects.get(name, ""))
        for name, first, last in _split(held, "purged", 3):
            found.stretches.setdefault(name, []).append((first, last))
        for length, outline, salt, digest, *kind in _split(held, "texts", 4) + _split(held, "texts", 5):
            if length.isdecimal():
                listed = found.names if kind == [NAME] else found.texts
                listed.append(Hashed(int(length), outline, salt, digest, is_folded=bool(kind)))
    return found


def add(vault: Vault, **entries: list[str] | str) -> None:
    """Write a tombstone with these properties. Each gets a page of its own, so that two machines' tombstones merge."""
    with vault.change("Tombstone", by_rule=True) as change:
        path = f"{FOLDER}/{clock.today()}-{os.urandom(4).hex()}.md"
        change.write_derived(path, _text({"date": clock.today()} | entries).encode())


def _text(properties: Mapping[str, object]) -> str:
    return frontmatter.render({name: value for name, value in properties.items() if value}) + _BODY


def _split(page: Page, name: str, count: int) -> list[list[str]]:
    """The words of each item in a list property. An item with another number of words is passed over."""
    items = [item.split() for item in page.get_list(name)]
    return [words for words in items if len(words) == count]
