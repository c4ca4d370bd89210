"""A unified diff as HTML, with every line of it that belongs to a page."""

import difflib
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from markupsafe import Markup, escape

_HUNK = re.compile(r"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_KINDS = {"+": "added", "-": "removed", " ": "same"}
_NO_FILE = "/dev/null"
_MAX_WORDS_COMPARED = 500
_ALIKE = 0.5


class _Line(NamedTuple):
    kind: str
    text: str
    sign: str = ""


def as_html(diff: str) -> Markup:
    """Each line is classed for its colour. Where a line was edited, the words that differ are marked."""
    runs = [list(run) for _, run in itertools.groupby(_lines(diff), key=lambda line: line.kind)]
    for old, new in itertools.pairwise(runs):
        if (old[0].kind, new[0].kind) == ("removed", "added") and len(old) == len(new):
            for at, pair in enumerate(zip(old, new, strict=True)):
                old[at], new[at] = _with_changes_marked(*pair)
    span = Markup('<span class="{0.kind}"><span class="sign">{0.sign}</span>{0.text}\n</span>')
    return Markup("").join(span.format(line) for run in runs for line in run)


def _lines(diff: str) -> Iterator[_Line]:
    """A page's own line may look like a file's heading, so only the counts of a hunk tell where it ends."""
    lines = iter(diff.splitlines())
    for line in lines:
        if hunk := _HUNK.fullmatch(line):
            yield _Line("hunk", line)
            yield from _hunk_lines(lines, old=int(hunk[2] or 1), new=int(hunk[4] or 1))
        elif line.startswith("--- "):
            yield _Line("file", _heading(line.removeprefix("--- "), next(lines, "").removeprefix("+++ ")))
        else:
            yield _Line("file", line)


def _hunk_lines(lines: Iterator[str], old: int, new: int) -> Iterator[_Line]:
    for line in lines:
        sign = line[:1]
        yield _Line(_KINDS.get(sign, "same"), line[1:], sign)
        old -= sign != "+"
        new -= sign != "-"
        if old <= 0 and new <= 0:
            return


def _heading(old: str, new: str) -> str:
    if new == _NO_FILE:
        return f"{old.removeprefix('a/')} (deleted)"
    return new.removeprefix("b/") + (" (new)" if old == _NO_FILE else "")


def _with_changes_marked(old: _Line, new: _Line) -> tuple[_Line, _Line]:
    """Two lines that have little in common are left plain."""
    before, after = (re.findall(r"\w+|\W", line.text) for line in (old, new))
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    if max(len(before), len(after)) > _MAX_WORDS_COMPARED or matcher.ratio() < _ALIKE:
        return old, new
    old_text = new_text = Markup("")
    for how, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old_text += _words(before[old_start:old_end], is_changed=how != "equal")
        new_text += _words(after[new_start:new_end], is_changed=how != "equal")
    return old._replace(text=old_text), new._replace(text=new_text)


def _words(words: list[str], *, is_changed: bool) -> Markup:
    text = escape("".join(words))
    return Markup('<span class="changed">{}</span>').format(text) if is_changed and text else text
