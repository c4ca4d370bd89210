"""The layout of the quotations that stand behind a claim. Their headings and links are no part of what a page says."""

import re

HEADING = "## Evidence"
BY_USER, BY_AGENT = "The user said", "An agent said"
OPENING = rf"> \[!quote\] ({BY_USER}|{BY_AGENT}), in (\[\[.*\]\])"


def as_said(lines: list[str]) -> list[str]:
    """The same number of lines, with only the words that were said."""
    if not any(line.startswith("> [!quote] ") and re.match(OPENING, line) for line in lines):
        return lines
    return [
        "" if line.lstrip("#") == HEADING.lstrip("#") or re.match(OPENING, line) else line.removeprefix("> ")
        for line in lines
    ]
