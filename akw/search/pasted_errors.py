"""Telling an error that was pasted from a query that was typed. Its quotes, dashes and colons are no operators."""

import re

_MAX_LINES = 20  # From each end of the text. A traceback ends with its error, and a compiler starts with it.

_PHRASE = r'(?<!\S)-?"[^"]*"(?!\S)'
_LABEL = r"(?:error|exception|fatal|panic|warning|failed)\b\S*(?: \S+)?: |\[error\]|\berr! |^npm error "


def lines_in(text: str) -> list[str]:
    """The lines of a text that read as errors, or none if it reads as typed, as `error handling -redis` does."""
    lines = [line.strip() for line in text.strip().split("\n")]
    del lines[_MAX_LINES:-_MAX_LINES]
    return [line for line in lines if _is_an_error(line, is_alone=len(lines) == 1)]


def _is_an_error(line: str, *, is_alone: bool) -> bool:
    if is_alone and not any(sign in line.lower() for sign in (": ", "err")):
        return False  # Most queries end here, and load nothing more.
    unquoted = re.sub(_PHRASE, "phrase", line)
    if re.search(_LABEL, unquoted.lower()):
        return True
    if is_alone and ": " not in re.sub(r"\[[^\]]*\]", "", unquoted):
        return False
    from akw.shell import error_lines

    return error_lines.is_error_line(unquoted)
