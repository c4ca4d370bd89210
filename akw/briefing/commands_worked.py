"""Which of a session's commands are worth running again: those that did something, and last ended well."""

from collections.abc import Iterable

from akw.hosts import event
from akw.hosts.event import Entry
from akw.shell import jobs

MAX_CHARS = 240  # Part of a command is of no use, so a longer one is left out.

_HOUSEKEEPING = frozenset("cd git gh rm rmdir mkdir mv cp touch chmod kill pkill sed".split())


def among(entries: Iterable[Entry]) -> list[str]:
    """The commands that worked, the latest first. Housekeeping comes last, since it is seldom done again."""
    judged: set[tuple[tuple[str, ...], ...]] = set()
    worked: list[str] = []
    housekeeping: list[str] = []
    for command, has_worked in _last_runs(entries).items():
        work = jobs.work_in(command)
        if work and work not in judged and has_worked:
            is_housekeeping = all(words[0] in _HOUSEKEEPING or words[1:2] == ("git",) for words in work)
            (housekeeping if is_housekeeping else worked).append(command)
        judged.add(work)
    return worked + housekeeping


def _last_runs(entries: Iterable[Entry]) -> dict[str, bool]:
    """Each short command, the latest first, and whether it last exited 0 and printed no error."""
    last_runs: dict[str, bool] = {}
    with_errors: set[str] = set()
    for entry in reversed(list(entries)):
        if entry.kind == event.ERROR_LINES:
            with_errors.add(entry.call_id)
        elif entry.kind in event.COMMANDS:
            command = entry.text.replace("\\\n", " ").strip()
            is_short = len(command) <= MAX_CHARS and "\n" not in command
            if is_short and entry.kind in (event.COMMAND, event.FAILED_COMMAND):
                last_runs.setdefault(command, entry.kind == event.COMMAND and entry.call_id not in with_errors)
            with_errors.discard(entry.call_id)  # Where a host gives no ids, an error is the nearest command's.
    return last_runs
