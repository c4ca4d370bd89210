"""Decisions made in an editor: a waiting draft whose `status` a person set to accepted or rejected."""

import json
import math
import re
import time
from dataclasses import dataclass

from akw.base import files
from akw.base.errors import AkwError
from akw.journal import notes
from akw.markdown import frontmatter
from akw.markdown.page import Unreadable, parse_page, read_page_bytes
from akw.review import proposal_page
from akw.workspace import Workspace, person_actor

_STATUS = re.compile(r"(?im)^status:\s*(?:- +)?[\[\"']*(?:accepted|rejected)")


@dataclass(frozen=True)
class Applied:
    source: str
    action: str
    """promoted, rejected or failed."""
    path: str | None
    error: str | None = None

    @property
    def sentence(self) -> str:
        if self.error:
            return f"Could not apply the decision on {self.source}, so it waits again: {self.error}"
        return f"Promoted {self.source} → {self.path}" if self.action == "promoted" else f"Rejected {self.source}"


def waiting(root: str) -> dict[str, str]:
    """Each decided draft's status."""
    found = {}
    for path in proposal_page.waiting(root):
        try:
            if _STATUS.search(text := files.decode(read_page_bytes(root, path)).text):
                found[path] = parse_page(path, text).get("status").lower()
        except (Unreadable, FileNotFoundError):
            continue
    return {path: status for path, status in found.items() if status in ("accepted", "rejected")}


def apply(space: Workspace, *, unseen: bool = False, deadline: float = math.inf) -> list[Applied]:
    """Anyone may carry them out, since a person made them. If `unseen`, the next briefing or review tells of it."""
    if not (decided := waiting(space.locations.vault)):
        return []
    applied = []
    curator = Workspace(
        space.locations, actor=person_actor(), folder=space.folder, stores=space.stores, wait=space.wait
    )
    with curator:
        for path in decided:
            if time.monotonic() > deadline:
                break
            with curator.vault.change("Apply a decision"):
                applied += _apply_one(curator, path)
        if unseen:
            notes.put(
                curator.journal,
                notes.DECISIONS_UNTOLD,
                json.dumps([*untold(curator), *(each.sentence for each in applied)]),
            )
    return applied


def untold(space: Workspace) -> list[str]:
    sentences: list[str] = json.loads(notes.get(space.reader, notes.DECISIONS_UNTOLD) or "[]")
    return sentences


def mark_told(space: Workspace) -> None:
    notes.put(space.journal, notes.DECISIONS_UNTOLD, "")


def _apply_one(space: Workspace, path: str) -> list[Applied]:
    from akw.review import promote

    try:
        if (
            not space.vault.exists(path)
            or (status := space.vault.read(path).get("status").lower()) == proposal_page.PENDING
        ):
            return []  # Another process came first.
        with space.vault.change("Apply a decision") as change:
            # Left as it is, an undo or a failure would be followed by the same decision again.
            decoded = space.vault.read_to_edit(path)
            pending = frontmatter.set_properties(decoded.text, {"status": proposal_page.PENDING}, decoded.newline)
            change.write_derived(path, decoded.encode(pending))
        done = (promote.promote if status == proposal_page.ACCEPTED else promote.reject)(space, path)
        return [Applied(path, done.action, done.path)]
    except AkwError as error:
        return [Applied(path, "failed", None, error.message)]
