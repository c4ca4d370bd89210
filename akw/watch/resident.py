"""What a process that stays running keeps between requests: the open index, the model, and a followed scan."""

from akw.base.locations import Locations
from akw.search import refresh, trust
from akw.search.source_index import with_sources
from akw.vault.guard import Actor
from akw.watch.follower import Follower
from akw.watch.source_follower import SourceFollower
from akw.workspace import Stores, Workspace


class Resident:
    """The open stores of one data folder, for one thread at a time. It holds no lock, so commands work beside it."""

    def __init__(self, locations: Locations) -> None:
        self.locations = locations
        self.follower = Follower(locations.vault)
        self.source_follower = SourceFollower(locations)
        self.stores = Stores(locations, scanner=self.follower.current, source_scanner=self.source_follower.current)

    def close(self) -> None:
        self.follower.close()
        self.source_follower.close()
        self.stores.close()

    def workspace(self, folder: str = "", actor: Actor | None = None) -> Workspace:
        """A workspace for one request, on the stores that are kept open."""
        self.follower.move_to(self.locations.vault)
        return Workspace(self.locations, actor=actor, folder=folder, stores=self.stores)


def refresh_index(space: Workspace) -> int:
    """Bring the index up to the pages on disk, the sources' too. Returns how many pages it has."""
    with refresh.index_of_disk(space) as own, with_sources(space, own) as index:
        trust.successors_in(index)  # The index remembers them for the next search.
        return index.totals.pages
