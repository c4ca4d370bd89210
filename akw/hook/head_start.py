"""Showing a running `akw watch` the prompt as soon as the hook starts, so that it searches while the hook records.

The answer also tells whether the watch can be relied on for this prompt.
"""

import sys

from akw.base.locations import Locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akw.watch.client import Preview

_PEEKED_BYTES = 1 << 17  # The watch gets no head start on a longer payload.

_sent: "list[Preview]" = []


def give(locations: Locations, host_name: str) -> None:
    """Send the payload on stdin if it may hold a prompt. It stays there to be read."""
    try:
        if sys.stdin is None or sys.stdin.isatty():
            return
        sys.stdin = open(sys.stdin.fileno(), buffering=_PEEKED_BYTES, closefd=False)  # noqa: SIM115
        data = sys.stdin.buffer.peek()  # type: ignore[attr-defined]
    except OSError:  # The hook meets the same failure, and notes it.
        return
    if b'"prompt"' in data:
        preview(locations, host_name, data)


def preview(locations: Locations, host_name: str, data: bytes = b"") -> "Preview":
    """This process's one preview. If none was sent yet, this sends it."""
    from akw.watch.client import Preview

    if not _sent:
        _sent.append(Preview(locations.socket, host_name, data))
    return _sent[0]
