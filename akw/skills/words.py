"""What a page says, in a form that can be read outside the vault."""

import re

from akw.markdown import links, syntax
from akw.markdown.page import Page
from akw.redaction.redact import redact
from akw.vault import claim_text, lesson_turn, quotations, tiers

_SAID_UNDER = "|".join(heading.lstrip("# ") for heading in (quotations.HEADING, lesson_turn.HEADING))
_CALLOUT = rf"\[!(?:quote\]|cite\]|\w+\][+-]? (?:{quotations.BY_USER}|{quotations.BY_AGENT}))"
_QUOTATION = rf"(?im)^[ \t]*> ?{_CALLOUT}.*\n?(?:[ \t]*>.*\n?)*"
_QUOTED_EVIDENCE = rf"(?m)^(#+ (?:{_SAID_UNDER}) *\n)(?:[ \t]*(?:>.*\n?|\n))*"
_EMPTY_EVIDENCE = rf"(?m)^#+ (?:{_SAID_UNDER})\s*(?=^#|\Z)"
_TO_A_SESSION = rf"(?:^|/)(?:{tiers.SESSIONS}|{tiers.ARCHIVE})/|#\^turn-\d|\d{{4}}-\d\d-\d\d-.*-[0-9a-f]{{6}}\b"
_CODE_OR_COMMENT = rf"{syntax.CODE_SPAN.pattern}|(?P<comment>%%(?s:.*?)%%|<!--(?s:.*?)-->)"
_LINK = r"(?<!\\)!?\[(?:\[(?P<wiki>[^\[\]\n]+)\]\]|(?P<label>[^\[\]\n]*)\]\((?P<target><[^<>\n]+>|[^\s()]+)\))"
_BLOCK_ID = r"(?:^| )\^[\w-]+$"
_A_SESSION = "an earlier session"  # Its name and its label are made of what was said in it.


def of_page(page: Page) -> str:
    """A page's body in its newest wording, with no quotation, comment or secret, and each link as plain words."""
    return of_text(claim_text.as_meant(page).prose)


def without_quotations(text: str) -> str:
    """A text without quotation callouts, and without the block quotes under the headings that akw gives them."""
    text = re.sub(_QUOTED_EVIDENCE, r"\1\n", re.sub(_QUOTATION, "", text))
    return re.sub(_EMPTY_EVIDENCE, "", text)


def of_text(text: str) -> str:
    """The same as `of_page`, for a part of a page."""
    body = links.with_references_inlined(without_quotations(text))
    parts = []
    prose: list[str] = []
    for line, is_code in syntax.lines_with_code(body.split("\n")):
        if is_code:
            parts += [_readable("".join(prose)), f"{line}\n"]
            prose = []
        else:
            prose.append(f"{line}\n")
    return redact("".join([*parts, _readable("".join(prose))])).strip("\n")


def as_section(title: str, words: str) -> str:
    """A page's words below its title, with every heading one level lower."""
    lines = []
    for line, is_code in syntax.lines_with_code(words.split("\n")):
        is_heading = not is_code and re.match("#{1,5} ", line)
        lines.append(f"#{line}" if is_heading else line)
    if not words.startswith("# "):
        lines.insert(0, f"## {redact(title)}\n")
    return "\n".join(lines)


def _readable(prose: str) -> str:
    prose = re.sub(_CODE_OR_COMMENT, lambda match: "" if match["comment"] else match[0], prose)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(_readable_line, prose.split("\n"))))


def _readable_line(line: str) -> str:
    outside_code = syntax.without_code(line)
    for link in reversed(list(re.finditer(_LINK, line))):  # From the end, so that the earlier positions hold.
        if outside_code[link.start()] != " ":
            line = line[: link.start()] + _link_as_words(link) + line[link.end() :]
    return re.sub(_BLOCK_ID, "", line)


def _link_as_words(link: re.Match[str]) -> str:
    """A link's label, or else the name of its page and heading. A link that leads out of the vault stays."""
    if not link["wiki"]:
        is_to_a_page = any(found.target.endswith(".md") for found in links.found_in(link[0]))
        if not is_to_a_page:
            return link[0]
        return _A_SESSION if re.search(_TO_A_SESSION, link["target"]) else link["label"]
    if link["wiki"].startswith(" ") and link["wiki"].endswith(" "):
        return link[0]  # It is a shell's test, such as [[ -f x ]].
    target, _, label = link["wiki"].partition("|")
    if re.search(_TO_A_SESSION, target):
        return _A_SESSION
    path, _, anchor = target.partition("#")
    name = path.removesuffix("/SKILL").rpartition("/")[2].removesuffix(".md")
    heading = "" if anchor.startswith("^") else anchor
    return label or ", ".join(filter(None, [name, heading]))
