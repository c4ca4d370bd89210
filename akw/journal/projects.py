"""The projects that the journal knows. They register themselves, and are recognised again by their marks."""

import json
import os
import sqlite3

from akw.base import clock
from akw.base.checkout import Checkout
from akw.base.text import clean, shorten
from akw.journal.database import Database
from akw.redaction.redact import redact

# A project's id is made from its first mark in this order. Marks that every machine sees give every machine one id.
_SEED_ORDER = ("remote", "commit", "folder", "path")

NO_PLACE = os.path.join(os.sep, "unknown")
"""Stands for the parent of a folder of which only the name is known."""


class Project:
    """A repository, with all its worktrees and clones. Its name is unique."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.id: str = row["id"]
        self.name: str = row["name"]
        self.path: str = row["path"]
        self.tags: list[str] = json.loads(row["tags"])
        self.created_at: str = row["created_at"]
        self.metadata: dict[str, object] = json.loads(row["metadata"])


def named(db: Database, name_or_id: str) -> Project | None:
    """The project with this name or id, or the one that such a project was merged into."""
    if row := db.execute("SELECT * FROM projects WHERE id = ?", (name_or_id,)).fetchone():
        return Project(row)  # A hook need not pay for redacting an id.
    name = _tidy(name_or_id)
    row = db.execute("SELECT * FROM projects WHERE name = ?", (name,)).fetchone()
    return Project(row) if row else marked(db, f"alias:{name.lower()}")


def every(db: Database) -> list[Project]:
    """Every project, newest first."""
    return [Project(row) for row in db.execute("SELECT * FROM projects ORDER BY created_at DESC, rowid DESC")]


def find(db: Database, checkout: Checkout, name: str = "") -> Project | None:
    """The registered project of a folder, or the one that `name` or the folder's `.env` names."""
    name = name or checkout.named_project()
    if name:
        return named(db, name)
    return _recognise(db, checkout, checkout.marks())


def register(db: Database, checkout: Checkout, name: str = "") -> Project:
    """Find a project as `find` does, but add one that is new, and follow one that has moved."""
    name = name or checkout.named_project()
    marks = checkout.marks()
    project = named(db, name) if name else _recognise(db, checkout, marks)
    if name and project:
        return project
    own = _recognise(db, checkout, marks) if name else None
    if own and (is_fixed(db, own) or not checkout.is_git):
        return add(db, name, checkout.root, seed=_seed(name, marks))  # The folder stays its own project's.
    known_marks = marks_of(db, project) if project else marks
    if not any(mark.startswith("commit:") for mark in known_marks):
        commit = checkout.first_commit()
        if commit:
            marks.append(commit)
    marks.append(_path_mark(checkout.root))
    is_new = project is None
    if project is None:
        project = add(db, name or _name_of(checkout, marks), checkout.root, seed=_seed(name, marks))
        if own:
            join(db, own, project)
    elif checkout.is_git and not is_fixed(db, project):  # Until now, only transcripts told of it.
        set_path(db, project, checkout.root)
        if project.name.lower() not in _last_parts(known_marks, "remote:"):
            call(db, project, _name_of(checkout, marks))
    elif not os.path.isdir(project.path) and os.path.isdir(checkout.root):
        set_path(db, project, checkout.root)
    for mark in marks:
        add_mark(db, project, mark, take_over=mark.startswith("path:") or (is_new and mark.startswith("folder:")))
    return project


def add(db: Database, name: str, path: str, *, seed: str, project_id: str = "", created_at: str = "") -> Project:
    """Add a project, with an id made from `seed`. If another has the name, the start of the id is added to it."""
    project_id = project_id or id_from(seed)
    while named(db, project_id):
        project_id = id_from(project_id)
    name = _tidy(name) or "project"
    while named(db, name):
        name = f"{name}-{project_id[:4]}"
    row = db.execute(
        "INSERT INTO projects (id, name, path, created_at) VALUES (?, ?, ?, ?) RETURNING *",
        (project_id, name, clean(path), created_at or clock.now()),
    ).fetchone()
    return Project(row)


def id_for(checkout: Checkout) -> str:
    """The id that a folder's project gets when it is first registered."""
    marks = [*checkout.marks(), checkout.first_commit(), _path_mark(checkout.root)]
    return id_from(_seed(checkout.named_project(), list(filter(None, marks))))


def id_from(seed: str) -> str:
    import hashlib

    return hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:32]


