"""Line-level markdown: which lines are code, and what a line says without its markup."""

import re
from collections.abc import Iterable, Iterator

FENCE = re.compile(r"([ \t>]*(?:(?:[-*+]|\d{1,9}[.)]) +)?)(`{3,}(?=[^`]*$)|~{3,})(.*)")
"""A line that opens fenced code. Its groups are what stands before the fence, the fence, and the language."""
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*\S)")
"""A heading. Its groups are the marks and the text."""
CODE_SPAN = re.compile(r"(?<!`)(`{1,20})(?!`)(.{1,1000}?)(?<!`)\1(?!`)")
"""Code within a line. Its groups are the backticks and the code."""
LIST_ITEM = r"\s*(?:[-*+]|\d+[.)]) "
INVISIBLE_BREAK = "\u200b"
"""What `escape` puts into code to keep a plugin from running it."""

_FENCE_SIGNS = ("```", "~~~")
_ENTITIES = {"lt": "<", "amp": "&"}
# Each choice in these starts with a plain character, which lets a search skip the text between.
_SPAN_END = r"(?!`).{1,1000}?(?<!`)`(?P=ticks)(?!`)"
_ESCAPE_OR_SPAN = re.compile(rf"\\.|`(?P<ticks>`{{0,19}}+){_SPAN_END}|``*")
_ESCAPED_OR_SPAN = rf"\\([!-/:-@\[-`{{-~])|&(lt|amp);|`(?P<ticks>`{{0,19}}){_SPAN_END}"
_TAG_SIGN = r"#[^\s#]"
_TAG = re.compile(r"#(?<!\S#)([^\s!-,.:-@\[-^`{-~]*[^\s\d!-,.:-@\[-^`{-~][^\s!-,.:-@\[-^`{-~]*)")


def lines_with_code(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it belongs to a fenced block, the fences included."""
    fence = ""
    for line in lines:
        if fence:
            bare = line.strip(" \t>")
            if bare.startswith(fence) and not bare.strip(fence[0]):
                fence = ""
            yield line, True
        elif ("```" in line or "~~~" in line) and (match := FENCE.match(line)):
            fence = match[2]
            yield line, True
        else:
            yield line, False


def prose_lines_with(signs: Iterable[str], text: str) -> list[tuple[int, str]]:
    """The position and the text of each line outside fenced code that has one of these patterns, in order.

    No other line is looked at. That is quick if each pattern starts with a plain character.
    """
    ends = _line_ends(signs, text)
    if not ends:
        return []
    ends_with_fences = sorted(ends | _line_ends(_FENCE_SIGNS, text))
    lines = [text[text.rfind("\n", 0, end) + 1 : end] for end in ends_with_fences]
    marked = zip(ends_with_fences, lines_with_code(lines), strict=True)
    return [(end - len(line), line) for end, (line, is_code) in marked if not is_code and end in ends]


def _line_ends(signs: Iterable[str], text: str) -> set[int]:
    return {match.end() for sign in signs for match in re.finditer(f"{sign}.*", text)}


def without_code(line: str) -> str:
    """A line of prose with spaces in place of its code spans. A backtick that is escaped opens none."""
    if "`" not in line:
        return line
    return _ESCAPE_OR_SPAN.sub(lambda match: match[0] if match["ticks"] is None else " " * len(match[0]), line)


def unescape(line: str) -> str:
    """A line of prose as it reads, without backslash escapes. Code spans are left alone."""
    line = line.replace(INVISIBLE_BREAK, "")
    if "\\" not in line and "&" not in line:
        return line
    return re.sub(_ESCAPED_OR_SPAN, lambda match: match[1] or _ENTITIES.get(match[2], match[0]), line)


def readable(line: str) -> str:
    """A line of prose without its links' targets, emphasis or block id, for a title or a summary."""
    line = line[:2000]
    if "[" in line:
        line = re.sub(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", line)
        line = re.sub(r"!?\[([^\[\]]*)\]\([^()\s]*\)", r"\1", line)
    if "**" in line:
        line = re.sub(r"(?<![\w*])\*\*(?=\S)([^*]+)\*\*", r"\1", line)
    if "^" in line:
        line = re.sub(r" \^[\w-]+$", "", line)
    return unescape(line).strip()


def heading_text(heading: re.Match[str]) -> str:
    """What a match of `HEADING` says, without markup or closing marks."""
    return readable(re.sub(r"[ \t]#+$", "", heading[2]))


def inline_tags(body: str) -> list[str]:
    """The `#tags` outside code, in order and without their `#`."""
    if not _TAG.search(body):
        return []
    return [tag for _, line in prose_lines_with([_TAG_SIGN], body) for tag in _TAG.findall(without_code(line))]
