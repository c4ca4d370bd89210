"""What a page says about its own approval: the decision on it, and what it claims of approval and evidence.

Review acts on what these functions read, and the write path holds an agent's bytes to the same reading.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from akw.base.text import clean
from akw.markdown.page import Page, flatten
from akw.vault import tiers

ACCEPTED = "accepted"
REJECTED = "rejected"
DECISIONS = (ACCEPTED, REJECTED)

STATUS = "status"
QUOTATION = "a quotation"

_VERDICTS = (*DECISIONS, "approved", "locked")
# Only the curator, or akw by its own checks, may say these things of a page. `<<` makes some YAML readers add keys.
_RESERVED = (
    r"(?:approved|locked|accepted|rejected)(?:_\w*)?|pinned|evidence|seen|trust|session_id|sessions|scope|<<"
    r"|found_(?:as|id|hash)"
)
_RESERVED_LINE = rf"(?im)^[^\w\n]*(?:(?:{_RESERVED})\W*:|{STATUS}\W*(?:{'|'.join(_VERDICTS)}))"
# Wider than akw's own layout, since a person also takes a callout that only looks like it for evidence.
_CALLOUT = r"(?im)^(?P<indent>(?:[^\w\n\\\[]|\d)*)(?P<callout>\[![\w-]+\][^\w\n]*(?:the user|an agent)[^\w\n]+said.*)"


class Claim(NamedTuple):
    """One thing that a page says of itself, and that an agent's word is not enough for."""

    name: str
    value: str


def decision_of(page: Page) -> str:
    """`ACCEPTED` or `REJECTED` if a page says so, and otherwise ""."""
    status = page.get(STATUS).lower()
    return status if status in DECISIONS else ""


def is_read_at(path: str) -> bool:
    """Whether akw takes a decision or a claim from the file at this path: never a spec, nor a skill's parts."""
    path = path.lower()
    parts = path.split("/")
    if not path.endswith(".md"):
        return False
    if parts[0] == tiers.WORK:
        return parts[3:] == ["plan.md"] or parts[3:-1] == ["ledger"]
    if path.startswith(tiers.FOLDER_OF["skill_draft"] + "/"):
        return len(parts) == 3 or parts[-1] == "skill.md"
    return parts[0] == "1_drafts"


def claims_of(page: Page) -> set[Claim]:
    """All that a page claims. In a plan's pages only the properties count."""
    is_work = page.path.startswith(tiers.WORK + "/")
    return claims_in(page.properties, "" if is_work else page.body)


def claims_in(properties: Mapping[str, object], text: str = "") -> set[Claim]:
    """The claims that these properties and this Markdown make, in any spelling that a reader would accept."""
    claims = {Claim(QUOTATION, match["callout"]) for match in re.finditer(_CALLOUT, text)}
    for key, value in properties.items():
        name = clean(str(key)).strip().lower()
        texts = [str(value)] if isinstance(value, int) else flatten(value)
        values = [clean(item).strip().lower() for item in texts]
        if name == STATUS:
            claims.update(Claim(name, item) for item in values if item in _VERDICTS)
        elif re.fullmatch(_RESERVED, name):
            claims.update(Claim(name, item) for item in values or [""])
    return claims


def has_claiming_line(block: str) -> bool:
    """Whether a line of frontmatter, taken alone, would make a claim. A repeated key or a long value can hide one."""
    return re.search(_RESERVED_LINE, block) is not None


def with_quotations_escaped(text: str) -> str:
    """The text with each callout that poses as evidence turned into an ordinary quote. Its words stay."""
    return re.sub(_CALLOUT, r"\g<indent>\\\g<callout>", text)