def is_fixed(db: Database, project: Project) -> bool:
    """Whether more than transcripts tell of a project: akw saw its folder, or a person or another machine gave it."""
    from akw.base import layouts  # It is slow to load, and a hook that only looks a project up needs none.

    kinds = {mark.partition(":")[0] for mark in marks_of(db, project)}
    if "commit" in kinds or not project.path:
        return True
    query = "SELECT 1 FROM segments WHERE project_id = ? AND origin <> 'import'"
    is_own_folder = "folder" in kinds and ("remote" in kinds or not layouts.is_mount(project.path))
    was_seen = is_own_folder or db.execute(query, (project.id,)).fetchone() is not None
    # Without git, a worktree's folder is only what its removal left behind.
    if was_seen and ("remote" in kinds or not layouts.of(project.path).is_worktree):
        return True
    return is_chosen(db, project)


def is_chosen(db: Database, project: Project) -> bool:
    """Whether a person named a project, or merged another into it."""
    marks = marks_of(db, project)
    if any(mark.startswith("alias:") and f"former:{mark.removeprefix('alias:')}" not in marks for mark in marks):
        return True
    if f"derived:{project.id}" in marks or os.path.dirname(project.path) == NO_PLACE:
        return False
    # The id of one that was named comes from that name, or from agent-knowledge.
    own_ids = {id_from(seed) for seed in [_path_mark(project.path), *marks]}
    return project.id not in own_ids | set(map(id_from, own_ids))


def note_derived(db: Database, project: Project) -> None:
    """Note that no person named a project, since it may lose the mark that its id was made from."""
    add_mark(db, project, f"derived:{project.id}")


def is_in(checkout: Checkout, marks: list[str]) -> bool:
    """Whether a checkout is of the project with these marks, as far as can be told without starting git."""
    own = checkout.marks()
    return own[0] in marks if own else _path_mark(checkout.root) in marks


def has_remote(db: Database, project: Project) -> bool:
    return any(mark.startswith("remote:") for mark in marks_of(db, project))


def drop_mark(db: Database, mark: str) -> None:
    db.execute("DELETE FROM project_marks WHERE mark = ?", (clean(mark),))


def add_mark(db: Database, project: Project, mark: str, *, take_over: bool = False) -> None:
    """Make a mark lead to a project. One that leads to another is left alone, unless it is to be taken over."""
    verb = "REPLACE" if take_over else "IGNORE"
    db.execute(f"INSERT OR {verb} INTO project_marks VALUES (?, ?)", (clean(mark), project.id))


def sharing_a_mark(db: Database, marks: list[str]) -> Project | None:
    """The project that another machine's marks lead to."""
    for mark in sorted(marks, reverse=True):  # A remote comes before a commit.
        if mark.startswith("alias:"):
            continue
        project = marked(db, mark)
        if project and not _contradicts(marks, marks_of(db, project)):
            return project
    return None


def marks_of(db: Database, project: Project) -> list[str]:
    """Every mark that leads to a project, its aliases included."""
    return [row[0] for row in db.execute("SELECT mark FROM project_marks WHERE project_id = ?", (project.id,))]


def spellings(db: Database, project: Project) -> set[str]:
    """Each name and id that pages may know a project by, in lower case. Those from before a merge are included."""
    aliases = {mark.removeprefix("alias:") for mark in marks_of(db, project) if mark.startswith("alias:")}
    return {project.name.lower(), project.id.lower(), *aliases}


def set_details(db: Database, project: Project, tags: list[str], metadata: dict[str, object]) -> None:
    """Replace a project's tags and metadata."""
    project.tags = tags
    project.metadata = metadata
    query = "UPDATE projects SET tags = ?, metadata = ? WHERE id = ?"
    db.execute(query, (json.dumps(tags), json.dumps(metadata), project.id))


def merge(db: Database, source: Project, target: Project) -> int:
    """Give `target` all that is `source`'s, its name and id included. Returns how many segments moved."""
    query = "UPDATE segments SET project_id = ?, revision = revision + 1 WHERE project_id = ?"
    moved = db.execute(query, (target.id, source.id)).rowcount
    db.execute("UPDATE project_marks SET project_id = ? WHERE project_id = ?", (target.id, source.id))
    db.execute("DELETE FROM projects WHERE id = ?", (source.id,))
    for alias in (source.name, source.id):
        add_mark(db, target, f"alias:{alias.lower()}", take_over=True)
    set_details(db, target, list(dict.fromkeys(target.tags + source.tags)), source.metadata | target.metadata)
    return moved


def join(db: Database, source: Project, target: Project) -> None:
    """Merge two projects on evidence. Unlike a person's merge, it leaves `target` open to later evidence."""
    merge(db, source, target)
    for alias in (source.name, source.id):
        _add_former_name(db, target, alias)


def move_session(db: Database, group_id: str, source_id: str, target: Project) -> None:
    query = "UPDATE segments SET project_id = ?, revision = revision + 1 WHERE group_id = ? AND project_id = ?"
    db.execute(query, (target.id, group_id, source_id))


