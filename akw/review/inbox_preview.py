"""Choosing the page that a draft is to be merged into or to replace, and seeing what that would do."""

from dataclasses import dataclass, field

from akw.base.errors import Conflict, Invalid
from akw.markdown.page import load_pages
from akw.pages import history
from akw.pages.backlinks import Related
from akw.pages.find import find_page
from akw.review import inbox_version, merge, promote
from akw.review.decision import Placement
from akw.review.inbox_item import Item
from akw.search import trust
from akw.search.search import SearchFilter, search_pages
from akw.vault import tiers
from akw.workspace import Workspace

MAX_FOUND = 12

_TIERS = ("knowledge", "agent")  # A skill can neither take a claim in nor be superseded.


@dataclass
class Preview:
    """What a merge or a replacement would do to a curated page."""

    path: str
    title: str
    version: str
    """The decision is refused if the page no longer has this mark."""
    diff: str = ""
    """Of the page's text, without its properties."""
    full_diff: str = ""
    warnings: list[str] = field(default_factory=list)
    refusal: str = ""
    """Why it cannot be done, if it cannot."""
    loss: str = ""
    """A sentence on the projects that would lose the page, unless it is replaced everywhere."""


def candidates(space: Workspace, words: str) -> list[Related]:
    """The curated pages of every project that match some words, or have them in their paths."""
    fragment = words.strip().casefold()
    if not fragment:
        return []
    hits = search_pages(space, words, SearchFilter(among=_TIERS), limit=MAX_FOUND, keyword=True)
    named = [path for path in space.stores.scan().stamps if fragment in path.casefold()]
    paths = dict.fromkeys([*sorted(named, key=len), *(hit.path for hit in hits)])
    curated = [path for path in paths if tiers.tier_of(path) in _TIERS and tiers.is_curated(path)]
    # Many paths may share a common word, and must not crowd out the best matches.
    best = {hit.path for hit in hits}
    curated.sort(key=lambda path: path not in best)
    pages = load_pages(space.locations.vault, curated[:MAX_FOUND])
    return [Related(page.path, page.title, trust.CURATED) for page in pages]


def preview(space: Workspace, item: Item, placement: Placement, *, into: str, wording: str) -> Preview:
    """What merging a draft `into` a page would do, or else replacing the page that `placement` names."""
    path = find_page(space, into or placement.supersedes)
    version = inbox_version.of_page(space, path)  # First, so that an edit while it is read is never taken as shown.
    old = space.vault.read(path)
    shown = Preview(path, old.title, version)
    earlier_remarks = len(space.remarks)
    try:
        if into:
            merger = merge.plan_merge(space, item.path, path, placement, wording=wording)
            new = merger.result
            shown.warnings += merger.rules
            if merger.superseded:
                shown.warnings.append(f"It also supersedes {merger.superseded}.")
        else:
            promotion = promote.plan(space, item.path, placement, wording=wording)
            new = promotion.result
            shown.warnings += promotion.started + promotion.ended
            shown.loss = promotion.loss
        shown.diff = history.unified(path, old.body.strip("\n"), new.body.strip("\n"))
        shown.full_diff = history.unified(path, old.text, new.text)
    except (Conflict, Invalid) as error:
        shown.refusal = f"{error.message} {error.hint}"
    shown.warnings += space.remarks[earlier_remarks:]
    del space.remarks[earlier_remarks:]
    return shown
