"""One thing that waits on a person, and what is shown of it."""

from dataclasses import dataclass, field

from akw.pages.backlinks import Related
from akw.review import proposal_page
from akw.review.proposal_page import Quotation
from akw.review.propose import Near
from akw.vault import tiers


@dataclass(frozen=True)
class Item:
    path: str
    kind: str
    title: str
    seen: int = 1
    evidence: str = proposal_page.NONE
    project: str | None = None
    date: str | None = None
    status: str = proposal_page.PENDING
    id: str = ""
    """A plan's or a ledger item's."""

    @property
    def is_a_draft(self) -> bool:
        return tiers.tier_of(self.path) in tiers.REVIEWED


@dataclass
class Detail:
    item: Item
    text: str
    diff: str
    version: str
    """Accepting is refused if this has changed since it was shown."""
    quotations: list[Quotation] = field(default_factory=list)
    similar: list[Near] = field(default_factory=list)
    related: list[Related] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
