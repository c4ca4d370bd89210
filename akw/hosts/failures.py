"""The lines that are kept of a command's output, without what only the rest of that output shows to be secret."""

import re

from akw.shell import error_lines

_SHORTEST_SECRET = 8
_WORDS_TRACED = 8
_LINE_CHARS = 500


def lines(command: str, output: str, *, failed: bool) -> str:
    """The lines that name the command's error, or "". They have yet to be redacted like any other text."""
    found = error_lines.find(command, output, failed=failed)
    if found and "<" in output and "<private" in output.lower():  # A line may be private by a tag on another.
        from akw.redaction import private

        output = private.without(output)
        found = error_lines.find(command, output, failed=failed)
    text = "\n".join(found)
    around = _first_uses(text, output)
    if not around:
        return text
    from akw.redaction import known_secrets

    return known_secrets.without(text, known_secrets.marks_in(around))


def _first_uses(text: str, output: str) -> str:
    """The lines on which the output first has those words of `text` that could be secrets."""
    words = [word for word in re.findall(r"[\w+-]+", text) if len(word) >= _SHORTEST_SECRET]
    odd_words = [word for word in dict.fromkeys(words) if any(map(str.isdigit, word))]
    found = []
    for word in odd_words[:_WORDS_TRACED]:
        place = output.find(word)
        before = output[max(place - _LINE_CHARS, 0) : place].rpartition("\n")[2]
        line = before + output[place : place + _LINE_CHARS].partition("\n")[0]
        if place >= 0 and " ".join(line.split()) not in text:
            found.append(line)
    return "\n".join(found)
