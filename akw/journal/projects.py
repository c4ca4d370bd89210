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
    name = _tidy(name_or_id)
    row = db.execute("SELECT * FROM projects WHERE id = ? OR name = ?", (name_or_id, name)).fetchone()
    return Project(row) if row else _marked(db, f"alias:{name.lower()}")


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
    if name and _recognise(db, checkout, marks):
        return add(db, name, checkout.root, seed=_seed(name, marks))  # The folder stays its own project's.
    known_marks = marks_of(db, project) if project else marks
    if not any(mark.startswith("commit:") for mark in known_marks):
        commit = checkout.first_commit()
        if commit:
            marks.append(commit)
    marks.append(_path_mark(checkout.root))
    if project is None:
        project = add(db, name or checkout.name, checkout.root, seed=_seed(name, marks))
    elif not os.path.isdir(project.path) and os.path.isdir(checkout.root):
        project.path = clean(checkout.root)
        db.execute("UPDATE projects SET path = ? WHERE id = ?", (project.path, project.id))
    for mark in marks:
        add_mark(db, project, mark, take_over=mark.startswith("path:"))
    return project


def add(db: Database, name: str, path: str, *, seed: str, project_id: str = "", created_at: str = "") -> Project:
    """Add a project, with an id made from `seed`. If another has the name, the start of the id is added to it."""
    import hashlib

    project_id = project_id or hashlib.sha256(seed.encode(errors="replace")).hexdigest()[:32]
    while named(db, project_id):
        project_id = hashlib.sha256(project_id.encode()).hexdigest()[:32]
    name = _tidy(name) or "project"
    while named(db, name):
        name = f"{name}-{project_id[:4]}"
    row = db.execute(
        "INSERT INTO projects (id, name, path, created_at) VALUES (?, ?, ?, ?) RETURNING *",
        (project_id, name, clean(path), created_at or clock.now()),
    ).fetchone()
    return Project(row)


def add_mark(db: Database, project: Project, mark: str, *, take_over: bool = False) -> None:
    """Make a mark lead to a project. One that leads to another is left alone, unless it is to be taken over."""
    verb = "REPLACE" if take_over else "IGNORE"
    db.execute(f"INSERT OR {verb} INTO project_marks VALUES (?, ?)", (clean(mark), project.id))


def sharing_a_mark(db: Database, marks: list[str]) -> Project | None:
    """The project that another machine's marks lead to."""
    for mark in sorted(marks, reverse=True):  # A remote comes before a commit.
        if mark.startswith("alias:"):
            continue
        project = _marked(db, mark)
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


def rename(db: Database, project: Project, name: str) -> None:
    project.name = _tidy(name)
    db.execute("UPDATE projects SET name = ? WHERE id = ?", (project.name, project.id))


def _recognise(db: Database, checkout: Checkout, marks: list[str]) -> Project | None:
    """The project that a folder's marks lead to, or else its root commit or its path."""
    for mark in marks:
        if project := _marked(db, mark):
            return project
    commit = checkout.first_commit()
    # Weaker marks. Two repositories made from one starter share a root commit, and a path can be used again.
    for mark in filter(None, [commit, _path_mark(checkout.root)]):
        project = _marked(db, mark)
        if project and not _contradicts([*marks, commit], marks_of(db, project)):
            return project
    return None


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


def _marked(db: Database, mark: str) -> Project | None:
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
