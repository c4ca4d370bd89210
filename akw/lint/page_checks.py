"""What lint can tell from one page alone. It needs no workspace, so other processes can share the work."""

import os
import re
from binascii import crc32
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base import dates, files
from akw.index.entry import Entry, entry_of, is_promoted_session
from akw.markdown import links
from akw.markdown.links import Link
from akw.markdown.page import Page, Unreadable, load_page
from akw.redaction.redact import secret_lines
from akw.review import proposal_page, rivals
from akw.review.statements import Statement
from akw.vault import claim_text, lesson_turn, tiers

ERROR = "error"
WARNING = "warning"
TEXT_RULES = ("secret", "encoding")
"""The rules that hold for any file, even a template."""

_DATE_PROPERTIES = ("date", "expires")
_ONE_CLAIM_CHARS = 1500  # A page this long is taken to make more than one claim, unless it began as a proposal.
_TRIVIAL_SENTENCE_CHARS = 20


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    severity: str
    rule: str
    message: str


@dataclass
class Knowledge:
    """What the checks across the vault need to know of a knowledge page or a proposal."""

    entry: Entry
    cites_line: int
    """The line on which it lists the files that it cites."""
    claim: str
    """Its one claim, or "" for a long page."""
    sentence_hashes: frozenset[int]
    statements: list[Statement]
    """The sentences that are compared with those of other pages."""


@dataclass
class Checked:
    """A page's own faults, and what the checks across the vault need of it."""

    path: str
    findings: list[Finding]
    links: list[Link] = field(default_factory=list)
    knowledge: Knowledge | None = None
    is_about_a_rule: bool = False
    """Whether it has a property that a rule has, or one like it."""


def check(root: str, path: str) -> Checked | None:
    """Check one page. Returns None if it is gone."""
    try:
        return _check(load_page(root, path), os.path.getmtime(os.path.join(root, path)))
    except Unreadable as error:
        return Checked(path, [Finding(path, 1, ERROR, "unreadable", f"Not a page: {error.reason}.")])
    except FileNotFoundError:
        return None


def line_of(page: Page, key: str) -> int:
    """The line on which a property is set, or 1 if it is not."""
    match = re.search(rf"(?im)^{re.escape(key)}\s*:", page.text[: page.body_start])
    return _line_at(page, match.start()) if match else 1


def _check(page: Page, modified: float) -> Checked:
    findings = list(_text_faults(page))
    if page.path.startswith("0_configs/templates/"):
        return Checked(page.path, findings)
    tier = tiers.tier_of(page.path)
    findings += _merge_markers(page)
    findings += _property_faults(page, tier)
    checked = Checked(page.path, findings, list(links.found_in(page.text)))
    checked.is_about_a_rule = any(str(key).lower().startswith(("when", "action")) for key in page.properties)
    if tier in ("knowledge", "knowledge_draft") and not is_promoted_session(page.path):
        page = lesson_turn.hidden(page)
        meant = claim_text.as_meant(page)
        checked.knowledge = _knowledge_of(meant.as_read, modified)
        if tier == "knowledge" and meant is not page:
            message = f"Its title, summary, text and quotations disagree. Agents get: {meant.summary}"
            findings.append(Finding(page.path, 1, WARNING, "reworded", message))
    return checked


def _text_faults(page: Page) -> Iterator[Finding]:
    """The faults that matter in any file, even a template."""
    for line, kind in secret_lines(page.as_read.text if page.is_drawing else page.text):
        yield Finding(page.path, line, ERROR, "secret", f"This looks like a secret ({kind}).")
    if not page.is_utf8:
        line = files.first_invalid_line(page.text)
        yield Finding(page.path, line, ERROR, "encoding", "This is not UTF-8, so akw never edits it. Save it as UTF-8.")


def _merge_markers(page: Page) -> Iterator[Finding]:
    line_end = page.text.find("\n<<<<<<< ")
    if line_end >= 0 and "\n>>>>>>> " in page.text:
        yield Finding(page.path, _line_at(page, line_end + 1), ERROR, "conflict", "A merge left its markers here.")


def _property_faults(page: Page, tier: str | None) -> Iterator[Finding]:
    def fault(key: str, severity: str, message: str) -> Finding:
        return Finding(page.path, line_of(page, key), severity, "frontmatter", message)

    if page.fault:
        yield Finding(page.path, 1, ERROR, "frontmatter", f"The properties are not valid YAML: {page.fault}.")
    for key in _DATE_PROPERTIES:
        written = page.get(key)
        if not written:
            continue
        day = dates.parse(written)
        if not day:
            yield fault(key, ERROR, f"`{key}` is not a date such as 2026-05-04.")
        if dates.is_ambiguous(written):
            yield fault(key, WARNING, f"`{key}` could be read two ways. It is taken as {day}; write it in that form.")
    is_proposal = tier == "knowledge_draft" and page.get("proposed_by")
    if is_proposal and page.get("status").lower() not in ("", proposal_page.PENDING, *proposal_page.DECIDED):
        yield fault("status", ERROR, "`status` must be pending, accepted or rejected.")


def _knowledge_of(page: Page, modified: float) -> Knowledge:
    makes_one_claim = len(page.body) < _ONE_CLAIM_CHARS or page.get("evidence")
    sentences = (part.strip("#-*> ") for part in re.split(r"[.!?]\s|\n", page.body.lower()))
    telling = (sentence for sentence in sentences if len(sentence) > _TRIVIAL_SENTENCE_CHARS)
    entry = entry_of(page, modified)
    is_guidance = entry.tier == "knowledge" and (entry.pinned or entry.project or makes_one_claim)
    return Knowledge(
        entry=entry,
        statements=rivals.compared_in(page) if is_guidance else [],
        cites_line=line_of(page, "files"),
        claim=proposal_page.claim_of(page) if makes_one_claim else "",
        sentence_hashes=frozenset(crc32(sentence.encode(errors="replace")) for sentence in telling),
    )


def _line_at(page: Page, position: int) -> int:
    return page.text.count("\n", 0, position) + 1
