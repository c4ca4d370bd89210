"""Splitting a file of instructions or notes into the items that are proposed one by one."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.markdown import syntax
from akw.markdown.page import parse_page

_KIND_OF_NOTE = {"feedback": "preference"}
_MARKER = re.compile(r"(\s*)(?:[-*+•]|\d{1,9}[.)])\s+(?:\[[ xX]\] )?")
_RULE = re.compile(r" {0,3}([-*_=])(?: *\1){2,}\s*")
_BOLD_HEADING = re.compile(r"\*\*([^*.!]{1,60})\*\*:?\s*")
_IMPORT = re.compile(rf"(?:{syntax.LIST_ITEM})?\s*(?:@\S+\s*)+")
_INDEX_LINE = re.compile(
    r"(?i)(?:[^\n.:\[`]{1,40}: )?(?:see )?\**(?:\[[^\]\n]*\]\((?!https?:)[^)\n]*\.md(?:#[^)\n]*)?\)|\[\[[^\]\n]+\]\])"
)
_BARE_INDEX_LINE = re.compile(r"(?i)(?:see )?[*`]*([\w./-]+\.md)\b")
_PREAMBLE = re.compile(r"(?i)this file (?:provides|gives|contains) (?:guidance|instructions) (?:to|for) ")
_COMMENT_OR_SPAN = re.compile(r"(`+)[^`]+\1|<!--.*?(?:-->|$)")
_NAMES_THE_FILE = re.compile(r"(?i)\S+\.md|(?:\w+ )?memory(?: index)?")


@dataclass(frozen=True)
class Item:
    text: str
    """Markdown as the file has it, without a list's mark."""
    heading: str = ""
    lead: str = ""
    """The line that brings in the item's list, such as "Never do these:". The item may mean nothing without it."""
    title: str = ""
    kind: str = "fact"


@dataclass
class _Block:
    heading: str
    lines: list[str] = field(default_factory=list)
    indent: int | None = None
    """How far its list's mark is indented. None for a paragraph."""

    @property
    def text(self) -> str:
        first, *rest = self.lines
        if _is_fence(first):
            return textwrap.dedent("\n".join(self.lines)).strip()
        return "\n".join([first, textwrap.dedent("\n".join(rest))]).strip()


def of_instructions(text: str) -> list[Item]:
    """Each list item and paragraph, with the code and the nested items that follow it."""
    blocks = _blocks(parse_page("instructions.md", text).body)
    items = []
    lead = ""
    for place, block in enumerate(blocks):
        if block.indent is None or (place and blocks[place - 1].heading != block.heading):
            lead = ""
        if _leads(block, blocks[place + 1 : place + 2]):
            lead = block.text
        elif any(map(str.isalpha, block.text)) and not _PREAMBLE.match(block.text):
            items.append(Item(block.text, block.heading, lead))
    return items


def of_index(text: str, notes: list[str]) -> list[Item]:
    """The facts that an index holds itself. `notes` has the names of the files beside it."""

    def only_points(item: Item) -> bool:
        named = _BARE_INDEX_LINE.match(item.text)
        return bool(_INDEX_LINE.match(item.text) or (named and named[1].removeprefix("./") in notes))

    return [item for item in of_instructions(text) if not only_points(item)]


def of_note(text: str) -> list[Item]:
    """A note with properties holds one fact. One without them is a list of facts on a topic."""
    page = parse_page("note.md", text)
    if not page.get("name", "description") and "**Why:**" not in text:
        return of_instructions(text)
    lines = "\n".join(line for line, _ in _without_comments(page.prose)).strip().split("\n")
    heading = syntax.HEADING.match(lines[0])
    body = "\n".join(lines[1:] if heading else lines).strip() or page.get("description")
    title = page.get("description") or (heading[2] if heading else "")
    sort = re.search(r"\btype: *[\"']?(\w+)", text.removesuffix(page.body))
    kind = _KIND_OF_NOTE.get(sort[1] if sort else "", "fact")
    return [Item(body, title=title, kind=kind)] if body else []


def _leads(block: _Block, following: list[_Block]) -> bool:
    is_before_list = any(each.indent is not None and each.heading == block.heading for each in following)
    return block.indent is None and is_before_list and block.text.rstrip("*_").endswith(":")


def _blocks(body: str) -> list[_Block]:
    blocks: list[_Block] = []
    heading = ""
    current: _Block | None = None
    is_after_gap = True
    for line, is_code in _without_comments(body):
        if not is_code and _RULE.fullmatch(line):
            if current and current.indent is None and len(current.lines) == 1:
                heading = _heading(blocks.pop().text)  # It was underlined.
            current = None
        elif not is_code and (title := _heading_in(line, is_after_gap=is_after_gap)):
            heading = _heading(title)
            current = None
        elif not is_code and _IMPORT.fullmatch(line):
            continue
        elif current and _continues(current, line, is_code=is_code, is_after_gap=is_after_gap):
            current.lines.append(line)
        elif line.strip():
            marker = _MARKER.match(line)
            current = _Block(heading, [line[marker.end() :]], len(marker[1])) if marker else _Block(heading, [line])
            blocks.append(current)
        is_after_gap = not line.strip() or is_code or current is None
    return blocks


def _continues(block: _Block, line: str, *, is_code: bool, is_after_gap: bool) -> bool:
    if is_code or not line.strip():
        return True
    indent = len(line) - len(line.lstrip())
    if _MARKER.match(line):
        return block.indent is not None and indent > block.indent
    return not is_after_gap or indent > (block.indent or 0) or block.text.endswith(":")


def _heading_in(line: str, *, is_after_gap: bool) -> str:
    if heading := syntax.HEADING.match(line):
        return heading[2]
    bold = _BOLD_HEADING.fullmatch(line) if is_after_gap else None
    is_label = bold is not None and (":" in line[-4:] or len(bold[1].split()) < 3)
    return bold[1] if bold and is_label else ""


def _heading(text: str) -> str:
    words = syntax.readable(text).strip("#: ")
    return "" if _NAMES_THE_FILE.fullmatch(words) else words


def _is_fence(line: str) -> bool:
    return syntax.FENCE.match(line) is not None


def _without_comments(body: str) -> Iterator[tuple[str, bool]]:
    """Each line without its HTML comments, and whether it is code."""
    in_comment = False
    for line, is_code in syntax.lines_with_code(body.splitlines()):
        if in_comment:
            in_comment = "-->" not in line
            yield line.partition("-->")[2].strip(), False
        elif is_code or "<!--" not in line:
            yield line, is_code
        else:
            comments = [found[0] for found in _COMMENT_OR_SPAN.finditer(line) if not found[1]]
            in_comment = bool(comments) and not comments[-1].endswith("-->")
            yield _COMMENT_OR_SPAN.sub(lambda found: found[0] if found[1] else "", line).rstrip(), False
