"""Bringing the journal's projects in line with all that is known of where its sessions ran.

A project is fixed if akw has seen its folder, or if a person named or merged it. Any other was worked out from
transcripts, and is joined, split or renamed as more of them are read.
"""

import functools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from akw.base import layouts
from akw.base.checkout import Checkout
from akw.journal import kinship, notes, projects
from akw.journal.database import Database
from akw.journal.projects import Project
from akw.journal.traces import Repository, Trace


def settle(
    db: Database, incoming: Sequence[Trace] = (), forgotten_until: Callable[[str], str] = lambda _: ""
) -> dict[str, str]:
    """Sort the stored sessions, and these from transcripts, into projects. Call it inside a transaction.

    Returns the id of each session's project. `forgotten_until` gives that time for a project's id.
    """
    known = _Known(db, incoming)
    repositories = kinship.repositories(known.traces)
    inherited = _inheritance(repositories, known)
    users = Counter(folder for each in repositories for folder in {trace.folder for trace in each.traces})
    placed = dict(known.placed)
    targets = []
    for repository in repositories:
        target = _project_for(db, repository, inherited[repository], known, forgotten_until)
        # Moved into a project that was forgotten after it began, a session would be erased by the next sync.
        until = forgotten_until(target.id)
        kept = {trace.project_id for trace in repository.traces if trace.session_id and trace.started_at <= until}
        for trace in repository.traces:
            if trace.project_id not in ("", target.id) and trace.project_id in kept:
                placed[trace.session_id] = trace.project_id
                continue
            placed[trace.session_id] = target.id
            if trace.session_id and trace.project_id not in ("", target.id):
                projects.move_session(db, trace.session_id, trace.project_id, target)
            _mark(db, trace, target, known, is_shared=users[trace.folder] > 1 and bool(repository.remotes))
        targets.append((repository, target, [each for each in inherited[repository] if each.id not in kept]))
    for _, target, sources in targets:
        for source in sources:
            if source.id != target.id:
                projects.join(db, source, target)
    for repository, target, _ in targets:
        _name(db, repository, target)
    return placed


def project_of(db: Database, checkout: Checkout) -> Project | None:
    """The project whose sessions a checkout that is not registered would take over. Nothing is written."""
    remotes = _values(checkout.marks(), "remote:")
    layout = layouts.plain(checkout.root)
    own = Trace(layout.top, layout, remotes, fixed_to="unregistered", checkout=checkout)
    (repository,) = [each for each in kinship.repositories([own, *_Known(db, ()).traces]) if own in each.traces]
    holders = Counter(trace.project_id for trace in repository.traces if trace.project_id)
    return projects.named(db, holders.most_common(1)[0][0]) if holders else None


class _Known:
    """The journal's projects and sessions as traces, together with those from transcripts."""

    def __init__(self, db: Database, incoming: Sequence[Trace]) -> None:
        self._db = db
        self.projects = {project.id: project for project in projects.every(db)}
        self.marks = {project.id: projects.marks_of(db, project) for project in self.projects.values()}
        self.fixed = {project.id for project in self.projects.values() if projects.is_fixed(db, project)}
        self._chosen = {each for each in self.fixed if projects.is_chosen(db, self.projects[each])}
        self._folders = {each: self._folders_of(self.projects[each]) for each in self.projects}
        self.placed: dict[str, str] = {}
        """The projects of the sessions that a person's choice has placed. These are no evidence for others."""
        self.traces: list[Trace] = []

        unstored = {trace.session_id: trace for trace in incoming}
        for trace, is_imported in self._stored_sessions():
            if read := unstored.pop(trace.session_id, None):
                trace.remotes = read.remotes or trace.remotes
                trace.read_files = read.read_files
                trace.layout = read.layout
                trace.fixed_to = read.fixed_to
            self._add_stored(trace, is_imported=is_imported)
        for trace in unstored.values():
            self._add_new(replace(trace))
        used = {(trace.project_id, trace.folder) for trace in self.traces}
        for project in self.projects.values():
            self._add_project(project, used)

    def remotes(self, project_id: str) -> list[str]:
        return _values(self.marks[project_id], "remote:")

    def _folders_of(self, project: Project) -> set[str]:
        folders = _values(self.marks[project.id], "path:")
        if project.path and project.id not in self._chosen:
            folders.append(project.path)
        return set(map(layouts.with_slashes, folders))

    def _stored_sessions(self) -> list[tuple[Trace, bool]]:
        """A trace for each session, and whether only a transcript told of it."""
        query = """
            SELECT group_id, project_id, folder, branch, min(started_at), sum(origin <> 'import') FROM segments
            WHERE project_id IS NOT NULL GROUP BY group_id, project_id
        """
        remotes = notes.session_remotes(self._db)
        layout_of = functools.cache(layouts.of)
        found = []
        for session_id, project_id, folder, branch, started_at, seen_live in self._db.execute(query).fetchall():
            if layouts.is_full_path(folder):
                files = functools.partial(_changed_files, self._db, session_id)
                trace = Trace(layouts.with_slashes(folder), layout_of(folder), remotes.get(session_id, []), branch)
                trace.read_files = files
                trace.session_id = session_id
                trace.started_at = started_at
                trace.project_id = project_id
                found.append((trace, not seen_live))
        return found

    def _add_stored(self, trace: Trace, *, is_imported: bool) -> None:
        project = self.projects[trace.project_id]
        if project.id in self._chosen:
            self.placed[trace.session_id] = project.id
            if trace.folder != layouts.with_slashes(project.path) or trace.folder not in self._folders[project.id]:
                return
        # One that was filed by its path alone is placed afresh, since another repository may have had that path.
        is_by_path = is_imported and trace.folder in self._folders[project.id] and project.id not in self._chosen
        if project.id in self.fixed and not is_by_path:
            trace.fixed_to = project.id
            if self._contradicts(trace, project.id):
                trace.remotes = []
        self.traces.append(trace)

    def _add_new(self, trace: Trace) -> None:
        for project_id in sorted(self._chosen):
            if trace.folder in self._folders[project_id] and not self._contradicts(trace, project_id):
                self.placed[trace.session_id] = project_id
                return
        self.traces.append(trace)

    def _add_project(self, project: Project, used: set[tuple[str, str]]) -> None:
        """Add a trace for each of a project's folders. They stand in for sessions that have been removed."""
        remotes = self.remotes(project.id)
        folders = self._folders[project.id]
        if project.id not in self.fixed:
            for folder in sorted(folder for folder in folders if (project.id, folder) not in used):
                self.traces.append(Trace(folder, layouts.of(folder), remotes, project_id=project.id))
            return
        if project.id in self._chosen:
            folders = folders & {layouts.with_slashes(project.path)}
        for folder in sorted(folders) or [f"/{project.id}"]:
            checkout = Checkout(folder)
            is_there = checkout.is_git and projects.is_in(checkout, self.marks[project.id])
            layout = layouts.plain(checkout.root) if is_there else layouts.of(folder)
            trace = Trace(folder, layout, remotes, project_id=project.id, fixed_to=project.id)
            trace.checkout = checkout if is_there else None
            self.traces.append(trace)

    def _contradicts(self, trace: Trace, project_id: str) -> bool:
        remotes = self.remotes(project_id)
        return bool(trace.remotes and remotes) and set(remotes).isdisjoint(trace.remotes)


