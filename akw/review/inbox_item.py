"""One thing that waits on a person, and what is shown of it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from akw.review import proposal_page
from akw.review.lesson_page import Remark
from akw.review.proposal_page import Quotation
from akw.vault import tiers
from akw.vault.conflict_copy import Sides

if TYPE_CHECKING:  # These load the search, which a briefing that only counts items does not need.
    from akw.pages.backlinks import Related
    from akw.review.reach import Reach
    from akw.review.similar import Near
    from akw.rules.past_calls import Preview


@dataclass(frozen=True)
class Item:
    """A line of the inbox."""

    path: str
    kind: str
    title: str
    seen: int = 1
    """How many sessions made the claim."""
    evidence: str = proposal_page.NONE
    project: str | None = None
    date: str | None = None
    status: str = proposal_page.PENDING
    id: str = ""
    """The id of a plan or a ledger item. For a conflict, it is the path of the page in dispute."""
    warnings: tuple[str, ...] = ()
    """What may say the opposite of a lesson: the user's later words, or a curated page."""
    imported_from: str | None = None
    """The memory file that an import took it from."""
    personal: bool = False
    rule: "Preview | None" = None
    """The rule that accepting puts in force. It is looked up only for an item that is shown, as is `offer`."""
    offer: "Preview | None" = None
    """A rule that the person may add. Plain accepting does not."""

    @property
    def is_a_draft(self) -> bool:
        return tiers.tier_of(self.path) in tiers.REVIEWED


@dataclass
class Detail:
    """An item in full, with what accepting it would change."""

    item: Item
    text: str
    diff: str
    version: str
    """A decision is refused if this has changed since it was shown."""
    reach: "Reach | None" = None
    """Where a draft would hold, if it is accepted as proposed. A skill has none."""
    more: str = ""
    """What a draft says beside its claim and its quotations, or all the text of a stale page."""
    replaced: str = ""
    """The diff from the text of the page that a draft asks to replace."""
    sides: Sides | None = None
    """Who made each version of a conflict, if that is known."""
    is_page_gone: bool = False
    """Whether the page of a conflict does not exist here."""
    deleted_by: str = ""
    """Who deleted that page, if that is known."""
    changed_files: list[str] = field(default_factory=list)
    """The files that have changed under a stale page."""
    is_revision: bool = False
    """Whether the diff is from a spec as it was last approved."""
    quotations: list[Quotation] = field(default_factory=list)
    turn: list[Remark] = field(default_factory=list)
    """What was said around a lesson."""
    similar: list["Near"] = field(default_factory=list)
    related: list["Related"] = field(default_factory=list)
    related_versions: dict[str, str] = field(default_factory=dict)
    """By path, the mark of each related page."""
    warnings: list[str] = field(default_factory=list)
