"""Decisions made in an editor: a waiting draft whose `status` a person set to accepted or rejected.

A person may also set `still_true` on a stale page.
"""

import json
import math
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from akw.base import files
from akw.base.errors import AkwError, Refused
from akw.journal import notes
from akw.markdown import frontmatter
from akw.markdown.page import Unreadable, parse_page, read_page_bytes
from akw.review import inbox_stale, proposal_page
from akw.review.authorship import Authors
from akw.vault import approval, citations
from akw.workspace import Workspace, person_actor

if TYPE_CHECKING:
    from akw.pages.link_map import LinkMap

_BY_AN_AGENT = "An agent wrote its status, and only a person decides."
_LOOKING_TIME = 0.2  # Seconds, where there is a deadline, for reading the pages that are not indexed yet.


@dataclass(frozen=True)
class Applied:
    """What came of one decision."""

    source: str
    action: str
    """One of promoted, rejected, confirmed and failed."""
    path: str | None
    error: str | None = None
    rules: list[str] = field(default_factory=list)
    """A sentence on each rule that it started or ended."""

    @property
    def sentence(self) -> str:
        if self.error:
            return f"Could not apply the decision on {self.source}, so it waits again: {self.error}"
        if self.action == "promoted":
            return " · ".join([f"Promoted {self.source} → {self.path}", *self.rules])
        if self.action == "confirmed":
            return f"Still true: {self.source}"
        return f"Rejected {self.source}"


def waiting(root: str) -> dict[str, str]:
    """The status, by path, of each draft whose decision is not carried out yet."""
    decided = {}
    for path in proposal_page.waiting(root):
        try:
            text = files.decode(read_page_bytes(root, path)).text
            if not _may_be_decided(text):
                continue
            status = approval.decision_of(parse_page(path, text))
        except (Unreadable, FileNotFoundError):
            continue
        if status:
            decided[path] = status
    return decided


def apply(space: Workspace, *, unseen: bool = False, deadline: float = math.inf) -> list[Applied]:
    """Carry out the decisions, as far as a deadline allows. Anyone may, since a person made them.

    With `unseen`, the next briefing or review tells the person what was done.
    """
    decided = waiting(space.locations.vault)
    ticked = inbox_stale.ticked(space, deadline if deadline == math.inf else time.monotonic() + _LOOKING_TIME)
    if not decided and not ticked:
        return []
    # These are slow to load, and most sessions start with no decision to apply.
    from akw.pages.link_map import link_map
    from akw.review import destination

    curator = Workspace(
        space.locations, actor=person_actor(), folder=space.folder, stores=space.stores, wait=space.wait
    )
    with curator, link_map(curator) as batch:
        applied = take_back_agents_decisions(curator, list(decided))
        for outcome in applied:
            del decided[outcome.source]
        batch.look_up({name for path in decided for name in destination.likely_names(path)})
        for path in decided:
            if time.monotonic() > deadline:
                break
            with curator.vault.change("Apply a decision"):
                if done := _apply_one(curator, path, batch):
                    applied.append(done)
        for path in ticked:
            with curator.vault.change("Apply a decision"):
                applied += _apply_tick(curator, path)
        if unseen:
            sentences = untold(curator) + [outcome.sentence for outcome in applied]
            notes.put(curator.journal, notes.DECISIONS_UNTOLD, json.dumps(sentences))
    return applied


def take_back_agents_decisions(space: Workspace, decided: list[str]) -> list[Applied]:
    """Make those of the decided drafts pending again whose status an agent wrote, as release 0.3.0 allowed."""
    if not decided:
        return []
    taken_back = []
    with space.vault.change("Apply a decision"):
        authors = Authors(space.journal)
        for path in filter(space.vault.exists, decided):
            try:
                if authors.is_agents_decision(path, space.vault.read_bytes(path)):
                    _reset_status(space, path)
                    taken_back.append(Applied(path, "failed", None, _BY_AN_AGENT))
            except AkwError as error:
                taken_back.append(Applied(path, "failed", None, error.message))
    return taken_back


def untold(space: Workspace) -> list[str]:
    """A sentence for each decision that was carried out unseen, and that the person has not been told of."""
    sentences: list[str] = json.loads(notes.get(space.reader, notes.DECISIONS_UNTOLD) or "[]")
    return sentences


def mark_told(space: Workspace) -> None:
    """Note that the person has now been told of those decisions."""
    notes.put(space.journal, notes.DECISIONS_UNTOLD, "")


def _may_be_decided(text: str) -> bool:
    """A quick test that spares parsing the drafts that nobody has decided on."""
    block = frontmatter.locate(text)
    head = text[: block.end].lower() if block else ""
    return any(decision in head for decision in approval.DECISIONS)


def _apply_one(space: Workspace, path: str, batch: "LinkMap") -> Applied | None:
    """Carry out the decision on one draft. Returns None if it is no longer decided, or another process came first."""
    from akw.review import promote  # It is slow to load, and most sessions start with no decision to apply.

    try:
        if not space.vault.exists(path):
            return None
        decision = approval.decision_of(space.vault.read(path))
        if not decision:
            return None
        _reset_status(space, path)
        if decision == approval.ACCEPTED:
            done = promote.promote(space, path, batch=batch)
        else:
            done = promote.reject(space, path, batch=batch)
        return Applied(path, done.action, done.path, rules=done.rules)
    except AkwError as error:
        return Applied(path, "failed", None, error.message)


def _apply_tick(space: Workspace, path: str) -> list[Applied]:
    """Carry out the `still_true` on one page, unless another process came first."""
    try:
        if not space.vault.exists(path) or not space.vault.read(path).is_true(citations.STILL_TRUE):
            return []
        try:
            if Authors(space.journal).is_agents_decision(path, space.vault.read_bytes(path)):
                raise Refused("An agent set `still_true`, and only a person may.")
            inbox_stale.check_tick_is_current(space, path)
        finally:
            _reset(space, path, {citations.STILL_TRUE: None})
        inbox_stale.confirm(space, path)
        return [Applied(path, "confirmed", path)]
    except AkwError as error:
        return [Applied(path, "failed", None, error.message)]


def _reset_status(space: Workspace, path: str) -> None:
    _reset(space, path, {"status": proposal_page.PENDING})


def _reset(space: Workspace, path: str, undecided: dict[str, object]) -> None:
    """Take a decision off its page. Otherwise an undo or a failure would be followed by the same decision."""
    with space.vault.change("Apply a decision") as change:
        decoded = space.vault.read_to_edit(path)
        pending = frontmatter.set_properties(decoded.text, undecided, decoded.newline)
        change.write_derived(path, decoded.encode(pending))
