"""Finding and filling `{name}` in a prompt or a command. The braces of JSON, the shell and git are left alone."""

import re
import shlex
from collections.abc import Iterator, Mapping

from akw.base.errors import Invalid

_PLACEHOLDER = re.compile(r"(?<![${\\])\{([^\W\d][\w-]*)\}(?!\})")
_AWK_WORDS = ("print", "next", "exit")
_OTHER_TOOLS_SIGNS = ("%", "@", "^", "#")
_SHELL_MARK = re.compile(
    r"""
      \\.                # an escaped character
    | \$' | \$\(         # an ANSI-C string, or a command substitution
    | <<< | <<           # a here-string, or a here-document
    | (?<!\S)\#[^\n]*    # a comment
    | ['"`()]
    """,
    re.DOTALL | re.VERBOSE,
)


def names_in(text: str) -> Iterator[str]:
    """The placeholders that a runbook must declare. Those such as curl's `%{code}` and git's `@{u}` need not be."""
    for match in _PLACEHOLDER.finditer(text):
        name = match[1]
        if name not in _AWK_WORDS and not text.endswith(_OTHER_TOOLS_SIGNS, 0, match.start()):
            yield name


def filled(text: str, values: Mapping[str, str]) -> str:
    """Fill in the placeholders that have a value, and leave the rest."""
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def filled_command(command: str, values: Mapping[str, str]) -> str:
    """Fill in a shell command. Each value stays one word of text, whatever quotes its placeholder stands in."""

    def quoted(match: re.Match[str]) -> str:
        name = match[1]
        if name not in values:
            return match[0]
        word = shlex.quote(values[name])
        if word == values[name]:
            return word
        open_quote = _open_quote(command[: match.start()])
        if open_quote is None:
            raise Invalid(
                f"The value of `{name}` cannot be quoted safely in a here-document, a comment or backticks.",
                hint="Give one with no spaces or shell characters, or assign it to a variable first in the command.",
            )
        return open_quote + word + open_quote  # Close the author's quotes, and open them again after the word.

    return _PLACEHOLDER.sub(quoted, command)


def _open_quote(before: str) -> str | None:
    """The quote that is open at the end of this much of a command, or "". None if quoting may not work there."""
    opened = [""]  # The quotes and parentheses that are open, innermost last.
    position = 0
    while match := _SHELL_MARK.search(before, position):
        mark = match[0]
        position = match.end()
        if opened[-1] == "'":
            closing = before.find("'", match.start())
            if closing < 0:
                break
            position = closing + 1
            opened.pop()
        elif mark == "`":
            return None
        elif mark == "$(":
            opened.append("(")
        elif opened[-1] == '"':
            if mark == '"':
                opened.pop()
            elif mark.startswith("#"):
                position = match.start() + 1  # Within quotes, this starts no comment.
        elif mark in ("<<", "$'") or (mark.startswith("#") and position == len(before)):
            return None
        elif mark in ("'", '"', "("):
            opened.append(mark)
        elif mark == ")" and opened[-1] == "(":
            opened.pop()
    return "" if opened[-1] == "(" else opened[-1]
