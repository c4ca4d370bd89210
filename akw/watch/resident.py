"""What a process that stays running keeps between requests: the open index, the model, and a followed scan."""

from typing import Any

from akw.base.locations import Locations
from akw.search import refresh
from akw.watch.follower import Follower
from akw.workspace import Workspace


class Resident:
    """For one thread at a time. It holds no lock, so other commands work beside it."""

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.follower = Follower(locations.vault)
        self._stores: dict[str, Any] = {}

    def close(self) -> None:
        self.follower.close()
        while self._stores:
            self._stores.popitem()[1].close()

    def lend(self, space: Workspace) -> Workspace:
        space.scanner, space.lent = self.follower.current, self._stores
        return space

    def refresh(self, space: Workspace) -> int:
        """Returns how many pages the index now has."""
        return refresh.with_index(self.lend(space), lambda index: index.totals.pages)
