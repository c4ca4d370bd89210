"""The page of a proposal that akw found itself. It stays on this machine until a person accepts it."""

import json
from collections.abc import Iterable

from akw.markdown import frontmatter
from akw.markdown.page import Page, parse_page
from akw.vault import tiers
from akw.vault.store import digest

OBSERVED = "observed"
"""The evidence of a claim that nobody made: akw saw it happen."""
SOURCE = "found_as"
"""The property that says what sort of finding it is, such as `error`."""
IDS = "found_id"
"""The property by which the same finding is known again. It stays on the curated page."""
ID = r"\bk[0-9a-f]{8}\b"
ALSO_QUOTED = "found_against"
"""The property for the sessions that a page quotes though they do not support it."""
SEAL = "found_hash"
"""The property that holds a hash of the page as akw wrote it. Accepting removes it."""

_ID_CHARS = 8  # Enough to tell a project's findings apart, and too few to confirm a guess at a forgotten text.
_UNSEALED = (SEAL, "status", "sources")  # A decision is no edit, and links are mended when a page moves.
_KEPT_WHEN_BLANKED = (SOURCE, IDS, SEAL, "kind", "status", "reason", "rejected_at", "project", "project_id", "evidence")


def ids_for(keys: Iterable[str]) -> list[str]:
    return [f"k{digest(key.encode())[:_ID_CHARS]}" for key in keys]  # The letter keeps YAML from reading a number.


def stays_here(page: Page) -> bool:
    """Whether akw found this proposal and nobody has accepted it. To move one among the curated pages is to accept."""
    if tiers.tier_of(page.path.removeprefix(tiers.CONFLICTS + "/")) in tiers.CURATED:
        return False
    if page.get(SEAL):
        return True
    return page.get("evidence").lower() == OBSERVED and not page.get("approved_at")


def is_untouched(page: Page) -> bool:
    """Whether a page says only what akw wrote."""
    return page.get(SEAL) == _seal(page)


def sealed(path: str, text: str, newline: str = "\n") -> str:
    """A page's text, marked as being what akw wrote."""
    return frontmatter.set_properties(text, {SEAL: _seal(parse_page(path, text))}, newline)


def new(path: str, properties: dict[str, object], body: str) -> Page:
    """A page that is marked as being what akw wrote. It takes one parse, where `sealed` takes four."""
    page = parse_page(path, frontmatter.render(properties) + body)
    seal = {SEAL: _seal(page)}
    head = frontmatter.render(properties | seal)
    return Page(path, head + page.body, page.properties | seal, len(head))


def blanked(page: Page, sessions: list[str]) -> str:
    """The text of a decided proposal without what it quoted. It still keeps its finding out of the inbox."""
    properties: dict[str, object] = {key: page.get(key) or None for key in _KEPT_WHEN_BLANKED}
    properties |= {IDS: page.get_list(IDS), "sessions": sessions}
    return f"{frontmatter.render(properties)}# A decided proposal\n\nIts text went with a session that was forgotten.\n"


def _seal(page: Page) -> str:
    """It is of the values, since Obsidian lays the properties out anew when one is set."""
    values = {str(key): page.get_list(key) for key in page.properties if key not in _UNSEALED}
    said = [{key: value for key, value in values.items() if value}, page.body.split()]
    return ids_for([json.dumps(said, sort_keys=True)])[0]
