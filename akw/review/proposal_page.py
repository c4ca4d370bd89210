"""A proposal's page: the claim, and one quotation for each time that it was found said."""

import re
from dataclasses import dataclass

from akw.markdown import escape, frontmatter, links, syntax
from akw.markdown.page import Page
from akw.vault import tiers
from akw.vault.quotations import BY_AGENT, BY_USER, HEADING, OPENING
from akw.vault.scan import scan

KINDS = ("fact", "decision", "preference", "pitfall", "howto")
USER, AGENT, NONE = "user", "agent", "none"
STRENGTH = {NONE: 1.0, AGENT: 1.5, USER: 3.0}
PENDING, ACCEPTED, REJECTED = "pending", "accepted", "rejected"
EVIDENCE = HEADING
UNHEARD = "quote_to_check"
"""The property for a quotation that the agent may be about to say."""
_SAID = {USER: BY_USER, AGENT: BY_AGENT}
_QUOTATION = re.compile(rf"(?m)^{OPENING}\r?\n((?:>.*\n?)*)(?:\r?\n)?")


@dataclass(frozen=True)
class Quotation:
    speaker: str
    text: str
    link: str

    @property
    def block(self) -> str:
        return f"> [!quote] {_SAID[self.speaker]}, in {self.link}\n> {escape.line(self.text)}\n"


def waiting(root: str) -> list[str]:
    """The drafts that a person can decide on. The other pages in a skill's folder are only its parts."""
    skills = scan(root, tiers.FOLDER_OF["skill_draft"]).stamps
    return sorted(
        [*scan(root, tiers.PROPOSALS).stamps, *(x for x in skills if x.endswith("/SKILL.md") or x.count("/") == 2)]
    )


def claim_of(page: Page) -> str:
    """Its first paragraph, as the curator may have reworded it."""
    prose = page.body.partition(f"\n{EVIDENCE}\n")[0]
    paragraphs = (part for part in re.split(r"\n\s*\n", prose[:5000]) if part.strip())
    lines = next(
        filter(None, ([x for x in each.split("\n") if x and not syntax.HEADING.match(x)] for each in paragraphs)), []
    )
    return " ".join(map(syntax.readable, lines)) or page.summary or page.title


def evidence_of(page: Page) -> str:
    return said if (said := page.get("evidence").lower()) in STRENGTH else NONE


def seen_of(page: Page) -> int:
    return max(int(seen), 1) if (seen := page.get("seen")[:9]).isdecimal() else 1


def quotations(page: Page) -> list[Quotation]:
    return [
        Quotation(USER if said == _SAID[USER] else AGENT, syntax.unescape(re.sub(r"(?m)^> ?", "", text)).strip(), link)
        for said, link, text in _QUOTATION.findall(page.body)
    ]


def with_quotation(text: str, quotation: Quotation, newline: str) -> str:
    added = (f"\n{EVIDENCE}\n" if EVIDENCE not in text else "") + f"\n{quotation.block}"
    return text + (("\n" if not text.endswith("\n") else "") + added).replace("\n", newline)


def with_evidence(page: Page, quotation: Quotation, text: str, newline: str) -> str:
    """The page's text with one more quotation, and the properties that follow from it."""
    strongest = max(evidence_of(page), quotation.speaker, key=STRENGTH.__getitem__)
    changes = {"evidence": strongest, "sources": [*page.get_list("sources"), quotation.link]}
    return frontmatter.set_properties(with_quotation(text, quotation, newline), changes, newline)


def without_evidence(text: str) -> str:
    return re.sub(rf"(?m)^#?{EVIDENCE}\n+(?=#|\Z)", "", _QUOTATION.sub("", text))


def without_quotations(text: str, names: set[str]) -> str:
    """Without those from the pages of these names."""
    return _QUOTATION.sub(lambda block: "" if links.name_of(links.target_of(block[2])) in names else block[0], text)
