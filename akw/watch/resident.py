"""What a process that stays running keeps between requests: the open index, the model, and a followed scan."""

from akw.base.locations import Locations
from akw.search import refresh
from akw.watch.follower import Follower
from akw.workspace import Stores, Workspace


class Resident:
    """For one thread at a time. It holds no lock, so other commands work beside it."""

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.follower = Follower(locations.vault)
        self.stores = Stores(locations, scanner=self.follower.current)

    def close(self) -> None:
        self.follower.close()
        self.stores.close()

    def workspace(self, folder: str = "") -> Workspace:
        """A workspace for one request, on the stores that are kept open."""
        return Workspace(self.locations, folder=folder, stores=self.stores)


def refresh_index(space: Workspace) -> int:
    """Bring the index up to the pages on disk. Returns how many pages it has."""
    with refresh.index_of_disk(space) as index:
        return index.totals.pages
