"""Which project each imported session goes to, and whether it is wanted at all."""

import functools
import os
import re
from typing import NamedTuple

from akw.base import layouts
from akw.base.checkout import Checkout
from akw.capture import ignore, privacy
from akw.hosts.history_files import Source
from akw.hosts.transcript import Session
from akw.importer import survey
from akw.importer.kept_steps import KeptSteps
from akw.importer.survey import Sighting
from akw.journal import append, database, notes, projects, regroup
from akw.journal.database import Database
from akw.journal.projects import Project
from akw.journal.traces import Trace
from akw.vault import tombstones
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace


class Choice(NamedTuple):
    """Whether a session is wanted, and the project that it goes to."""

    is_wanted: bool
    project_id: str | None = None
    is_forgotten: bool = False
    """Whether it is new to the journal, and began before a project that it belongs to was forgotten."""


class Places:
    """Chooses the projects of one import's sessions, and registers those that are wanted."""

    def __init__(self, space: Workspace, db: Database, only_project: str, removed: Tombstones) -> None:
        self._space = space
        self._db = db
        self._only_project = only_project
        self._removed = removed
        self._choices: dict[str, Choice] = {}
        self._checkout = functools.cache(Checkout)

    def survey(self, changed: list[Source], every: list[Source], kept: KeptSteps) -> None:
        """Decide on every session in the changed files, and regroup the stored ones by what the files show."""
        sightings = survey.sightings(changed, kept)
        sightings += self._forgotten_sightings(sightings, every, {source.path for source in changed})
        for folder in {each.folder for each in sightings if os.path.isabs(each.folder)}:
            self._checkout(folder).first_commit()  # Asks git now, so that hooks do not wait for it.
        with database.transaction(self._db):
            self._choose(sightings)

    def choice_for(self, session: Session, first_at: str) -> Choice:
        """The choice for a session. Call it inside a transaction."""
        if session.id not in self._choices:  # Its file has grown since the survey.
            self._choose([survey.sighting_of(session, first_at)])
        return self._choices[session.id]

    def _forgotten_sightings(self, new: list[Sighting], every: list[Source], changed: set[str]) -> list[Sighting]:
        """The sessions that were forgotten, if a new one is old enough to have been forgotten with its project.

        Only their transcripts still show which files and branches that project had.
        """
        until = max(self._removed.projects.values(), default="")
        old = [privacy.scrub_id(each.session_id) for each in new if each.started_at <= until]
        if all(append.latest_segment(self._db, group_id) or self._removed.until(group_id) for group_id in old):
            return []
        unchanged = [source for source in every if source.path not in changed]
        return [each for each in survey.sightings(unchanged) if self._removed.until(privacy.scrub_id(each.session_id))]

    def _choose(self, sightings: list[Sighting]) -> None:
        for each in sightings:
            each.remotes = [remote for remote in each.remotes if self._may_be_stored(remote)]
            self._choices[each.session_id] = Choice(is_wanted=False)
        opted_out = functools.cache(self._is_opted_out)
        wanted = [each for each in sightings if not opted_out(each.folder, *each.remotes[:1])]
        nearby = self._nearby_checkouts(sightings)
        if nearby or self._only_project or self._space.settings.ignore:
            wanted, nearby = self._try_out(sightings, wanted, nearby)
        placed = self._place(wanted, nearby)
        for each in wanted:
            project = placed.get(each.session_id)
            is_forgotten = self._is_forgotten(each, project)
            self._choices[each.session_id] = Choice(True, project.id if project else None, is_forgotten)
            group_id = privacy.scrub_id(each.session_id)
            if each.remotes and not is_forgotten and not self._removed.until(group_id):
                notes.put_session_remotes(self._db, group_id, each.remotes)

    def _try_out(
        self, sightings: list[Sighting], wanted: list[Sighting], nearby: list[Checkout]
    ) -> tuple[list[Sighting], list[Checkout]]:
        """Narrow the sessions to those whose projects are wanted, and the checkouts to those that get one of them.

        It places all of them and then takes that back, so that nothing is kept of a project that is ignored.
        """
        self._db.execute("SAVEPOINT trial")
        try:
            placed = self._place(sightings, nearby)
            ignored = self._ignored_projects(sightings, placed)
            ids = {session_id: project.id for session_id, project in placed.items()}
            wanted = [each for each in wanted if ids.get(each.session_id) not in ignored]
            if self._only_project:
                chosen = self._chosen_projects(sightings, placed)
                wanted = [each for each in wanted if ids.get(each.session_id) in chosen]
            used = {ids.get(each.session_id) for each in wanted}
            owners = [(checkout, projects.find(self._db, checkout)) for checkout in nearby]
            return wanted, [checkout for checkout, owner in owners if owner and owner.id in used]
        finally:
            self._db.execute("ROLLBACK TO trial")
            self._db.execute("RELEASE trial")

    def _place(self, sightings: list[Sighting], nearby: list[Checkout]) -> dict[str, Project]:
        """Register the sessions' projects, and return them by session id. One with no folder has none."""
        register = functools.cache(lambda checkout: projects.register(self._db, checkout))
        located = [each for each in sightings if layouts.is_full_path(each.folder)]
        ids = {}
        traces = []
        for each in located:
            trace = _trace(each)
            checkout = self._present_checkout(each)
            if checkout:
                project = register(checkout)
                is_other = bool(each.remotes) and checkout.remotes().isdisjoint(each.remotes)
                if checkout.named_project():
                    ids[each.session_id] = project.id
                    continue
                if checkout.is_git:
                    trace.layout = layouts.Layout(*_tops(checkout, trace.layout), checkout.name)
                if not is_other and not layouts.is_mount(checkout.root):
                    trace.fixed_to = project.id
            traces.append(trace)
        for checkout in nearby:
            register(checkout)
        settled = regroup.settle(self._db, traces, self._forgotten_until)
        for each in sightings:
            if layouts.is_full_path(each.folder):
                ids.setdefault(each.session_id, settled.get(privacy.scrub_id(each.session_id), ""))
            elif each.folder:  # A host may give only the folder's name.
                place, name = _stand_in(each.folder)
                ids[each.session_id] = projects.register(self._db, Checkout(place), name).id
        by_id = {project_id: projects.named(self._db, project_id) for project_id in set(ids.values())}
        return {session_id: found for session_id in ids if (found := by_id[ids[session_id]])}

    def _present_checkout(self, sighting: Sighting) -> Checkout | None:
        """The checkout in a session's folder, unless the folder is gone or is only what a repository left behind."""
        if not os.path.isabs(sighting.folder):
            return None
        checkout = self._checkout(sighting.folder)
        if checkout.is_git or checkout.named_project():
            return checkout
        was_repository = bool(sighting.remotes) or layouts.of(sighting.folder).is_worktree
        return checkout if os.path.isdir(sighting.folder) and not was_repository else None

    def _nearby_checkouts(self, sightings: list[Sighting]) -> list[Checkout]:
        """Repositories that may be those of folders that are gone: the ones beside them, ignored or asked for."""
        folders = ignore.folders_named(self._space.settings.ignore)
        if self._only_project:
            folders.append(os.path.realpath(self._only_project))
        for folder in {each.folder for each in sightings if os.path.isabs(each.folder)}:
            if not self._checkout(folder).is_git:
                parent, name = os.path.split(layouts.of(folder).home)
                folders += [os.path.join(parent, name[: end.start()]) for end in re.finditer(r"(?<=.)[-_.\d]|$", name)]
        return [self._checkout(each) for each in sorted(set(folders)) if os.path.exists(os.path.join(each, ".git"))]

    def _is_opted_out(self, folder: str, remote: str = "") -> bool:
        place, name = (folder, "") if os.path.isabs(folder) else _stand_in(folder)
        address = f"https://{remote}" if remote else ""
        return privacy.is_opted_out(self._space.locations, self._space.settings, self._db, place, name, address)

    def _ignored_projects(self, sightings: list[Sighting], placed: dict[str, Project]) -> set[str]:
        """The ids of the projects that `ignore` covers, or one of whose own folders it names."""
        entries = self._space.settings.ignore
        by_id = {project.id: project for project in placed.values()}
        ignored = {each for each in by_id if ignore.covers_project(entries, self._db, by_id[each])}
        for each in sightings:
            if each.session_id in placed and ignore.names_repository(entries, each.folder):
                ignored.add(placed[each.session_id].id)
        return ignored

    def _chosen_projects(self, sightings: list[Sighting], placed: dict[str, Project]) -> set[str]:
        """The ids of the projects that `--project` means, by one of their names or folders."""
        chosen = self._only_project
        if named := projects.named(self._db, chosen):
            return {named.id}
        path = os.path.realpath(chosen)
        if os.path.exists(os.path.join(path, ".git")) and (there := projects.find(self._db, self._checkout(path))):
            return {there.id}
        found = set()
        for each in sightings:
            layout = layouts.of(each.folder)
            names = (layout.name.lower(), os.path.basename(layout.top).lower())
            is_meant = chosen.lower() in names or path in (os.path.realpath(each.folder), layout.home)
            if is_meant and each.session_id in placed:
                found.add(placed[each.session_id].id)
        return found

    def _is_forgotten(self, sighting: Sighting, project: Project | None) -> bool:
        if not project or not self._removed.projects:
            return False
        if append.latest_segment(self._db, privacy.scrub_id(sighting.session_id)):
            return False
        # Another machine, or a journal that was lost, may have known the project under an id made from any of these.
        seeds = [f"path:{sighting.folder}", *projects.marks_of(self._db, project)]
        ids = projects.spellings(self._db, project) | {projects.id_from(seed) for seed in seeds}
        return sighting.started_at <= max(map(self._forgotten_until, ids))

    def _forgotten_until(self, project_id: str) -> str:
        return self._removed.projects.get(tombstones.key(project_id), "")

    def _may_be_stored(self, remote: str) -> bool:
        return self._removed.scrub(privacy.scrub_id(remote)) == remote


def _trace(sighting: Sighting) -> Trace:
    folder = layouts.with_slashes(sighting.folder)
    trace = Trace(folder, layouts.of(folder), sighting.remotes, sighting.branch, lambda: sighting.files)
    trace.session_id = privacy.scrub_id(sighting.session_id)
    trace.started_at = sighting.started_at
    return trace


def _tops(checkout: Checkout, layout: layouts.Layout) -> tuple[str, str]:
    """The top of a session's working tree, which may be a removed worktree inside the checkout, and of the main one."""
    top = layout.top if layout.is_worktree else layouts.with_slashes(checkout.top)
    return top, layouts.with_slashes(checkout.root)


def _stand_in(folder: str) -> tuple[str, str]:
    """A place and a name for a folder that has no path on this system."""
    name = layouts.plain(folder).name
    return os.path.join(projects.NO_PLACE, name), name
