"""The workspace that every operation takes: who is acting, in which folder, and on which data folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from akw import hosts
from akw.base import clock
from akw.base.errors import NotFound
from akw.base.locations import Locations, is_inside
from akw.base.settings import Settings
from akw.base.source import Source
from akw.journal import append, database, drafts, sessions
from akw.journal.database import Database
from akw.vault import exclusions, place
from akw.vault.guard import Actor
from akw.vault.scan import PAGE_ENDINGS, READ_ENDINGS, Scan, scan

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from akw.base.identity import Identity
    from akw.index.index import Index
    from akw.vault.store import Vault


class Closable(Protocol):
    def close(self) -> None: ...


Kept = TypeVar("Kept", bound=Closable)


class Stores:
    """What is slow to open, such as the index. Watch, web and MCP keep one between requests. It holds no lock.

    `scanner` lists the vault's pages where that is quicker than a walk, and `source_scanner` the sources' notes.
    `connect` hands over a DuckDB connection that was started ahead of time.
    """

    def __init__(
        self,
        locations: Locations,
        *,
        scanner: Callable[[], Scan] | None = None,
        source_scanner: Callable[[Sequence[Source]], Scan] | None = None,
        connect: Callable[[], DuckDBPyConnection] | None = None,
    ) -> None:
        self._locations = locations
        self._scanner = scanner
        self._source_scanner = source_scanner
        self._connect = connect
        self._kept: dict[str, Any] = {}

    def close(self) -> None:
        """Close what is open. It is opened again when it is next used."""
        while self._kept:
            _, store = self._kept.popitem()
            store.close()

    def keep(self, name: str, make: Callable[[], Kept]) -> Kept:
        """The store of this name, which `make` opens the first time."""
        if name not in self._kept:
            self._kept[name] = make()
        store: Kept = self._kept[name]
        return store

    @property
    def index(self) -> Index:
        """The index as it is, which may be behind the vault. `search.refresh` brings it up to date."""
        from akw.index.index import Index

        return self.keep("index", lambda: Index(self._locations, self._connect() if self._connect else None))

    def scan(self) -> Scan:
        """The vault's pages as they are now, and which of them Obsidian's settings exclude."""
        found = self._scanner() if self._scanner else scan(self._locations.vault, endings=READ_ENDINGS)
        return exclusions.mark(found, {"": self._locations.vault})

    def scan_of(self, folder: str) -> Scan:
        """The Markdown pages in one folder. A process that follows the vault knows them without a look at the disk."""
        if not self._scanner:
            return scan(self._locations.vault, folder)
        prefix = f"{folder}/"
        stamps = self._scanner().stamps.items()
        return Scan({path: stamp for path, stamp in stamps if path.startswith(prefix) and path.endswith(PAGE_ENDINGS)})

    def scan_sources(self, sources: Sequence[Source]) -> Scan:
        """The notes of these sources as they are now, and which of them Obsidian's settings exclude."""
        from akw.vault.source_scan import scan_sources

        found = self._source_scanner(sources) if self._source_scanner else scan_sources(self._locations, sources)
        return exclusions.mark(found, {source.prefix: source.folder for source in sources})


def agent_actor(host_name: str, session_id: str, *, is_curator: bool = False) -> Actor:
    """The agent of a host's session. `session_id` is "" where the host does not tell."""
    return Actor(host_name, is_curator, session_id or _named_group(), is_agent=True, host_session=session_id)


def person_actor() -> Actor:
    """The person at the keyboard, who is the curator."""
    return Actor("curator", True, _named_group())


def calling_actor(locations: Locations, folder: str, *, as_curator: bool = False) -> Actor:
    """Whoever runs this process. An agent is the curator if it says so, or if it was started inside the vault."""
    agent = hosts.calling_agent()
    if agent is None:
        return person_actor()
    return agent_actor(*agent, is_curator=as_curator or is_inside(folder, locations.vault))


