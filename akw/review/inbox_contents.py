"""The one rule for what waits on a person. `akw review` lists these items, and the briefing counts them."""

from dataclasses import dataclass

from akw.base import files
from akw.markdown.page import BINARY, Unreadable, is_binary, read_page_bytes
from akw.review import inbox_conflicts, inbox_work, proposal_page
from akw.review.inbox_item import Item
from akw.vault import tiers
from akw.workspace import Workspace


@dataclass
class Counts:
    """How many items of each sort wait, in every project."""

    conflicts: int = 0
    specs: int = 0
    proposals: int = 0
    skills: int = 0
    ledger_items: int = 0


def draft_paths(space: Workspace) -> list[str]:
    """The proposals and skill drafts that wait. One that cannot be read is left out with a remark."""
    root = space.locations.vault
    paths = []
    for path in proposal_page.waiting(root):
        try:
            if is_binary(files.decode(read_page_bytes(root, path)).text):
                raise Unreadable(path, BINARY)
            paths.append(path)
        except Unreadable as error:
            space.remarks.append(error.message)
        except FileNotFoundError:
            continue
    return paths


def in_order(space: Workspace, drafts: list[Item], *, with_names: bool = True) -> list[Item]:
    """All that waits: sync conflicts, specs, these drafts, then ledger items."""
    # A spec holds work up. A ledger item is briefed already, labelled, so it can wait.
    work = list(inbox_work.items(space))
    specs = [item for item in work if item.kind == inbox_work.SPEC]
    ledger_items = [item for item in work if item.kind != inbox_work.SPEC]
    return [*inbox_conflicts.items(space, with_names=with_names), *specs, *drafts, *ledger_items]


def count(space: Workspace) -> Counts:
    """Count what waits without parsing any draft, and add no remark."""
    earlier_remarks = len(space.remarks)
    drafts = [Item(path, kind="", title="") for path in draft_paths(space)]
    items = in_order(space, drafts, with_names=False)
    del space.remarks[earlier_remarks:]
    counts = Counts()
    for item in items:
        if item.kind in inbox_conflicts.KINDS:
            counts.conflicts += 1
        elif item.kind == inbox_work.SPEC:
            counts.specs += 1
        elif item.kind == inbox_work.LEDGER_ITEM:
            counts.ledger_items += 1
        elif tiers.tier_of(item.path) == "skill_draft":
            counts.skills += 1
        else:
            counts.proposals += 1
    return counts
