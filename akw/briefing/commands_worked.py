"""Which of a session's commands are worth running again: those that did something, and last ended well."""

import os
import re
from collections.abc import Iterable

from akw.hosts import event
from akw.hosts.event import Entry

MAX_CHARS = 240  # Part of a command is of no use, so a longer one is left out.

_LOOK_UPS = frozenset(
    """
    [ ack ag akw awk basename bat cat cd cut date df diff dir dirname du echo egrep env fd file find grep head hexdump
    jq less ls nl od printenv printf ps pwd readlink realpath rg sed sleep sort stat tail test tr tree true type uniq
    wc whereis which whoami xxd get-childitem get-content get-location select-string select-object test-path
    """.split()
)
_GIT_LOOK_UP = (
    r"git(?: -C \S+| --no-pager)* (?:status|log|diff|show|blame|grep|ls-\w+|rev-\w+|cat-file|describe|reflog|shortlog"
    r"|merge-base|check-ignore|(?:stash|worktree) list"
    r"|(?:branch|remote|tag)(?: -[arvl]+| --show-current| --(?:list|contains|merged|sort).*)*$)"
    r"|gh \w+ (?:view|list|diff|status|checks)\b|command -v |\S+ (?:--version|--help)$"
)
_CHANGES_FILES = r"sed (?:.* )?-i|find .* -delete\b"
# A command's parts are what lies between its pipes and separators, outside quotes.
_PART = r"""(?:"(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|\d?>&\d|&>|[^|;&])++"""
_QUIETENED = r"\s*(?:\d?>&\d|[\d&]?>\s*/dev/null)"
# What may stand before a program: the shell's own words, a variable, or another program that runs it.
_BEFORE_PROGRAM = (
    r"^(?:(?:do|then|else|done|fi|if|time|sudo|command(?! -v)|\w+=\S*|xargs(?: -\S+)*|for \w+ in .*)(?:\s+|$))*"
    r"(?:(?!git |gh )\w+ (?=(?:git|gh|grep|rg|cat|ls)(?: |$)))?"
)
_HOUSEKEEPING = r"(?:cd|git|gh|rm|rmdir|mkdir|mv|cp|touch|chmod|kill|pkill|sed) "


def among(entries: Iterable[Entry]) -> list[str]:
    """The commands that worked, the latest first. Housekeeping comes last, since it is seldom done again."""
    seen: set[str] = set()
    judged: set[tuple[str, ...]] = set()
    worked: list[str] = []
    housekeeping: list[str] = []
    for entry in reversed(list(entries)):
        command = entry.text.replace("\\\n", " ").strip()
        if entry.kind not in (event.COMMAND, event.FAILED_COMMAND) or len(command) > MAX_CHARS or "\n" in command:
            continue
        if command in seen:
            continue
        seen.add(command)
        work = _work_in(command)
        if work and work not in judged and entry.kind == event.COMMAND:
            is_housekeeping = all(re.match(_HOUSEKEEPING, _from_program(part)) for part in work)
            (housekeeping if is_housekeeping else worked).append(command)
        judged.add(work)
    return worked + housekeeping


def _work_in(command: str) -> tuple[str, ...]:
    """What a command does, and where, however its output is filtered. One that only looks things up does nothing."""
    parts = [re.sub(_QUIETENED, "", part).strip() for part in re.findall(_PART, command)]
    work = [part for part in parts if not _is_look_up(_from_program(part))]
    folders = [part for part in parts if part.startswith("cd ")]
    return (*folders, *work) if work else ()


def _from_program(part: str) -> str:
    return re.sub(_BEFORE_PROGRAM, "", part, count=1)


def _is_look_up(part: str) -> bool:
    program = os.path.basename(part.partition(" ")[0]).lower()
    if program in _LOOK_UPS:
        return not re.match(_CHANGES_FILES, part)
    return not part or re.match(_GIT_LOOK_UP, part) is not None
