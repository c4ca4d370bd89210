"""Passwords given to a program by an option that does not say so, such as `-p`."""

import re
from collections.abc import Iterator

from akw.redaction.hints import ACCOUNT_OPTIONS, PASSWORD_OPTIONS

_VALUE = r"""(?:"([^"\n]{1,256})"|'([^'\n]{1,256})'|(?!-|\d{1,5}(?::\d|\s|$))([^\s"'`]+))"""
_MAX_COMMAND_CHARS = 500
_NOT_PASSWORDS = ("password", "pass", "rint", "rint0", "rune", "ath", "erm")  # Slots, and the ends of `find`'s options.


def find(text: str, programs: list[str]) -> Iterator[tuple[int, int, str]]:
    """The start, end and kind of each password that is given to one of these programs."""
    for program in programs:
        for start, end in _commands(text, program):
            for match in _options(text, program, start, end):
                from akw.redaction import shape  # Most commands have no such option.

                group = match.lastindex or 0
                if not shape.is_placeholder(match[group]) and match[group].lower() not in _NOT_PASSWORDS:
                    yield match.start(group), match.end(group), "password"


def _commands(text: str, program: str) -> Iterator[tuple[int, int]]:
    """Where each command that runs the program starts and ends. No two overlap."""
    start = text.find(program + " ")
    while start >= 0:
        end = start + len(program)
        is_a_folder = text.endswith("/", 0, start) and not text.endswith(("bin/", "./"), 0, start)
        if not text[start - 1 : start].isalnum() and not is_a_folder:
            command = text[start : start + _MAX_COMMAND_CHARS].replace("\\\n", "  ")
            for separator in ("\n", " | ", "; ", " && ", "`"):
                command = command.partition(separator)[0]
            end = start + len(command)
            yield start, end
        start = text.find(program + " ", end)


def _options(text: str, program: str, start: int, end: int) -> Iterator[re.Match[str]]:
    """A match for each password in one command, whose last group is the password."""
    command = text[start:end]
    for option in PASSWORD_OPTIONS.get(program, "").split():
        spelt = " " + (option[:-1] if option.endswith("+") else option + " ")
        at = command.find(spelt)
        if at >= 0 and (match := re.compile(_VALUE).match(text, start + at + len(spelt))):
            yield match
    options, separator = ACCOUNT_OPTIONS.get(program, ("", ""))
    for option in options.split():
        if option in command:
            account = rf"""(?<![\w-]){option}[ =]?["']?[\w.@$\\{{}}-]{{0,128}}{separator}([^\s"'`]+)"""
            yield from re.compile(account).finditer(text, start, end)
