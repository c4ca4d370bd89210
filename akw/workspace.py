"""Who is acting, where, with which settings, and the stores, each opened when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from akw import hosts
from akw.base.checkout import Checkout
from akw.base.errors import Invalid, NotFound
from akw.base.locations import Locations, is_inside, named_project
from akw.base.settings import Settings
from akw.base.text import clean, closest
from akw.journal import append, database, drafts, projects, sessions
from akw.journal.database import Database
from akw.vault import filenames
from akw.vault.guard import Actor
from akw.vault.scan import Scan

if TYPE_CHECKING:
    from akw.vault.store import Vault


class Closable(Protocol):
    def close(self) -> None: ...


Kept = TypeVar("Kept", bound=Closable)


@dataclass(frozen=True)
class Scope:
    """A project, as pages know it."""

    name: str
    id: str
    """Empty if it is not registered."""
    spellings: frozenset[str]

    def holds(self, *names_or_ids: str) -> bool:
        return any(name.lower() in self.spellings for name in names_or_ids)


class Workspace:
    """One caller's view of one data folder. Operations take it as their first argument."""

    def __init__(
        self,
        locations: Locations,
        *,
        folder: str = "",
        agent: tuple[str, str] | None = None,
        as_curator: bool = False,
        wait: float = 15,
    ) -> None:
        """`agent` is a host's name and its session id; without it, the environment tells whether an agent calls."""
        self.locations = locations
        self.folder = folder or _working_folder()
        self.as_curator = as_curator
        self.is_only_an_agent = False
        """Whether an agent stays one even inside the vault."""
        self.wait = wait
        self.remarks: list[str] = []
        """What the caller should know beside the result."""
        self._agent = agent or hosts.calling_agent()
        self._kept: dict[str, Any] = {}
        self._roots: dict[str, str] = {}
        self.scanner: Callable[[], Scan] | None = None
        """Gives the vault's pages without a walk, where a long-lived process follows them."""
        self.lent: dict[str, Any] | None = None
        """Where such a process keeps the stores that are slow to open, from one workspace to the next."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._kept:
            self._kept.popitem()[1].close()

    def keep(self, name: str, make: Callable[[], Kept]) -> Kept:
        """A store that is made once, and closed with the workspace."""
        held = self._holder(name)
        if name not in held:
            held[name] = make()
        kept: Kept = held[name]
        return kept

    def drop(self, name: str) -> None:
        if name in (held := self._holder(name)):
            held.pop(name).close()

    def _holder(self, name: str) -> dict[str, Any]:
        return self._kept if self.lent is None or name in ("journal", "reader") else self.lent

    def as_the_curator(self) -> Workspace:
        """Another workspace, for carrying out what a person decided elsewhere."""
        other = Workspace(self.locations, folder=self.folder, wait=self.wait)
        other._agent, other.scanner, other.lent = None, self.scanner, self.lent
        return other

    def act_as(self, host_name: str, session_id: str) -> None:
        """Take the caller to be this agent."""
        self._agent = host_name, session_id
        vars(self).pop("actor", None)

    @cached_property
    def settings(self) -> Settings:
        return Settings(self.locations.settings)

    @cached_property
    def actor(self) -> Actor:
        named_group = os.environ.get("AKW_GROUP_ID") or None
        if self._agent is None:
            return Actor("curator", True, named_group)
        is_curator = not self.is_only_an_agent and (self.as_curator or is_inside(self.folder, self.locations.vault))
        return Actor(self._agent[0], is_curator, self._agent[1] or named_group, is_agent=True)

    @property
    def host_session(self) -> str:
        """The session id that the agent's host gave, or ""."""
        return self._agent[1] if self._agent else ""

    @property
    def sandbox_hint(self) -> str:
        """How to let the calling agent's shell write the data folder, or ""."""
        known = self._agent and self._agent[0] in hosts.NAMES
        return hosts.load(self._agent[0]).SANDBOX_HINT.format(data=self.locations.data) if self._agent and known else ""

    @property
    def is_initialised(self) -> bool:
        return os.path.isdir(self.locations.vault) or os.path.exists(self.locations.journal)

    @property
    def journal(self) -> Database:
        """For writing. It is created if need be."""
        return self.keep("journal", lambda: database.connect(self.locations, wait=self.wait))

    @property
    def reader(self) -> Database:
        """For reading. It works in a sandbox, and creates nothing."""
        opened: Database | None = self._kept.get("journal")
        return opened or self.keep("reader", lambda: database.connect_read_only(self.locations))

    def read_from(self, db: Database) -> None:
        """Read from a stand-in for a journal that cannot be used."""
        self.drop("journal")
        self.drop("reader")
        self._kept["reader"] = db

    @cached_property
    def vault(self) -> Vault:
        from akw.vault.store import Vault

        return Vault(self.locations, lambda: self.journal, self.actor, wait=self.wait, warnings=self.remarks)

    def require_initialised(self) -> None:
        if not self.is_initialised:
            raise NotFound(f"There is no vault in {self.locations.data} yet.", hint="Run `akw init`.")

    def project_named(self, name: str) -> Scope:
        """It need not be registered on this machine, since pages may name it all the same."""
        return self._scope(projects.named(self.reader, name), name)

    def project_given(self, name: str) -> Scope:
        """As `project_named`, for a name that a person typed."""
        if meant := self.project_meant(name):
            self.remarks.append(f"No project is named {clean(name)}. Did you mean {meant}?")
        return self.project_named(name)

    def project_meant(self, name: str) -> str:
        """For a name that no project has, the registered one that it is close to, or ""."""
        if projects.named(self.reader, name):
            return ""
        return closest(name, [each.name for each in projects.every(self.reader)])

    def find_page(self, given: str) -> str:
        """A page's path, from that or from a link to it."""
        from akw.markdown import links
        from akw.vault import scan

        path = self.vault.resolve(given) if not given.startswith("[[") else ""
        if os.path.isfile(os.path.join(self.vault.root, path)):
            return path
        paths, target = scan.scan(self.vault.root).stamps, links.target_of(given).rstrip("/")
        resolver = links.Resolver(paths)
        if found := target and (resolver.resolve(target, "") or resolver.resolve(f"{target}/SKILL.md", "")):
            return self.vault.resolve(found)
        by_name = {links.name_of(each): each for each in paths}
        near = by_name.get(closest(links.name_of(target), by_name))
        hint = f"Did you mean {clean(near)}?" if near else "Find its path with `akw search`."
        raise NotFound(f"Page not found: {clean(given)}", hint=hint)

    def root_of(self, project: str) -> str:
        """Where a project's files are: the caller's own worktree if it is in one. "" if that is not known."""
        if project not in self._roots:
            known, is_here = projects.named(self.reader, project), self.project_here().holds(project)
            self._roots[project] = Checkout(self.folder).top if is_here else known.path if known else ""
        return self._roots[project]

    def project_here(self, *, register: bool = False) -> Scope:
        """The project that the caller works in."""
        named = named_project()
        segment = append.latest_segment(self.reader, self.actor.group_id) if self.actor.group_id else None
        checkout = Checkout(self.folder)
        if segment and segment["project_id"] and not named and is_inside(self.folder, segment["folder"]):
            project = projects.named(self.reader, segment["project_id"])
        elif register and not is_inside(self.folder, self.locations.vault):
            with database.transaction(self.journal):
                project = projects.register(self.journal, checkout, named)
        else:
            project = projects.find(self.reader, checkout, named)
        return self._scope(project, named or checkout.named_project() or checkout.name)

    @property
    def is_in_no_project(self) -> bool:
        """The vault itself is none."""
        return is_inside(self.folder, self.locations.vault) and not named_project()

    def own_project(self, otherwise: str = "set AKW_PROJECT") -> Scope:
        """The caller's project, for something that is to be written under it."""
        if self.is_in_no_project:
            raise Invalid("The vault is no project.", hint=f"Run this in the project's folder, or {otherwise}.")
        return self.project_here(register=True)

    def _scope(self, project: projects.Project | None, name: str) -> Scope:
        known = projects.spellings(self.reader, project) if project else {name.lower()}
        spellings = frozenset(known | set(map(filenames.slug, known))) - {""}
        return Scope(project.name, project.id, spellings) if project else Scope(name, "", spellings)

    def own_segment(self) -> int | None:
        """The calling agent's live segment."""
        if self.actor.is_agent and not self.actor.group_id:  # Its host does not tell, so the likeliest one stands in.
            running = (each for each in sessions.still_open(self.reader) if each.agent == self.actor.name)
            return next((each.id for each in running if is_inside(self.folder, each.folder)), None)
        segment = append.latest_segment(self.reader, self.actor.group_id) if self.actor.group_id else None
        return segment["id"] if segment and segment["ended_at"] is None else None

    def own_drafts(self) -> list[str]:
        """The pages of the calling agent's live segment, which it has no need to be told about."""
        segment_id = self.own_segment()
        return [] if segment_id is None else [record.path for record in drafts.of_segment(self.reader, segment_id)]


def _working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return os.path.expanduser("~")
