"""A proposal's page: the claim, and one quotation for each time that it was found said."""

import re
from dataclasses import dataclass

from akw.markdown import escape, frontmatter, links, syntax
from akw.markdown.page import Page
from akw.vault import approval, claim_text, filenames, found_page, tiers
from akw.vault.quotations import BLOCK, BY_AGENT, BY_USER, HEADING, without
from akw.vault.scan import scan

KINDS = ("fact", "decision", "preference", "pitfall", "howto")

# The values of `evidence`: who was found to have said the claim.
USER = "user"
AGENT = "agent"
NONE = "none"
OBSERVED = found_page.OBSERVED
STRENGTH = {NONE: 1.0, OBSERVED: 1.2, AGENT: 1.5, USER: 3.0}

# The values of `status`.
PENDING = "pending"
ACCEPTED = approval.ACCEPTED
REJECTED = approval.REJECTED
DECIDED = approval.DECISIONS

EVIDENCE = HEADING
"""The heading above the quotations."""
UNHEARD = "quote_to_check"
"""The property for a quotation that the agent may be about to say."""
SUPERSEDES_HASH_CHARS = 12
"""How much of the digest of the page to be superseded is kept, in `supersedes_hash`."""

_CLAIM_SEARCH_CHARS = 5_000
_MAX_SEEN_DIGITS = 9
_ATTRIBUTION = {USER: BY_USER, AGENT: BY_AGENT}
_QUOTATION = re.compile(BLOCK)


@dataclass(frozen=True)
class Quotation:
    speaker: str
    text: str
    link: str
    """The link to the turn in which it was said."""

    @property
    def block(self) -> str:
        """The quotation as the page holds it, in an Obsidian callout."""
        return f"> [!quote] {_ATTRIBUTION[self.speaker]}, in {self.link}\n> {escape.line(self.text)}\n"


def waiting(root: str) -> list[str]:
    """The paths of the drafts that a person can decide on: proposals and skill drafts, but no conflict copy."""
    proposals = scan(root, tiers.PROPOSALS).stamps
    skill_pages = scan(root, tiers.FOLDER_OF["skill_draft"]).stamps
    drafts = [*proposals, *filter(_is_a_whole_skill, skill_pages)]
    return sorted(path for path in drafts if not filenames.is_conflict_copy(path))


def claim_of(page: Page) -> str:
    """The claim that a page makes. That is its first paragraph, in the newest wording that the page has."""
    page = claim_text.as_meant(page)
    prose = page.prose.partition(f"\n{EVIDENCE}\n")[0]
    lines = _first_paragraph(prose[:_CLAIM_SEARCH_CHARS])
    return " ".join(map(syntax.readable, lines)) or page.summary or page.title


def is_one_paragraph(page: Page) -> bool:
    """Whether a page has only a title, one paragraph and its quotations."""
    lines = without(page.prose).split("\n")
    prose = "\n".join("" if syntax.HEADING.match(line) else line.strip() for line in lines)
    return "\n\n" not in prose.strip()


def with_wording(meant: Page, text: str, newline: str) -> str:
    """A page's text with the title, claim, summary and quotations of `meant`, which `claim_text.as_meant` gave."""
    body = re.sub(r"\n{3,}", "\n\n", meant.body)
    body = re.sub(rf"\n{EVIDENCE}\s*\Z", "", body).rstrip("\n") + "\n"
    changes: dict[str, object] = {key: meant.get(key) for key in ("title", "summary") if meant.get(key)}
    changes[claim_text.HEADING_HASHES] = meant.get_list(claim_text.HEADING_HASHES) or None
    changes[claim_text.HASH] = claim_text.hash_of(claim_text.first_claim(meant))
    text = frontmatter.with_body(text, body.replace("\n", newline), newline)
    return frontmatter.set_properties(text, changes, newline)


def evidence_of(page: Page) -> str:
    """Who was found to have said a page's claim: `USER`, `AGENT`, `OBSERVED` or `NONE`."""
    evidence = page.get("evidence").lower()
    return evidence if evidence in STRENGTH else NONE


def stronger(evidence: str, other: str) -> str:
    """The stronger of two kinds of evidence."""
    return other if STRENGTH[other] > STRENGTH[evidence] else evidence


def seen_of(page: Page) -> int:
    """How many sessions made a page's claim. It is at least one."""
    seen = page.get("seen")[:_MAX_SEEN_DIGITS]
    return max(int(seen), 1) if seen.isdecimal() else 1


def quotations(page: Page) -> list[Quotation]:
    found = []
    for attribution, link, quoted_lines in _QUOTATION.findall(page.body):
        speaker = USER if attribution == BY_USER else AGENT
        text = syntax.unescape(re.sub(r"(?m)^> ?", "", quoted_lines)).strip()
        found.append(Quotation(speaker, text, link))
    return found


def with_quotation(text: str, quotation: Quotation, newline: str) -> str:
    """A page's text with one more quotation at its end."""
    added = "" if text.endswith("\n") else "\n"
    if EVIDENCE not in text:
        added += f"\n{EVIDENCE}\n"
    added += f"\n{quotation.block}"
    return text + added.replace("\n", newline)


def with_evidence(page: Page, quotation: Quotation, text: str, newline: str) -> str:
    """A page's text with one more quotation, and the properties that follow from it."""
    changes = {
        "evidence": stronger(evidence_of(page), quotation.speaker),
        "sources": [*page.get_list("sources"), quotation.link],
    }
    return frontmatter.set_properties(with_quotation(text, quotation, newline), changes, newline)


def without_quotations(text: str, names: set[str]) -> str:
    """A page's text without the quotations from the pages of these names."""

    def kept(block: re.Match[str]) -> str:
        _, link, _ = block.groups()
        source = links.name_of(links.target_of(link))
        return "" if source in names else block[0]

    return _QUOTATION.sub(kept, text)


def _is_a_whole_skill(path: str) -> bool:
    """A skill draft is a SKILL.md or a page that is in no skill's folder. Other pages are only a skill's parts."""
    folder = path.rpartition("/")[0]
    return path.endswith("/SKILL.md") or folder == tiers.FOLDER_OF["skill_draft"]


def _first_paragraph(text: str) -> list[str]:
    """The lines of the first paragraph that holds more than headings."""
    for paragraph in re.split(r"\n\s*\n", text):
        lines = [line for line in paragraph.split("\n") if line and not syntax.HEADING.match(line)]
        if lines and paragraph.strip():
            return lines
    return []
