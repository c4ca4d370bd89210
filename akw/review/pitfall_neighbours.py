"""The pages that are about a pitfall's error or its fix."""

from akw.index.filter import OfProject, PageFilter
from akw.index.index import Index
from akw.markdown.page import Page, load_pages
from akw.pages import backlinks
from akw.pages.backlinks import Related
from akw.review import pitfall_page
from akw.review.pitfall_page import Pitfall
from akw.review.similar import Near
from akw.vault import tiers


def find(index: Index, pitfall: Pitfall, scope: OfProject | None, *, without: str) -> tuple[list[Near], list[Related]]:
    """The other pitfalls with a like error or the same fix, and the curated pages that tell of either."""
    near = []
    related = []
    for among in (["knowledge"], ["knowledge_draft", tiers.REJECTED]):
        found = backlinks.related(index, pitfall.subject, PageFilter(tiers=among, project=scope), without=without)
        by_path = {each.path: each for each in found}
        for page in load_pages(index.root, list(by_path)):
            other = pitfall_page.read(page)
            if not (_are_alike(pitfall, other) if other else _tells_of(page, pitfall)):
                continue
            if other:
                near.append(Near(page.path, other.claim, tiers.tier_of(page.path) or ""))
            if "knowledge" in among:
                related.append(by_path[page.path])
    return near, related


def _are_alike(one: Pitfall, other: Pitfall) -> bool:
    has_the_same_fix = bool(one.commands) and one.commands == other.commands
    return has_the_same_fix or 2 * len(one.names & other.names) > max(len(one.names), len(other.names))


def _tells_of(page: Page, pitfall: Pitfall) -> bool:
    """Whether a page has a command of the fix, or most of the words that tell the error from others."""
    if any(command in page.prose for command in pitfall.commands):
        return True
    return 2 * len(pitfall.names & pitfall_page.telling_words(f"{page.title} {page.prose}")) > len(pitfall.names)
