"""Putting someone's text on a page so that it stays text.

Lists, emphasis, tables and code keep their look. Tags, links, embeds, HTML, comments, maths and the syntax of
Dataview and Templater lose their effect. `syntax.unescape` gives the words back.
"""

import re

from akw.base.text import shorten
from akw.markdown import syntax

# Any other name may belong to a plugin that would run the block.
_LANGUAGES = frozenset(
    "bash c c# c++ clojure cmake console cpp cs csharp css csv dart diff dockerfile elixir erlang fish go golang "
    "graphql groovy haskell hcl html http ini java javascript js json json5 jsonc jsx kotlin lua make makefile "
    "markdown md nginx nix objc ocaml patch perl php powershell proto protobuf py python r rb rs ruby rust scala "
    "scss sh shell sql svelte swift terraform text toml ts tsx txt typescript vue xml yaml yml zig zsh".split()
)
_CONTAINERS = r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+"
_HEADING = re.compile(rf"({_CONTAINERS})(#{{1,6}})(?=[ \t]|$)")
_UNDERLINE = re.compile(r"([ \t>]*+)(?=(?:-++|=++)[ \t]*$)")
_LIST_ITEM = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]")
_TABLE_RULE = re.compile(r"(?m)^(?=[^\n]*\|)[ \t>|:]*-[ \t|:-]*$")
_ACTIVE = re.compile(
    r"(?=[\\`~#\[(:%$^])(?:"  # Most characters are ruled out at once.
    r"\\(?=[!-/:-@\[-`{-~]|$)"  # An escape.
    r"|`|~(?=~~)|(?<=~~)~"  # Code.
    r"|(?<![\w/&])#(?=\S)|(?<=_)#(?=\w)"  # A tag.
    r"|\[(?=[\[!^])|(?<=[\[^])\["  # A wikilink, a callout or a footnote.
    r"|(?<=\])[(:]"  # A link's target or definition.
    r"|%(?=%)|(?<=%)%"  # A comment.
    r"|(?<=\S)\$"  # The end of maths.
    r"|\^(?=[\w-]+\s*$))"  # A block id.
)
_SUSPECT = re.compile(r"[\\`~#\[\]%$^<&]")
_CODE_INDENTS = ("    ", "\t")
_MAX_ADDRESS_CHARS = 2_000
_BREAK = syntax.INVISIBLE_BREAK


def block(text: str) -> str:
    """Escape markdown of any length. Its headings sink below level three, and every fence is closed."""
    out: list[str] = []
    lines = text.split("\n")
    has_table = "|" in text and bool(_TABLE_RULE.search(text))
    number = 0
    in_list = False
    while number < len(lines):
        line = lines[number]
        fence = syntax.FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence and ">" not in fence[1]:
            content, number = _fenced(lines, number, fence)
            if list_marker := fence[1].rstrip():
                out.append(_prose(list_marker, has_table))  # Alone on a line, `-` would underline a heading.
            info_words = fence[3].split()
            out.append(code("\n".join(content), info_words[0] if info_words else ""))
        elif line.startswith(_CODE_INDENTS) and line.strip() and not in_list and _ends_in_blank(out):
            # Escapes would show in indented code, so it becomes fenced.
            content, number = _indented(lines, number)
            out.append(code("\n".join(content)))
        else:
            in_list = bool(_LIST_ITEM.match(line)) or (in_list and line[:1] in ("", " ", "\t"))
            out.append(_prose(line, has_table) if _is_suspect(line) else line)
            number += 1
    return "\n".join(out)


def line(text: str) -> str:
    """Escape markdown onto one line, which is to follow other text."""
    return _spans(" ".join(text.split()), in_table=True)


def code(text: str, language: str = "") -> str:
    """A fenced block that the text cannot close, and that no plugin will run."""
    fence = "`" * max(3, _longest_backticks(text) + 1)
    language = language.lower() if language.lower() in _LANGUAGES else "text"
    return f"{fence}{language}\n{_defused(text)}\n{fence}"


