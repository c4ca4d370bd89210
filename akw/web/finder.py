"""Looking for new lessons and pitfalls without holding a view up.

In a large vault one changed page can make that take many seconds, so there it runs in a process of its own.
"""

import subprocess
import sys

from akw.base.locations import Locations
from akw.capture.catch_up import catch_up
from akw.review import inbox
from akw.workspace import Workspace

_LARGE_VAULT = 1_000  # Pages.


class Finder:
    """Brings the inbox's found proposals up to date, with one look at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._looked_at: int | None = None
        """The scan's revision when the last look began."""

    def look(self, space: Workspace) -> None:
        """Look if a page has changed. What a look in the background finds shows as a change to the vault."""
        catch_up(space)
        scanned = space.stores.scan()
        is_running = self._process is not None and self._process.poll() is None
        if is_running or scanned.revision == self._looked_at:
            return
        self._looked_at = scanned.revision
        if len(scanned.stamps) < _LARGE_VAULT:
            inbox.add_found(space)
        else:
            command = [sys.executable, "-P", "-m", __name__, space.locations.data]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)

    def close(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()


if __name__ == "__main__":
    with Workspace(Locations(sys.argv[1])) as own_space:
        inbox.add_found(own_space)
