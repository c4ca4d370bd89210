"""What lint can tell from one page alone. This is pure work, so other processes can share it."""

import re
from binascii import crc32
from dataclasses import dataclass, field

from akw.base import dates, files
from akw.index import entry
from akw.index.entry import Entry
from akw.markdown import links
from akw.markdown.links import Link
from akw.markdown.page import Page, Unreadable, load_page
from akw.redaction.redact import secret_lines
from akw.review import proposal_page
from akw.vault import tiers

ERROR, WARNING = "error", "warning"

_DATES = ("date", "expires")
_SKILL_NAME = re.compile(r"[^\W_A-Z]+(?:-[^\W_A-Z]+)*")


@dataclass(frozen=True, order=True)
class Finding:
    path: str
    line: int
    severity: str
    rule: str
    message: str


@dataclass
class Checked:
    path: str
    findings: list[Finding] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    entry: Entry | None = None
    cites_line: int = 1
    claim: str = ""
    sentences: frozenset[int] = frozenset()


def check(root: str, path: str) -> Checked | None:
    """None if the page is gone."""
    try:
        return _check(load_page(root, path))
    except Unreadable as error:
        return Checked(path, [Finding(path, 1, ERROR, "unreadable", f"Not a page: {error.reason}.")])
    except FileNotFoundError:
        return None


def line_of(page: Page, key: str) -> int:
    match = re.search(rf"(?im)^{key}\s*:", page.text[: page.body_start])
    return page.text.count("\n", 0, match.start()) + 1 if match else 1


def _check(page: Page) -> Checked:
    checked, tier = Checked(page.path), tiers.tier_of(page.path)

    def add(line: int, rule: str, message: str) -> None:
        checked.findings.append(Finding(page.path, line, ERROR, rule, message))

    for line, kind in secret_lines(page.text):
        add(line, "secret", f"This looks like a secret ({kind}).")
    if not page.is_utf8:
        add(
            files.first_invalid_line(page.text),
            "encoding",
            "This is not UTF-8, so akw never edits it. Save it as UTF-8.",
        )
    if page.path.startswith("0_configs/templates/"):
        return checked
    if "\n<<<<<<< " in page.text and "\n>>>>>>> " in page.text:
        add(page.text.count("\n", 0, page.text.index("\n<<<<<<< ")) + 2, "conflict", "A merge left its markers here.")
    if page.fault:
        add(1, "frontmatter", f"The properties are not valid YAML: {page.fault}.")
    for key, message in _bad_values(page, tier):
        add(line_of(page, key), "frontmatter", message)
    for key in (key for key in _DATES if dates.is_ambiguous(page.get(key))):
        message = f"`{key}` could be read two ways. It is taken as {dates.parse(page.get(key))}; write it in that form."
        checked.findings.append(Finding(page.path, line_of(page, key), WARNING, "frontmatter", message))
    if page.path.endswith("/SKILL.md") and tier in ("skill", "skill_draft"):
        for key, message in skill_faults(page):
            add(line_of(page, key), "skill", message)
    checked.links = list(links.found_in(page.text))
    if tier in ("knowledge", "knowledge_draft") and not entry.is_promoted_session(page.path):
        checked.entry, checked.cites_line = entry.entry_of(page, 0), line_of(page, "files")
        checked.claim = proposal_page.claim_of(page) if len(page.body) < 1500 or page.get("evidence") else ""
        sentences = (part.strip("#-*> ") for part in re.split(r"[.!?]\s|\n", page.body.lower()))
        checked.sentences = frozenset(crc32(part.encode(errors="replace")) for part in sentences if len(part) > 20)
    return checked


def skill_faults(page: Page) -> list[tuple[str, str]]:
    """By the Agent Skills specification. Each has the property that it is about."""
    name, description, faults = page.get("name"), page.get("description"), []
    if not name:
        faults.append(("name", "A skill needs a `name`."))
    elif len(name) > 64 or not _SKILL_NAME.fullmatch(name):
        faults.append(("name", "A skill's `name` is at most 64 lower-case letters, digits and single hyphens."))
    elif name != page.stem:
        faults.append(("name", f"The `name` {name!r} is not that of its folder, {page.stem!r}."))
    if not 0 < len(description) <= 1024:
        faults.append(("description", "A skill needs a `description` of at most 1,024 characters."))
    return faults


def _bad_values(page: Page, tier: str | None) -> list[tuple[str, str]]:
    faults = [
        (key, f"`{key}` is not a date such as 2026-05-04.")
        for key in _DATES
        if page.get(key) and not dates.parse(page.get(key))
    ]
    statuses = ("", proposal_page.PENDING, proposal_page.ACCEPTED, proposal_page.REJECTED)
    if tier == "knowledge_draft" and page.get("proposed_by") and page.get("status").lower() not in statuses:
        faults.append(("status", "`status` must be pending, accepted or rejected."))
    return faults
