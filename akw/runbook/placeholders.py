"""`{name}` in a prompt or a command. JSON's braces, and the shell's and git's own, are left alone."""

import re
import shlex
from collections.abc import Iterator, Mapping

from akw.base.errors import Invalid

_PLACEHOLDER = re.compile(r"(?<![${\\])\{([^\W\d][\w-]*)\}(?!\})")
_AWK = ("print", "next", "exit")
_SHELL = re.compile(r"""\\.|\$'|\$\(|<<<|<<|(?<!\S)#[^\n]*|['"`()]""", re.DOTALL)


def names_in(text: str) -> Iterator[str]:
    """Those that must be declared. curl's `%{code}` and git's `@{u}` need not be."""
    for match in _PLACEHOLDER.finditer(text):
        before = text[max(match.start() - 2, 0) : match.start()]
        if match[1] not in _AWK and not before.endswith(("%", "@", "^", "#")):
            yield match[1]


def filled(text: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), text)


def filled_command(command: str, values: Mapping[str, str]) -> str:
    """Each value stays one word of text, whatever quotes its placeholder stands in."""

    def quoted(match: re.Match[str]) -> str:
        if (value := values.get(match[1])) is None:
            return match[0]
        if (word := shlex.quote(value)) == value:
            return word
        within = _context(command[: match.start()])
        if within not in ("", "'", '"'):
            raise Invalid(
                f"The value of `{match[1]}` cannot be quoted safely in a here-document, a comment or backticks.",
                hint="Give one with no spaces or shell characters, or assign it to a variable first in the command.",
            )
        return within + word + within

    return _PLACEHOLDER.sub(quoted, command)


def _context(before: str) -> str:
    """The quote that is open at the end of `before`, or another mark where quoting does not work."""
    opened, at = [""], 0
    while match := _SHELL.search(before, at):
        mark, top, at = match[0], opened[-1], match.end()
        if top == "'":
            if (end := before.find("'", match.start())) < 0:
                break
            at = end + 1
            opened.pop()
        elif mark in ("`", "<<", "$'") and (mark == "`" or top != '"'):
            return mark
        elif mark[0] == "#":
            if top == '"':
                at = match.start() + 1
            elif at == len(before):
                return mark[0]
        elif (mark, top) in (('"', '"'), (")", "(")):
            opened.pop()
        elif mark == "$(" or (top != '"' and mark in ("'", '"', "(")):
            opened.append(mark[-1])
    return opened[-1].strip("(")
