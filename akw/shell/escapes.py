"""What backslashes and dollars mean in a piece of shell text."""

import re

_LETTERS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ESCAPE = r"""\\(?:([0-7]{1,3})|(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4})|([abefnrtv\\'"?]))"""


def decode(text: str) -> str:
    """The text that `$'…'` or `printf` makes of this."""
    return re.sub(_ESCAPE, _character, text) if "\\" in text else text


def expands(text: str) -> bool:
    """Whether the shell would expand anything in this text, between double quotes or in a here-document."""
    joined = text.replace("\\\\", " ").replace("\\\n", "").replace("\\$", " ").replace("\\`", " ")
    if "`" in joined or "$$" in joined:
        return True
    return any(after[:1] not in " \t\r\n.,:;/)\\" for after in joined.split("$")[1:])


def _character(escape: re.Match[str]) -> str:
    octal, hexadecimal, letter = escape.groups()
    if letter:
        return _LETTERS.get(letter, letter)
    return chr(int(octal, 8) if octal else int(hexadecimal[1:], 16))
