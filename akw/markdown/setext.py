"""Headings that are written as a line of text above a line of `=` or `-`."""

import re

from akw.markdown import syntax

_UNDERLINE = r" {0,3}(?:=++|--++)[ \t]*+"
_ANY_UNDERLINE = rf"\n(?<!\n\n){_UNDERLINE}(?:\n|\Z)"
_RULE = r" {0,3}([-*_])(?:[ \t]*\1){2,}[ \t]*"
# A line that begins a list item, a quotation, a table, HTML, a comment or a definition, and so ends a paragraph.
_OTHER_BLOCK = rf"{syntax.LIST_ITEM}|\s*(?:[>|]|</?[A-Za-z!][\w-]*[\s>/]|%%|\$\$|\[[^\]]+\]:)"


def as_atx(text: str) -> str:
    """A text with `#` marks on each underlined heading, and its underline emptied. Each line keeps its number.

    Dashes below a paragraph of several lines are taken for a rule, which is what people mean by them.
    """
    if not re.search(_ANY_UNDERLINE, text):
        return text
    lines = text.split("\n")
    start = 0  # Where the current run of lines began.
    in_maths = False
    for at, (line, is_code) in enumerate(syntax.lines_with_code(lines.copy())):
        if not is_code and line.lstrip().startswith("$$") and line.count("$$") == 1:
            in_maths = not in_maths
        elif in_maths:
            in_maths = bool(line.strip()) and "$$" not in line
        elif not is_code and re.fullmatch(_UNDERLINE, line) and _is_heading(lines[start:at], line):
            marks = "#" if "=" in line else "##"
            words = " ".join(each.strip() for each in lines[start:at])
            lines[start : at + 1] = [f"{marks} {words}", *[""] * (at - start)]
        elif not (is_code or not line.strip() or syntax.HEADING.match(line) or re.fullmatch(_RULE, line)):
            continue
        start = at + 1
    return "\n".join(lines)


def _is_heading(above: list[str], underline: str) -> bool:
    if not above or (len(above) > 1 and "-" in underline):
        return False
    is_code = above[0].startswith(("    ", "\t"))
    is_in_a_list = above[0].startswith("  ") and not underline.startswith(" ")
    return not (is_code or is_in_a_list or any(re.match(_OTHER_BLOCK, line) for line in above))
