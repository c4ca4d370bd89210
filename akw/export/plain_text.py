"""Making a page's Markdown fit for a file of instructions, so that nothing in it acts."""

import re
from collections.abc import Iterator

from akw.markdown import syntax
from akw.redaction.redact import redact

_SPAN = r"(?<![`\\])(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)"
_IMPORT = r"(?<![^\W_])(?<!\w/)(?<!\])@[^\s`]*[^\s`.,;:!?)*_\"']"
_OPENS_HTML = r"(?i)<(?=[!?]|(?:script|pre|style|textarea)\b)"
_OWN_TAG = r"(?i)<(?=[^\w<>]{0,40}(?:akw[\W_]|system-reminder|hook_context))"


def inert(text: str) -> str:
    """Markdown that reads the same, and cannot end the block, open code or a comment, or import a file."""
    lines: list[str] = []
    for part, language in _parts(text.split("\n")):
        if language is not None:
            lines.append(_fenced(part, language))
            continue
        prose = _below_title(line(part[0]))
        if prose or (lines and lines[-1]):
            lines.append(prose)
    # Taking markup away may have joined the halves of a secret.
    joined = redact("\n".join(lines)).strip("\n")
    return re.sub(r"(?m)^(?=[<>]{7})", " ", joined)  # These would pass for an unmerged conflict.


def line(text: str) -> str:
    """One line of prose, without the escapes that only Obsidian needs."""
    text = syntax.unescape(text)
    text = "".join(piece if is_code else _inert_prose(piece) for piece, is_code in _pieces(text))
    if syntax.FENCE.match(text):
        text = text.replace("~~~", "\\~~~", 1)
    return _without_own_tags(text).rstrip()


def code_span(text: str) -> str:
    text = _without_own_tags(" ".join(redact(text).split()))
    ticks = _ticks_around(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    """The stretches of a line, and whether each is a code span."""
    done = 0
    for span in re.finditer(_SPAN, text) if "`" in text else ():
        yield text[done : span.start()], False
        yield span[0], True
        done = span.end()
    yield text[done:], False


def _inert_prose(text: str) -> str:
    # A lone backtick would pair with a later one, and turn what is code inside out.
    text = re.sub(_OPENS_HTML, "&lt;", text.replace("`", "'"))
    text = re.sub(rf"\\*({_IMPORT})", r"`\1`", text)
    return re.sub(r"`$", "` ", re.sub(r"^`", " `", text))  # A new span must not touch an old one.


def _below_title(prose: str) -> str:
    """A line whose heading, if it is one, stays below the page's title."""
    heading = syntax.HEADING.match(prose)
    if not heading:
        return prose
    level = min(max(len(heading[1]) + 2, 4), 6)
    return f"{'#' * level} {heading[2]}"


def _parts(lines: list[str]) -> Iterator[tuple[list[str], str | None]]:
    """Each line of prose with None, and the lines of each fenced block with its language."""
    remaining = iter(lines)
    for first in remaining:
        fence = syntax.FENCE.match(first)
        if not fence:
            yield [first], None
            continue
        if list_mark := fence[1].strip(" \t>"):
            yield [list_mark], None
        margin = rf"[ \t{'>' if '>' in fence[1] else ''}]{{0,{len(fence[1])}}}"
        code = []
        for each in remaining:
            bare = each.strip(" \t>")
            if bare.startswith(fence[2]) and not bare.strip(fence[2][0]):
                break
            code.append(re.sub(f"^{margin}", "", each))
        yield code, re.sub(r"[^\w+#-].*", "", fence[3].strip())


def _fenced(lines: list[str], language: str) -> str:
    """Code at the margin, where every reader of Markdown agrees on its end."""
    code = _without_own_tags("\n".join(lines).replace(syntax.INVISIBLE_BREAK, "")).rstrip("\n")
    ticks = _ticks_around(code, 3)
    return f"{ticks}{language}\n{code}\n{ticks}"


def _ticks_around(code: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", code))])


def _without_own_tags(text: str) -> str:
    return re.sub(_OWN_TAG, "‹", text) if "<" in text else text