def _inheritance(repositories: list[Repository], known: _Known) -> dict[Repository, list[Project]]:
    """The projects that are not fixed, by the repository that gets their name and id, even if they are split."""
    claims: dict[str, Counter[Repository]] = defaultdict(Counter)
    for repository in repositories:
        for trace in repository.traces:
            if trace.project_id and trace.project_id not in known.fixed:
                claims[trace.project_id][repository] += 1
    inherited: dict[Repository, list[Project]] = defaultdict(list)
    for project_id, counts in sorted(claims.items()):
        remotes = set(known.remotes(project_id))
        alike = [each for each in counts if (each.remotes & remotes if remotes else not each.remotes)]
        inherited[max(alike or counts, key=counts.__getitem__)].append(known.projects[project_id])
    return inherited


def _project_for(
    db: Database, repository: Repository, inherited: list[Project], known: _Known, forgotten_until: Callable[[str], str]
) -> Project:
    if repository.fixed_to:
        return known.projects[repository.fixed_to]
    name = repository.name
    if inherited:
        sizes = Counter(trace.project_id for trace in repository.traces)
        return min(inherited, key=lambda each: (forgotten_until(each.id), each.name != name, -sizes[each.id]))
    path = _path_of(repository)
    seed = f"remote:{repository.remote}" if repository.remote else f"path:{path}"
    return projects.add(db, name, path, seed=seed)


def _mark(db: Database, trace: Trace, target: Project, known: _Known, *, is_shared: bool) -> None:
    """Make a session's remotes and folder lead to its project. A folder that repositories share leads to none."""
    if not trace.session_id:
        return
    marks = [f"remote:{remote}" for remote in trace.remotes]
    if not trace.fixed_to:
        marks.append(f"path:{trace.folder}")
    for mark in marks:
        holder = projects.marked(db, mark)
        if holder and holder.id in known.fixed:
            continue
        if is_shared and mark.startswith("path:"):
            if holder and projects.has_remote(db, holder):
                projects.drop_mark(db, mark)
        elif holder is None or holder.id != target.id:
            projects.add_mark(db, target, mark, take_over=True)


def _name(db: Database, repository: Repository, project: Project) -> None:
    """Give a project its repository's name. A fixed one only sheds the suffix that a namesake forced on it."""
    if not repository.fixed_to:
        projects.note_derived(db, project)
        projects.call(db, project, repository.name)
        projects.set_path(db, project, _path_of(repository))
    elif project.name.endswith(f"-{project.id[:4]}") and not projects.is_chosen(db, project):
        projects.call(db, project, project.name.rpartition("-")[0])


def _path_of(repository: Repository) -> str:
    layout = repository.layout
    return os.path.normpath(layout.top if layout.is_apps else layout.home)


def _changed_files(db: Database, session_id: str) -> list[str]:
    query = """
        SELECT DISTINCT text FROM segments JOIN turns ON segment_id = segments.id JOIN entries ON turn_id = turns.id
        WHERE group_id = ? AND kind = 'file'
    """
    return [row[0] for row in db.execute(query, (session_id,))]


def _values(marks: list[str], kind: str) -> list[str]:
    return sorted(mark.removeprefix(kind) for mark in marks if mark.startswith(kind))
