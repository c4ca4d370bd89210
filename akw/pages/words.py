"""What a curated page tells an agent."""

from akw.markdown import syntax
from akw.markdown.page import Page
from akw.vault import claim_text, quotations

MAX_READ = 8_000
"""How many characters of a page are read, unless the caller says otherwise."""


def of(page: Page, title: str, limit: int = MAX_READ) -> str:
    """What a page says, without its title, quotations and blank lines. Its summary comes first if it adds anything."""
    lines = quotations.without(page.body[:limit]).strip().split("\n")
    heading = syntax.HEADING.match(lines[0])
    if heading and syntax.readable(heading[2]) == title:
        del lines[0]
    body = "\n".join(line for line in lines if line.strip())
    summary = page.get("summary", "description")
    is_a_copy = summary == claim_text.summary_of(claim_text.first_claim(page))
    if is_a_copy or summary in body or summary == title:
        return body
    return f"{summary}\n{body}".strip()
