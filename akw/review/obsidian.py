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

# A quick test that spares parsing the drafts that nobody has decided on.
_MAY_BE_DECIDED = re.compile(r"(?im)^status:\s*(?:- +)?[\[\"']*(?:accepted|rejected)")


@dataclass(frozen=True)
class Applied:
    """What came of one decision."""

    source: str
    action: str
    """One of promoted, rejected and failed."""
    path: str | None
    error: str | None = None

    @property
    def sentence(self) -> str:
        if self.error:
            return f"Could not apply the decision on {self.source}, so it waits again: {self.error}"
        if self.action == "promoted":
            return f"Promoted {self.source} → {self.path}"
        return f"Rejected {self.source}"


def waiting(root: str) -> dict[str, str]:
    """The status, by path, of each draft whose decision is not carried out yet."""
    decided = {}
    for path in proposal_page.waiting(root):
        try:
            text = files.decode(read_page_bytes(root, path)).text
            if not _MAY_BE_DECIDED.search(text):
                continue
            status = parse_page(path, text).get("status").lower()
        except (Unreadable, FileNotFoundError):
            continue
        if status in proposal_page.DECIDED:
            decided[path] = status
    return decided


def apply(space: Workspace, *, unseen: bool = False, deadline: float = math.inf) -> list[Applied]:
    """Carry out the decisions, as far as a deadline allows. Anyone may, since a person made them.

    With `unseen`, the next briefing or review tells the person what was done.
    """
    decided = waiting(space.locations.vault)
    if not decided:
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
                if outcome := _apply_one(curator, path):
                    applied.append(outcome)
        if unseen:
            sentences = untold(curator) + [outcome.sentence for outcome in applied]
            notes.put(curator.journal, notes.DECISIONS_UNTOLD, json.dumps(sentences))
    return applied


def untold(space: Workspace) -> list[str]:
    """A sentence for each decision that was carried out unseen, and that the person has not been told of."""
    sentences: list[str] = json.loads(notes.get(space.reader, notes.DECISIONS_UNTOLD) or "[]")
    return sentences


def mark_told(space: Workspace) -> None:
    """Note that the person has now been told of those decisions."""
    notes.put(space.journal, notes.DECISIONS_UNTOLD, "")


def _apply_one(space: Workspace, path: str) -> Applied | None:
    """Carry out the decision on one draft. Returns None if another process came first."""
    from akw.review import promote  # It is slow to load, and most sessions start with no decision to apply.

    try:
        if not space.vault.exists(path):
            return None
        status = space.vault.read(path).get("status").lower()
        if status == proposal_page.PENDING:
            return None
        _reset_status(space, path)
        decide = promote.promote if status == proposal_page.ACCEPTED else promote.reject
        done = decide(space, path)
        return Applied(path, done.action, done.path)
    except AkwError as error:
        return Applied(path, "failed", None, error.message)


def _reset_status(space: Workspace, path: str) -> None:
    """Make a draft pending again. Otherwise an undo or a failure would be followed by the same decision."""
    with space.vault.change("Apply a decision") as change:
        decoded = space.vault.read_to_edit(path)
        pending = frontmatter.set_properties(decoded.text, {"status": proposal_page.PENDING}, decoded.newline)
        change.write_derived(path, decoded.encode(pending))
