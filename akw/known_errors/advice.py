"""Choosing, from the times that an error was met, the fix to tell of. A hook loads this, so it stays light."""

from __future__ import annotations

import functools

from akw.base import clock
from akw.known_errors.cache import Meeting
from akw.shell import programs, signature

NOT_MENDED = "not mended"

_MEETINGS_WEIGHED = 60
_FILES_NAMED = 3


class Advice:
    """What is known of one error. `source` is the meeting whose page to read."""

    def __init__(self, meetings: list[Meeting]) -> None:
        """`meetings` are the latest first, and at least one."""
        self.sessions = len({meeting.session_id for meeting in meetings})
        self.last_met = clock.local_day(meetings[0].time)
        self.first_met = clock.local_day(meetings[-1].time)
        # The meetings of one page have one time, and come in the page's order.
        latest_first = sorted(meetings, key=lambda meeting: meeting.time)[::-1]
        cases = [_Case(meeting) for meeting in latest_first[:_MEETINGS_WEIGHED]]
        best, self.worked_in = _best(cases)
        self.is_all_weighed = len(cases) == len(meetings)
        self.source = best.meeting
        self.turn = best.turn
        self.line = best.line
        self.command = best.command
        self.is_mended = self.worked_in > 0
        self.has_stopped_working = not self.is_mended and any(case.is_mended and case.steps for case in cases)
        """Whether it was once mended, by a fix that later did not help."""
        self.is_repeatable = self.is_mended and bool(best.steps)
        """Whether something was done about it. It may also have passed when run again."""
        self.fix = best.as_words(is_proven=self.worked_in > 1) if self.is_mended else NOT_MENDED
        self.in_vain = list(dict.fromkeys(command for case in cases for command in case.in_vain))
        """The commands after which it came again, from the latest session on."""


class _Case:
    """One meeting, with its fix as steps that can be compared with another's."""

    def __init__(self, meeting: Meeting) -> None:
        episode = meeting.episode()
        fix = episode["fix"] or {}
        self.meeting = meeting
        self.turn: int = episode["turn"]
        self.line: str = episode["lines"][meeting.place]
        self.command: str = episode["command"]
        self.is_mended = episode["fix"] is not None
        self.in_vain: list[str] = episode["tried"]
        self.tried = set(map(_step, self.in_vain))
        self._ran: list[str] = fix.get("ran", [])
        self._changed: str = fix.get("changed", "")
        self._edited: list[str] = fix.get("edited", [])
        self._said: str = fix.get("said", "")
        self.changed = _words(self._changed)
        self.commands = {_step(command) for command in [*self._ran, self._changed] if command}
        # Commands that name other folders or processes are other fixes. A change is the same in any command.
        done = {*map(_without_cd, self._ran), *filter(None, [_change(self.command, self._changed)])}
        self.steps = done or {f"edit {path}" for path in self._edited} or set(filter(None, [self._said]))

    def as_words(self, *, is_proven: bool) -> str:
        """The fix. Where its commands worked in several sessions, what else one of those did is left out."""
        parts = []
        if self._ran:
            parts.append("ran " + ", then ".join(f"`{command}`" for command in self._ran))
        if self._changed:
            parts.append(self._change_as_words())
        if parts and is_proven:
            return "; ".join(parts)
        if self._edited:
            more = len(self._edited) - _FILES_NAMED
            parts.append(f"edited {', '.join(self._edited[:_FILES_NAMED])}" + (f" and {more} more" if more > 0 else ""))
        if self._said:
            parts.append(f"the user said “{self._said}”")
        return "; ".join(parts) or "it passed when run again; no fix was seen"

    def _change_as_words(self) -> str:
        """The changed command. A look-up is next made of another file, so only what changed in it is told."""
        if self._changed == self.command:  # What differs may have been too long to keep.
            return "changed the command"
        if programs.only_reads(self.command):
            before, after = _unlike(self.command, self._changed), _unlike(self._changed, self.command)
            if before and after and after != self._changed:
                return f"used `{after}` instead of `{before}`"
        return f"used `{self._changed}` instead"


def _best(cases: list[_Case]) -> tuple[_Case, int]:
    """The case with the best fix, and the number of sessions in which that worked.

    A fix is as good as the least proven of its steps. One that later did not help is dropped, and so is a changed
    command that later met the error itself. With no fix, it is the latest case in which something was tried, and 0.
    """
    failed_since: set[str] = set()
    met_it_since: set[str] = set()
    standing = []
    for case in cases:
        has_failed = (case.commands and case.commands <= failed_since) or case.changed in met_it_since
        if case.is_mended and not has_failed:
            standing.append(case)
        met_it_since |= {_words(case.command)} - {"", *(later.changed for later in standing)}
        failed_since |= case.tried - {step for later in standing for step in later.commands}
    if not standing:
        return next((case for case in cases if case.in_vain), cases[0]), 0
    sessions_of: dict[str, set[str]] = {}
    for case in standing:
        for step in case.steps or {""}:
            sessions_of.setdefault(step, set()).add(case.meeting.session_id)

    def worked_in(case: _Case) -> int:
        return min(len(sessions_of[step]) for step in case.steps or {""})

    best = max(standing, key=lambda case: (bool(case.steps), worked_in(case), bool(case.commands), -len(case.steps)))
    return best, worked_in(best)


def _unlike(command: str, other: str) -> str:
    """The stages of a pipeline that another lacks, with FILE for each path that both name."""
    stages = " | ".join(stage for stage in command.split(" | ") if stage not in other.split(" | "))
    paths = {word for word in other.split()[1:] if "/" in word and word[0] not in "-'\"" and ">" not in word}
    return " ".join("FILE" if word in paths else word for word in stages.split())


def _step(command: str) -> str:
    """A command without the `cd` before it, or the paths and numbers in it."""
    return _words(_without_cd(command))


def _without_cd(command: str) -> str:
    return command.partition(" && ")[2] if command.startswith("cd /") and " && " in command else command


def _change(failed: str, changed: str) -> str:
    """The words that a changed command gained, or else those that it lost, or else all of them."""
    if not changed:
        return ""
    before, after = set(_step(failed).split()), set(_step(changed).split())
    return " ".join(sorted(after - before or before - after or after))


@functools.lru_cache(maxsize=1_000)  # Sessions repeat one another's commands.
def _words(command: str) -> str:
    return " ".join(signature.words_of(command))
