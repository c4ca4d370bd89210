"""What a curated page tells an agent."""

from akw.markdown.page import Page
from akw.vault import claim_text, quotations

MAX_READ = 8_000
"""How many characters of a page are read, unless the caller says otherwise."""


def of(page: Page, limit: int = MAX_READ) -> str:
    """What a page says, without its title, quotations and blank lines. Its summary comes first if it adds anything."""
    lines = quotations.without(page.below_title.strip()[:limit]).strip().split("\n")
    body = "\n".join(line for line in lines if line.strip())
    summary = page.get("summary", "description")
    is_a_copy = summary == claim_text.summary_of(claim_text.first_claim(page))
    if is_a_copy or summary in body or summary == page.title:
        return body
    return f"{summary}\n{body}".strip()
