"""Keeping akw's own output out of what it captures.

If an agent's repeat of a briefing or a hit were stored, each session would add support to whatever was shown last.
Briefings are known by their tags and hits by their shape. Lines repeated without either are known by fingerprint.
"""

import re
from binascii import crc32

ECHO_MARK = "[repeated from akw]"

_TAGGED = r"<akw-([a-z]+)>(?:[^<]++|<(?!/?akw-[a-z]+>))*+</akw-\1>"
# The tags as akw writes them for a host that escapes `<`, and as that host would escape them.
_BRACKETED = r"\[akw-([a-z]+)\](?:[^\[]++|\[(?!/?akw-[a-z]+\]))*+\[/akw-\1\]"
_ESCAPED = r"&lt;akw-([a-z]+)&gt;(?:[^&]++|&(?!lt;/?akw-[a-z]+&gt;))*+&lt;/akw-\1&gt;"
_TIER = r"(?:knowledge|skill|agent|work|source|[a-z]{4,9}_(?:draft|archived))"
_TEXT_HIT = rf"(?m)\[{_TIER}\] [^\n]{{1,400}}\.md[^\n]*(?:\n[> ]{{4,}}\S[^\n]*)*(?:\s{{1,4}}\d+ results?\.)?"
_JSON_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_JSON_VALUE = rf'(?:{_JSON_STRING}|[\w.+-]++|\[(?:{_JSON_STRING}|[^\]"{{])*+\])'
_JSON_HIT = (
    rf'\{{\s*+"path": ?{_JSON_STRING},\s*+"title": ?{_JSON_STRING},\s*+"summary": ?{_JSON_STRING},'
    rf'\s*+"tier": ?"{_TIER}"(?:,\s*+"\w++": ?{_JSON_VALUE})*+\s*+\}},?'
)
_MIN_LETTERS = 20  # A shorter line could well be the agent's own.
_MAX_LINE_CHARS = 2_000


def without_marked(text: str) -> str:
    """`text` without briefings and search results."""
    # Each pattern is slow to compile, so it is tried only on text that could match it.
    if "/akw-" in text:
        for closing, pattern in (("</akw-", _TAGGED), ("[/akw-", _BRACKETED), ("&lt;/akw-", _ESCAPED)):
            if closing in text:
                text = re.sub(pattern, ECHO_MARK, text)
    if ".md" in text and "] " in text:
        text = re.sub(_TEXT_HIT, ECHO_MARK, text)
    if '"tier"' in text:
        text = re.sub(_JSON_HIT, ECHO_MARK, text)
    return _collapse_marks(text)


def fingerprints(text: str) -> set[str]:
    """The fingerprints by which `without_shown_lines` will know the lines of `text` again."""
    return set(filter(None, map(_fingerprint, text.split("\n"))))


def without_shown_lines(text: str, shown: set[str]) -> str:
    """`text` without the lines that have these fingerprints, however they are quoted or emphasised."""
    if not shown:
        return text
    lines = [ECHO_MARK if _fingerprint(line) in shown else line for line in text.split("\n")]
    return _collapse_marks("\n".join(lines))


def _fingerprint(line: str) -> str:
    """A hash of a line's letters and digits alone, or "" for a line that is too short or too long."""
    if not _MIN_LETTERS <= len(line) <= _MAX_LINE_CHARS:
        return ""
    letters = "".join(filter(str.isalnum, line)).lower()
    if len(letters) < _MIN_LETTERS:
        return ""
    return f"{crc32(letters.encode()):08x}{len(letters):x}"


def _collapse_marks(text: str) -> str:
    """`text` with each run of marks made into one."""
    if text.count(ECHO_MARK) < 2:
        return text
    mark = re.escape(ECHO_MARK)
    return re.sub(rf"{mark}(?:\s*+{mark})+", ECHO_MARK, text)