def code_span(text: str) -> str:
    """A code span on one line that the text cannot close."""
    text = _defused(" ".join(text.split("\n")))
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def plain(text: str, limit: int) -> str:
    """One short line with no markup left in it, for a title or a property, where escapes would show."""
    text = " ".join(text[: limit * 10].split())
    text = re.sub(r"`+|~~~+|\*\*|%%+|\$\$+|\[\[+|\]\]+|!(?=\[)|(?<![^\W_])#+", "", text)
    text = re.sub(r"<(?=[^\s\d=-])([^<>]*)>?", r"‹\1›", text).replace("](", "] (").replace("%›", "% ›")
    text = shorten(text.strip("-= "), limit)
    if re.search(r"\[\[|%%|<[^\s\d=-]|(?<![^\W_])#", text):  # Taking markup out can join what is left into more.
        return plain(text, limit)
    return text


def _ends_in_blank(lines: list[str]) -> bool:
    return not lines or not lines[-1].strip()


def _is_suspect(line: str) -> bool:
    """A quick test of whether a line may need escaping."""
    return bool(line) and (_SUSPECT.search(line) is not None or line.lstrip(" \t>").startswith(("-", "=")))


def _fenced(lines: list[str], first: int, fence: re.Match[str]) -> tuple[list[str], int]:
    """The lines inside the fence that opens at `first`, and the number of the line after it."""
    indent = len(fence[1])
    mark = fence[2]
    content: list[str] = []
    for number in range(first + 1, len(lines)):
        bare = lines[number].strip()
        if bare.startswith(mark) and not bare.strip(mark[0]):
            return content, number + 1
        content.append(lines[number][:indent].lstrip() + lines[number][indent:])
    return content, len(lines)


def _indented(lines: list[str], first: int) -> tuple[list[str], int]:
    """The indented code that starts at `first`, and the number of the line after it."""
    end = first
    for number in range(first, len(lines)):
        if lines[number].strip():
            if not lines[number].startswith(_CODE_INDENTS):
                break
            end = number + 1
    return lines[first:end], end


def _prose(text: str, in_table: bool) -> str:
    """Escape one line that is not code."""
    if heading := _HEADING.match(text):
        level = min(len(heading[2]) + 3, 6)
        return heading[1] + "#" * level + _spans(text[heading.end() :], in_table)
    if underline := _UNDERLINE.match(text):
        return f"{underline[1]}\\{text[underline.end() :]}"
    return _spans(text, in_table)


def _spans(text: str, in_table: bool) -> str:
    """Escape all but the code spans. One that a table or a bare link would cut open is escaped as well."""
    if "`" not in text:
        return _escaped(text)
    pieces = []
    done = 0
    for span in syntax.CODE_SPAN.finditer(text):
        ticks, content = span.groups()
        word_before = text[max(span.start() - _MAX_ADDRESS_CHARS, 0) : span.start()].rpartition(" ")[2]
        if (in_table and "|" in content) or "://" in word_before or "www." in word_before:
            continue
        pieces += [_escaped(text[done : span.start()]), ticks, _defused(content), ticks]
        done = span.end()
    pieces.append(_escaped(text[done:]))
    return "".join(pieces)


def _escaped(text: str) -> str:
    if not _SUSPECT.search(text):
        return text
    text = _ACTIVE.sub(lambda match: "\\" + match[0], text)
    if "&" in text:
        text = re.sub(r"&(?=#?\w{1,32};)", "&amp;", text)
    return re.sub(r"<(?![\s=])", "&lt;", text) if "<" in text else text


def _defused(text: str) -> str:
    """Make code safe to show. Templater runs `<%` and Dataview a leading `=` even there, so a mark breaks them."""
    text = text.replace("<%", f"<{_BREAK}%")
    return _BREAK + text if re.match(r"\s*\$?=(?!=)\s*\S", text) else text


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def letters_of(text: str) -> str:
    """A text's letters and digits, which a page's escapes and layout leave as they are."""
    return re.sub(r"[\W_]+", "", text)
