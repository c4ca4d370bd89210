"""The marked block in a file of instructions: reading it, and replacing it while every other character stays."""

import re
from dataclasses import dataclass

from akw.base.errors import Invalid
from akw.markdown import syntax

BEGIN = "<!-- akw:begin -->"
END = "<!-- akw:end -->"

_OPENING = (
    "<!-- Written by `akw export`. Edit the pages and export again: changes between these marks are replaced. -->",
    "",
    "## Project guidance",
)
_TITLE_MARK = "### "
_BULLETS = ("- ", "* ", "+ ")  # A formatter may have changed the mark.
_MARKER = r" {0,3}<!--\s*akw:(begin|end)\b"
_LINE = r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+"
_CONFLICT_OPENS = r"(?m)^<{7} "
_CONFLICT_ENDS = r"(?m)^>{7} "


@dataclass(frozen=True)
class Section:
    """One page, as the block holds it."""

    title: str
    body: str

    @property
    def only_line(self) -> str:
        """All that the page says, if that is its title alone, or one line that its title is the start of."""
        if not self.body:
            return self.title
        is_start = self.title.endswith("…") and self.body.startswith(self.title.removesuffix("…"))
        return self.body if is_start and "\n" not in self.body else ""

    @property
    def text(self) -> str:
        return f"- {self.only_line}" if self.only_line else f"{_TITLE_MARK}{self.title}\n\n{self.body}".rstrip()

    @property
    def words(self) -> str:
        """The text without its spacing, which a formatter may have changed."""
        return " ".join(self.text.split())


@dataclass(frozen=True)
class Block:
    """Where the block is in a text, from its first marker to its last, and that part with LF line ends."""

    start: int
    end: int
    text: str


def render(sections: list[Section]) -> str:
    """The block for these sections, without a last line end. With no sections there is no block."""
    if not sections:
        return ""
    opening = "\n".join([BEGIN, *_OPENING])
    # The bullets come first. Under a heading, they would read as a part of that page.
    bullets = "\n".join(section.text for section in sections if section.only_line)
    headed = [section.text for section in sections if not section.only_line]
    return "\n\n".join(filter(None, [opening, bullets, *headed, END]))


def find(text: str, name: str) -> Block | None:
    """The block in the text of the file `name`. Raises `Invalid` unless it is clear where that starts and ends."""
    if "akw:" not in text:
        return None
    lines = re.findall(_LINE, text)
    bare_lines = [line.rstrip("\r\n") for line in lines]
    markers = {
        at: "".join(line.split())
        for at, (line, is_code) in enumerate(syntax.lines_with_code(bare_lines))
        if not is_code and re.match(_MARKER, line)
    }
    if not markers:
        return None
    if list(markers.values()) != [BEGIN.replace(" ", ""), END.replace(" ", "")]:
        numbers = ", ".join(str(at + 1) for at in markers)
        raise Invalid(
            f"The markers of akw's block in {name} are broken or doubled (line {numbers}).",
            hint=f"Leave one {BEGIN} and one {END} after it, each alone on its line, or delete the block.",
        )
    first, last = markers
    start = sum(map(len, lines[:first]))
    end = sum(map(len, lines[:last])) + len(bare_lines[last])
    return Block(start, end, re.sub(r"\r\n?", "\n", text[start:end]))


def replaced(text: str, name: str, wanted: str, newline: str) -> str:
    """A file's text with the block that `render` gave. A new block goes at the end."""
    found = find(text, name)
    if found and len(re.findall(_CONFLICT_OPENS, found.text)) != len(re.findall(_CONFLICT_ENDS, found.text)):
        raise Invalid(f"An unmerged conflict in {name} runs past akw's block.", hint="Resolve it, then export again.")
    written = wanted.replace("\n", newline)
    if found and wanted:
        return text[: found.start] + written + text[found.end :]
    if found:
        return _without(text, found, newline)
    if not wanted:
        return text
    if not text:
        return written + newline
    # The file ends as it did before, so that taking the block away gives back the same bytes.
    added = f"{newline}{written}{newline}" if text.endswith(("\n", "\r")) else f"{newline}{newline}{written}"
    if not find(text + added, name):
        raise Invalid(f"{name} has a code fence that is never closed.", hint="Close it, then export again.")
    return text + added


def _without(text: str, found: Block, newline: str) -> str:
    before = text[: found.start]
    after = text[found.end :]
    if not after:
        return before.removesuffix(newline).removesuffix(newline)
    after = re.sub(r"\A(?:\r\n?|\n)", "", after)
    is_after_gap = before.removesuffix(newline).endswith(("\n", "\r"))
    return before.removesuffix(newline) if is_after_gap and not after else before + after


def sections_in(text: str) -> list[Section]:
    """The sections of a text's block. If the text stops short of the block's end, they are those that are whole."""
    if "akw:begin" not in text:
        return []
    sections = []
    lines: list[str] | None = None
    is_inside = False
    for line, is_code in syntax.lines_with_code(re.split(r"\r\n?|\n", text)):
        marker = None if is_code else re.match(_MARKER, line)
        is_title = is_inside and not is_code and line.startswith(_TITLE_MARK)
        is_under_title = lines is not None and lines[0].startswith(_TITLE_MARK)
        is_bullet = is_inside and not is_code and not is_under_title and line.startswith(_BULLETS)
        if lines and (marker or is_title or is_bullet):
            sections.append(_section_of(lines))
        if marker:
            is_inside = marker[1] == "begin"
            lines = None
        elif is_title or is_bullet:
            lines = [line]
        elif lines:
            lines.append(line)
    return sections


def _section_of(lines: list[str]) -> Section:
    if lines[0].startswith(_TITLE_MARK):
        return Section(lines[0].removeprefix(_TITLE_MARK).strip(), "\n".join(lines[1:]).strip("\n"))
    _, *words = " ".join(lines).split()
    return Section(" ".join(words), "")


def left_out(text: str, name: str) -> str:
    """A text without its block, for reading. A rule takes its place, so that the text on either side stays apart."""
    found = find(text, name)
    return f"{text[: found.start]}\n\n***\n{text[found.end :]}" if found else text
