"""The steps that the survey has read, kept in memory so that most transcripts are read only once."""

import pickle

from akw.hosts.transcript import Step

_MOST_BYTES = 64_000_000  # Files that come after this much are read again.


def pack(steps: list[Step], faults: list[str]) -> bytes:
    """A file's steps and faults, in a form that is small and passes between processes as it is."""
    return pickle.dumps((steps, faults))


def unpack(packed: bytes) -> tuple[list[Step], list[str]]:
    steps, faults = pickle.loads(packed)
    return steps, faults


class KeptSteps:
    """The packed steps of files, by path. Nothing in them is scrubbed."""

    def __init__(self) -> None:
        self._by_path: dict[str, bytes] = {}
        self._room = _MOST_BYTES

    def add(self, path: str, packed: bytes) -> None:
        if len(packed) <= self._room:
            self._by_path[path] = packed
            self._room -= len(packed)

    def take(self, path: str) -> bytes:
        """A file's packed steps, which are then forgotten. They are empty if it has to be read."""
        return self._by_path.pop(path, b"")
