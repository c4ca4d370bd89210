"""The addresses of pages and hits, and the marks in a snippet or a sentence."""

import re
from urllib.parse import quote, urlencode

from markupsafe import Markup, escape

from akw.markdown import sections
from akw.search import snippets
from akw.search.hit import Hit


def address(path: str, anchor: str = "") -> str:
    """The site's address for a page, or for a heading or block in it."""
    fragment = f"#{quote(anchor_id(anchor))}" if anchor else ""
    return f"/page/{quote(path, errors='replace')}{fragment}"


def hit_address(hit: Hit) -> str:
    """The address that opens a hit's page at its match, with the matched words highlighted."""
    page, mark, fragment = address(hit.path, f"^turn-{hit.turn}" if hit.turn else "").partition("#")
    if not hit.matched:
        return page + mark + fragment
    query = urlencode({"find": " ".join(hit.matched), "line": hit.line}, errors="replace")
    return f"{page}?{query}{mark}{fragment}"


def marked(text: str, words: list[str]) -> Markup:
    """The text, with each of these words highlighted."""
    if not words:
        return escape(text)
    pieces = re.split(f"({snippets.pattern_for(words)})", text, flags=re.ASCII)
    pieces[1::2] = [Markup("<mark>{}</mark>").format(match) for match in pieces[1::2]]
    return Markup("").join(pieces)


def with_code(sentence: str) -> Markup:
    """One of akw's own sentences, with what it has between backticks set as code."""
    pieces = re.split(r"(?<!`)`([^`]+)`(?!`)", sentence)
    pieces[1::2] = [Markup("<code>{}</code>").format(code) for code in pieces[1::2]]
    return Markup("").join(pieces)


def anchor_id(anchor: str) -> str:
    """The id of the element that a block id or a heading names. Of nested headings, the last counts."""
    if anchor.startswith("^"):
        return anchor
    heading = anchor.rpartition("#")[2]
    return "h-" + sections.heading_key(heading).replace(" ", "-")
