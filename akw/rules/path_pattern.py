"""Matching `when_path`: a glob from the project's root.

`*` and `?` stay within one name, `**` stands for any number of folders, and `{a,b}` for either. A pattern with no slash
holds at any depth. One that ends in a slash, or in a name without wildcards, also covers what is in that folder.
"""

from __future__ import annotations

import sys

from akw.rules import clues
from akw.rules.places import composed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

MAX_ALTERNATIVES = 256
"""So many of the patterns that braces stand for are tried."""

_IGNORES_CASE = sys.platform in ("darwin", "win32")  # As their disks do.


def matches(pattern: str, path: str) -> bool:
    """Whether a path from the project's root, with `/` and composed accents, fits the pattern."""
    pattern = composed(pattern).strip().replace("\\", "/")
    if _IGNORES_CASE:
        pattern, path = pattern.lower(), path.lower()
    if clues.of_path(pattern) not in path.lower():
        return False
    return any(_fits(_names_of(each), path.split("/"), "**", _is_name) for each in _alternatives(pattern))


def _alternatives(pattern: str) -> list[str]:
    """The patterns that its braces stand for. Braces with no comma are part of a name."""
    found: list[str] = []
    waiting = [pattern]
    while waiting and len(found) < MAX_ALTERNATIVES:
        text = waiting.pop()
        choices = _choices(text) if "," in text else []
        waiting += reversed(choices)
        if not choices:
            found.append(text)
    return found


def _choices(pattern: str) -> list[str]:
    """The pattern with each choice in place of the first braces to close on a comma. Empty if none do."""
    opened: list[list[int]] = []  # For each open brace, its place and those of its commas.
    for place, sign in enumerate(pattern):
        if sign == "{":
            opened.append([place])
        elif sign == "," and opened:
            opened[-1].append(place)
        elif sign == "}" and opened:
            start, *commas = opened.pop()
            if commas:
                choices = pattern[start + 1 : place].split(",")
                return [pattern[:start] + choice.strip() + pattern[place + 1 :] for choice in choices]
    return []


def _names_of(pattern: str) -> list[str]:
    names = [name for name in pattern.split("/") if name not in ("", ".")]
    if not pattern:
        return []
    if "/" not in pattern:
        names.insert(0, "**")
    if pattern.endswith("/"):
        names.append("**")
    if names[-1:] == ["**"]:
        return [*names, "*"]  # What is in the folder, and not a file of its name.
    is_plain = bool(names) and "*" not in names[-1] and "?" not in names[-1]
    return [*names, "**"] if is_plain else names


def _is_name(wanted: str, name: str) -> bool:
    """Brackets are first taken as they stand, since web frameworks name files `[id].tsx`."""
    if wanted == name:
        return True
    if ("*" in wanted or "?" in wanted) and _fits(wanted, name, "*", _is_character):
        return True
    has_set = "[" in wanted and ("*" in wanted or not wanted.startswith("["))
    return has_set and _fits(_with_sets(wanted), name, "*", _is_character)


def _with_sets(wanted: str) -> list[str]:
    """A name's characters, with each set such as `[a-z]` as one."""
    parts: list[str] = []
    *closed, rest = wanted.split("]")
    for piece in closed:
        before, bracket, members = piece.partition("[")
        parts += [*before, f"{bracket}{members}]"]
    return [*parts, *rest]


def _is_character(wanted: str, character: str) -> bool:
    if len(wanted) == 1:
        return wanted in ("?", character)
    is_negated = wanted[1] in "!^"
    members = wanted[1 + is_negated : -1]
    ranges = [members[place - 1 : place + 2] for place in range(1, len(members) - 1) if members[place] == "-"]
    is_listed = character in members and (character != "-" or members.count("-") > len(ranges))
    return (is_listed or any(each[0] <= character <= each[2] for each in ranges)) != is_negated


def _fits(wanted: Sequence[str], given: Sequence[str], star: str, is_same: Callable[[str, str], bool]) -> bool:
    """Whether the parts fit, with `star` for any number. Only the last star is tried again, to bound the work."""
    step = place = 0
    after_star = -1
    star_end = 0
    while place < len(given):
        if step < len(wanted) and wanted[step] == star:
            step += 1
            after_star, star_end = step, place
        elif step < len(wanted) and is_same(wanted[step], given[place]):
            step += 1
            place += 1
        elif after_star >= 0:
            star_end += 1
            step, place = after_star, star_end
        else:
            return False
    return all(part == star for part in wanted[step:])