class Workspace:
    """One caller's view of one data folder. Its actor, folder and stores are fixed when it is made.

    By default the actor is whoever runs this process, and the folder is the working one. Stores that are passed in
    stay open when the workspace closes. `wait` is how many seconds to wait for a lock. `project` names the caller's
    project in place of its folder's, as `AKW_PROJECT` does.
    """

    def __init__(
        self,
        locations: Locations,
        *,
        actor: Actor | None = None,
        folder: str = "",
        stores: Stores | None = None,
        wait: float = 15,
        project: str = "",
    ) -> None:
        clock.follow_zone()  # Watch, web and MCP make a workspace for each request.
        self.locations = locations
        self.folder = folder or working_folder()
        self.actor = actor or calling_actor(locations, self.folder)
        self.stores = stores or Stores(locations)
        self.wait = wait
        self.project = project
        self.remarks: list[str] = []
        """What the caller should know beside the result."""
        self.project_roots: dict[str, str] = {}
        """The answers that `current_project.root_of` has given so far."""
        self._owns_stores = stores is None
        self._journal: Database | None = None
        self._reader: Database | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close what is open. It is opened again when it is next used."""
        self._close_journal()
        if self._owns_stores:
            self.stores.close()

    def derive(self, *, actor: Actor | None = None, folder: str = "", project: str = "") -> Workspace:
        """A workspace for another actor, folder or project, which shares this one's stores and remarks."""
        other = Workspace(
            self.locations,
            actor=actor or self.actor,
            folder=folder or self.folder,
            stores=self.stores,
            wait=self.wait,
            project=project,
        )
        other.remarks = self.remarks
        return other

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.locations.settings)

    def sources(self) -> list[Source]:
        """The sources that the settings name now. A workspace may stay open while one is added or removed."""
        return Settings(self.locations.settings).sources

    @cached_property
    def identity(self) -> Identity:
        """The person and the machine. Finding them runs git, so only an approval or a sync asks."""
        from akw.base import identity

        return identity.here(self.settings, (self.locations.vault, self.folder))

    @property
    def approver(self) -> str:
        """Whom an approval names. An agent that acts as the curator is named too, since no person pressed the key."""
        return f"{self.identity}, through {self.actor.name}" if self.actor.is_agent else str(self.identity)

    @property
    def sandbox_hint(self) -> str:
        """How to let the calling agent's shell write the data folder and the vault, or ""."""
        if not self.actor.is_agent or self.actor.name not in hosts.names_with(hosts.SETUP):
            return ""
        folders = [self.locations.data, *([self.locations.vault] if self.locations.is_vault_elsewhere else [])]
        quoted = " and ".join(f'"{folder}"' for folder in folders)
        return hosts.load_setup(self.actor.name).SANDBOX_HINT.format(folders=quoted)

    @property
    def is_initialised(self) -> bool:
        locations = self.locations
        return os.path.isdir(locations.vault) or os.path.exists(locations.journal) or locations.is_vault_elsewhere

    def require_initialised(self) -> None:
        """Raise unless there is a vault, and it can be used now."""
        place.require(self.locations)
        if not self.is_initialised:
            raise NotFound(f"There is no vault in {self.locations.data} yet.", hint="Run `akw init`.")

    @property
    def journal(self) -> Database:
        """The journal, for writing. It is created if need be."""
        if self._journal is None:
            self._journal = database.connect(self.locations, wait=self.wait)
        return self._journal

    @property
    def reader(self) -> Database:
        """The journal, for reading. This works in a read-only sandbox, and creates nothing."""
        if self._journal is not None:
            return self._journal
        if self._reader is None:
            self._reader = database.connect_read_only(self.locations)
        return self._reader

    def read_from(self, stand_in: Database) -> None:
        """Read from a stand-in from now on, because the journal cannot be used."""
        self._close_journal()
        self._reader = stand_in

    @cached_property
    def vault(self) -> Vault:
        from akw.vault.store import Vault

        return Vault(self.locations, lambda: self.journal, self.actor, wait=self.wait, warnings=self.remarks)

    def own_segment(self) -> int | None:
        """The id of the calling agent's live segment, if it has one."""
        if self.actor.group_id:
            segment = append.latest_segment(self.reader, self.actor.group_id)
            return segment["id"] if segment and segment["ended_at"] is None else None
        if self.actor.is_agent:
            # Its host gives no session id, so its latest open segment in this folder stands in.
            for running in sessions.still_open(self.reader):
                if running.agent == self.actor.name and is_inside(self.folder, running.folder):
                    return running.id
        return None

    def own_drafts(self) -> list[str]:
        """The pages of the calling agent's live segment, which it has no need to be told about."""
        segment_id = self.own_segment()
        if segment_id is None:
            return []
        return [record.path for record in drafts.of_segment(self.reader, segment_id)]

    def _close_journal(self) -> None:
        for db in (self._reader, self._journal):  # The last to close empties the log, and only a writer can.
            if db is not None:
                db.close()
        self._journal = self._reader = None


def working_folder() -> str:
    """The process's folder, or home if that has been deleted."""
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.path.expanduser("~")


def _named_group() -> str | None:
    return os.environ.get("AKW_GROUP_ID") or None
