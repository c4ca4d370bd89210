"""The messages that a person types while Claude Code works.

Each waits in a queue. It then either opens a turn, as a row of its own, or is taken into the running turn. Older
transcripts tell of the second kind only in `queue-operation` rows, which also list the harness's own notices.
"""

from dataclasses import dataclass

from akw.hosts.claude import tools
from akw.hosts.json_lines import Row
from akw.hosts.payloads import text

_NOT_TYPED = ('{"task_id"', "/", "!")  # A notice of a task, a slash command, and a shell command.


@dataclass
class Queued:
    text: str
    at: str
    is_taken: bool = False
    """Whether it has left the queue for the running turn."""


class Queue:
    """The messages that were queued, and that no other row has given yet."""

    def __init__(self) -> None:
        self._messages: list[Queued] = []

    def follow(self, row: Row, at: str) -> None:
        """Do what a `queue-operation` row says was done."""
        operation = text(row, "operation")
        content = tools.text_of(row.get("content")).strip()
        waiting = [message for message in self._messages if not message.is_taken]
        if operation == "enqueue":
            self._messages.append(Queued(content, at))
        elif operation == "popAll":  # The person took them back to edit them.
            self._messages = [message for message in self._messages if message.is_taken]
        elif operation == "remove":
            if named := [message for message in waiting if content in ("", message.text)]:
                named[0].is_taken = True
        elif operation == "dequeue" and waiting and not _may_be_typed(waiting[0]):
            self._messages.remove(waiting[0])

    def strike(self, said: str) -> None:
        """Forget the messages that a row gives in full. One row may join several."""
        lines = f"\n{said.strip()}\n"
        self._messages = [message for message in self._messages if f"\n{message.text}\n" not in lines]

    def taken(self) -> list[Queued]:
        """Hand over the typed messages that the running turn has taken in."""
        taken = [message for message in self._messages if message.is_taken]
        self._messages = [message for message in self._messages if not message.is_taken]
        return list(filter(_may_be_typed, taken))

    def rest(self) -> list[Queued]:
        """Hand over all the typed messages, delivered or not."""
        rest = list(filter(_may_be_typed, self._messages))
        self._messages = []
        return rest


def _may_be_typed(message: Queued) -> bool:
    is_path = message.text.partition(" ")[0].count("/") > 1
    return bool(message.text) and (is_path or not message.text.startswith(_NOT_TYPED))