def call(db: Database, project: Project, name: str) -> None:
    """Give a project a better name, with a suffix if another has it. Pages that use the old name still count."""
    for candidate in (_tidy(name), f"{_tidy(name)}-{project.id[:4]}"):
        holder = named(db, candidate)
        if holder is None or holder.id == project.id:
            if candidate != project.name:
                _add_former_name(db, project, project.name)
                rename(db, project, candidate)
                db.execute("UPDATE segments SET revision = revision + 1 WHERE project_id = ?", (project.id,))
            return


def set_path(db: Database, project: Project, path: str) -> None:
    project.path = clean(path)
    db.execute("UPDATE projects SET path = ? WHERE id = ?", (project.path, project.id))


def rename(db: Database, project: Project, name: str) -> None:
    project.name = _tidy(name)
    db.execute("UPDATE projects SET name = ? WHERE id = ?", (project.name, project.id))


def _recognise(db: Database, checkout: Checkout, marks: list[str]) -> Project | None:
    """The project that a folder's marks lead to, or else its root commit or its path."""
    from akw.base import layouts

    for mark in marks:
        project = marked(db, mark)
        if project and (mark.startswith("remote:") or not _was_refilled(checkout, marks, marks_of(db, project))):
            return project
    commit = checkout.first_commit()
    # Weaker marks. Two repositories made from one starter share a root commit, and a path can be used again.
    for mark in filter(None, [commit, _path_mark(checkout.root)]):
        project = marked(db, mark)
        if project is None or _contradicts([*marks, commit], marks_of(db, project)):
            continue
        # At a container's path, even a remote of the same name is no fork unless a commit says so.
        if mark == commit or not (layouts.is_mount(checkout.root) and _differ(marks, marks_of(db, project), "remote:")):
            return project
    return None


def _was_refilled(checkout: Checkout, ours: list[str], theirs: list[str]) -> bool:
    """Whether a folder that is still the same one now holds another repository, as a container's may.

    A new remote alone may be a rename, and a new root commit alone an orphan branch.
    """
    from akw.base import layouts

    has_other_remote = _differ(ours, theirs, "remote:")
    if not has_other_remote and not layouts.is_mount(checkout.root):
        return False
    commit = checkout.first_commit()
    if _differ([commit], theirs, "commit:"):
        return True
    return has_other_remote and commit not in theirs and layouts.is_mount(checkout.root)


def _differ(ours: list[str], theirs: list[str], kind: str) -> bool:
    """Whether both lists have marks of this kind, and share none of them."""
    our_marks, their_marks = ({mark for mark in marks if mark.startswith(kind)} for marks in (ours, theirs))
    return bool(our_marks and their_marks) and our_marks.isdisjoint(their_marks)


def _name_of(checkout: Checkout, marks: list[str]) -> str:
    """The name for a checkout's project: its folder's, unless that is a container's or an app's name for it."""
    from akw.base import layouts

    layout = layouts.of(checkout.root)
    if layout.is_apps and layout.name:
        return layout.name
    if layout.is_worktree or layouts.is_mount(checkout.root):
        return min(_last_parts(marks, "remote:"), default=checkout.name)
    return checkout.name


def _add_former_name(db: Database, project: Project, name: str) -> None:
    """Add an alias, with a second mark which says that no person chose it."""
    for kind in ("alias", "former"):
        add_mark(db, project, f"{kind}:{name.lower()}", take_over=True)


def _contradicts(ours: list[str], theirs: list[str]) -> bool:
    """Whether both lists of marks have a root commit, or both a remote, and these differ."""
    for kind in ("commit:", "remote:"):
        our_names = _last_parts(ours, kind)
        their_names = _last_parts(theirs, kind)
        if our_names and their_names and our_names.isdisjoint(their_names):
            return True
    return False


def _last_parts(marks: list[str], kind: str) -> set[str]:
    """The marks of one kind, each from its last slash on. A fork's remote has another owner, but keeps the name."""
    return {mark.rpartition("/")[2] for mark in marks if mark.startswith(kind)}


def _seed(name: str, marks: list[str]) -> str:
    """What a new project's id is made from: the name that it was given, or else its best mark."""
    if name:
        return f"name:{name.lower()}"
    return min(marks, key=lambda mark: _SEED_ORDER.index(mark.partition(":")[0]))


def marked(db: Database, mark: str) -> Project | None:
    """The project that a mark leads to."""
    query = "SELECT projects.* FROM project_marks JOIN projects ON id = project_id WHERE mark = ?"
    row = db.execute(query, (clean(mark),)).fetchone()
    return Project(row) if row else None


def _path_mark(path: str) -> str:
    return f"path:{path}"


def _tidy(name: str) -> str:
    return shorten(redact(clean(name)), 100)


def folders_used(db: Database, project: Project) -> list[str]:
    """The folders in which the project's sessions ran."""
    query = "SELECT DISTINCT folder FROM segments WHERE project_id = ? AND folder <> ''"
    return [row[0] for row in db.execute(query, (project.id,))]
