"""The layout of the quotations that stand behind a claim. Their headings and links are no part of what a page says."""

import re

HEADING = "## Evidence"
BY_USER = "The user said"
BY_AGENT = "An agent said"
OPENING = rf"> \[!quote\] ({BY_USER}|{BY_AGENT}), in (\[\[.*\]\])"
BLOCK = rf"(?m)^{OPENING}\r?\n((?:>.*\n?)*)(?:\r?\n)?"


def without(text: str) -> str:
    """A page's text with no quotations, and no heading that is left empty by that."""
    return re.sub(rf"(?m)^#?{HEADING}\n+(?=#|\Z)", "", re.sub(BLOCK, "", text))


def as_said(lines: list[str]) -> list[str]:
    """A page's lines with each quotation reduced to the words that were said. Every line keeps its number."""
    openings = [at for at, line in enumerate(lines) if line.startswith("> [!quote] ") and re.match(OPENING, line)]
    if not openings:
        return lines
    said = ["" if line.lstrip("#") == HEADING.lstrip("#") else line for line in lines]
    for at in openings:
        said[at] = ""
        if at + 1 < len(said) and said[at + 1].startswith("> "):
            said[at + 1] = f"“{said[at + 1][2:]}”"
    return said
