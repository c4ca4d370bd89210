"""Remembering which pages contradict which, since judging that is the slowest part of a briefing.

The file holds only numbers: a hash of the pages that were compared, and positions among them. It may be deleted.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Sequence

from akw.base import files, json_files
from akw.base.locations import Locations
from akw.vault.scan import stamp_of

_MAX_SETS = 50  # About one for each project.


class KnownRivals:
    """What is known of one set of pages. `compared` has, for each page, all that the answers depend on."""

    def __init__(self, locations: Locations, compared: Sequence[object]) -> None:
        self._path = os.path.join(locations.index, "contradictions.json")
        installed = stamp_of(*os.path.split(__file__))  # Another version may judge otherwise.
        self._key = hashlib.blake2b(ascii((installed, compared)).encode(), digest_size=16).hexdigest()
        self._positions = range(len(compared))
        self._sets = json_files.read_note(self._path)
        known = self._sets.pop(self._key, None)
        self._known = known if isinstance(known, dict) else {}

    def of(self, position: int) -> list[int] | None:
        """The positions of the pages that contradict the one at this position, or None if that is not known."""
        rivals = self._known.get(str(position))
        is_sound = isinstance(rivals, list) and all(type(each) is int and each in self._positions for each in rivals)
        return rivals if is_sound else None

    def note(self, position: int, rivals: list[int]) -> None:
        """Keep an answer, unless the folder is missing or cannot be written."""
        self._known[str(position)] = rivals
        latest = [*self._sets.items(), (self._key, self._known)][-_MAX_SETS:]
        with contextlib.suppress(OSError):
            files.write_atomic(self._path, json.dumps(dict(latest)).encode(), durable=False)
