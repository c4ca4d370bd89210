"""A subagent's files and commands, which belong to the turn of its parent in which it made them."""

from collections.abc import Iterable, Iterator

from akw.hosts import event
from akw.hosts.transcript import Step

_KEPT = (*event.COMMANDS, event.FILE, event.REFUSED_FILE, event.COMMIT, event.PULL_REQUEST, event.REASON)


class Work:
    """What a session's subagents did. More may be added while the session's own steps are being read."""

    def __init__(self) -> None:
        self._waiting: list[Step] = []  # The earliest is last.

    def add(self, steps: Iterable[Step]) -> None:
        """Take a subagent's steps. Its prompts and replies are talk between agents, and are left out."""
        in_order = [*reversed(self._waiting), *(step for step in steps if step.kind in _KEPT)]
        self._waiting = sorted(in_order, key=lambda step: step.at)[::-1]

    def among(self, steps: Iterable[Step]) -> Iterator[Step]:
        """The parent's steps, with the subagents' between them by time."""
        previous = None
        for step in steps:
            while previous and self._waiting and self._waiting[-1].at < step.at:
                yield self._next_after(previous)
            yield step
            if step.kind == event.UNDONE:
                previous = None
            elif step.kind != event.COMPACTION:
                previous = step
        while previous and self._waiting:
            yield self._next_after(previous)

    def _next_after(self, previous: Step) -> Step:
        step = self._waiting.pop()
        row_id = f"subagent {step.at} {step.call_id}"
        return Step(previous.session, step.kind, step.text, step.at, call_id=step.call_id, row_id=row_id)
