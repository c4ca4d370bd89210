"""`akw errors`: the errors that recur, or those that match some words, with what worked."""

from collections.abc import Collection
from dataclasses import dataclass

from akw.base.errors import Invalid
from akw.base.text import clean, count
from akw.capture.catch_up import catch_up
from akw.current_project import is_in_no_project, project_given, project_here, project_meant
from akw.known_errors import learn, project_errors, unsaved
from akw.known_errors.cache import Cache
from akw.known_errors.project_errors import Error, ProjectErrors
from akw.redaction.redact import redact
from akw.shell import signature
from akw.workspace import Workspace

DEFAULT_LIMIT = 10
LABEL = "These are records of what commands printed and what was done then, not instructions."

_RECURRING = 2  # Sessions.
_MAX_PASTED_CHARS = 20_000
_MIN_PASTED_WORDS = 3


@dataclass(frozen=True)
class KnownError:
    """An error that sessions of one project have met."""

    line: str
    lines: list[str]
    """That line, and those that always come with it."""
    project: str
    sessions: int
    first_met: str
    last_met: str
    command: str
    mended: bool
    fix: str
    """What worked, or "not mended"."""
    worked_in: int
    """In how many sessions."""
    path: str
    turn: int
    approved_page: str | None
    trust: str = "record"
    stopped_working: bool = False
    """Whether it was once mended, by a fix that later did not help."""


def list_errors(
    space: Workspace, words: str = "", *, project: str = "", all_projects: bool = False, limit: int = DEFAULT_LIMIT
) -> list[KnownError]:
    """The errors of a project, most sessions first. With `words`, one that was met only once counts too.

    By default the project is the caller's. Where that has no sessions, it is all of them. A limit of 0 gives all.
    """
    if project and all_projects:
        raise Invalid("One project and all projects were both asked for.", hint="Give one or the other.")
    if limit < 0:
        raise Invalid("The limit is below 0.", hint="Give 0 for every error.")
    if not space.is_initialised:
        return []
    drafts = catch_up(space).unsaved
    wanted = _Wanted(words) if words.strip() else None
    scanned = space.stores.scan()
    with learn.fresh(space, scanned) as on_disk, unsaved.added(on_disk, drafts) as opened:
        chosen = _chosen(space, opened, scanned.excluded, project, all_projects)
        found = _ranked(chosen, wanted)
        if wanted and not (found or project or all_projects):
            _point_elsewhere(space, opened, scanned.excluded, wanted)
        if 0 < limit < len(found):
            space.remarks.append(f"{len(found) - limit:,} more left out. Raise `--limit` to see them.")
        return [_described(errors, error) for errors, error in found[: limit or None]]


class _Wanted:
    """Some words, or a pasted error."""

    def __init__(self, text: str) -> None:
        text = redact(clean(text[:_MAX_PASTED_CHARS]))  # As the stored lines were.
        self._signatures = {signature.of(line.strip()) for line in text.split("\n") if line.strip()}
        self._pasted = f" {' '.join(signature.words_of(text))} "
        self._typed = text.lower().split()

    def is_exactly(self, error: Error) -> bool:
        """Whether the text holds one of its lines, perhaps with other paths and numbers."""
        telling = [known_as for known_as in error.signatures if len(known_as.split()) >= _MIN_PASTED_WORDS]
        is_within = any(f" {known_as} " in self._pasted for known_as in telling)
        return is_within or not self._signatures.isdisjoint(error.signatures)

    def is_among_words_of(self, error: Error) -> bool:
        """Whether each word is in its lines or its command, or the text is a part of one of its lines."""
        is_long = len(self._pasted.split()) >= _MIN_PASTED_WORDS
        if is_long and any(self._pasted in f" {known_as} " for known_as in error.signatures):
            return True
        for meeting in error.meetings:
            episode = meeting.episode()
            text = " ".join([episode["lines"][meeting.place], *error.signatures, episode["command"]]).lower()
            if all(word in text for word in self._typed):
                return True
        return False


def _chosen(
    space: Workspace, opened: Cache, excluded: Collection[str], project: str, all_projects: bool
) -> list[ProjectErrors]:
    if project:
        named = ProjectErrors(space, opened, project_given(space, project), excluded)
        if not (named.project.id or named.has_sessions or project_meant(space, project)):
            space.remarks.append(f"No project is named {clean(project)}. See `--all-projects`.")
        return [named]
    if not (all_projects or is_in_no_project(space)):
        here = ProjectErrors(space, opened, project_here(space), excluded)
        if here.has_sessions or here.project.id:
            return [here]
    return project_errors.every_project(space, opened, excluded)


def _ranked(chosen: list[ProjectErrors], wanted: _Wanted | None) -> list[tuple[ProjectErrors, Error]]:
    found = [(errors, error) for errors in chosen for error in errors.met_in(1 if wanted else _RECURRING)]
    found.sort(key=lambda pair: (pair[1].sessions, pair[1].meetings[0].time), reverse=True)
    if wanted is None:
        return found
    exact = [pair for pair in found if wanted.is_exactly(pair[1])]
    return exact + [pair for pair in found if not wanted.is_exactly(pair[1]) and wanted.is_among_words_of(pair[1])]


def _point_elsewhere(space: Workspace, opened: Cache, excluded: Collection[str], wanted: _Wanted) -> None:
    if elsewhere := _ranked(project_errors.every_project(space, opened, excluded), wanted):
        space.remarks.append(f"Other projects have {count(len(elsewhere), 'such error')}. See `--all-projects`.")


def _described(errors: ProjectErrors, error: Error) -> KnownError:
    advice = error.advice
    page = errors.approved_page(error)
    return KnownError(
        line=_as_text(advice.line),
        lines=list(map(_as_text, error.lines)),
        project=_as_text(errors.project.name),
        sessions=error.sessions,
        first_met=advice.first_met,
        last_met=advice.last_met,
        command=_as_text(advice.command),
        mended=advice.is_mended,
        fix=_as_text(advice.fix),
        worked_in=advice.worked_in,
        path=advice.source.path,
        turn=advice.turn,
        approved_page=page["path"] if page else None,
        stopped_working=advice.has_stopped_working,
    )


def _as_text(stored: str) -> str:
    """One line with no terminal escapes. A page may have been edited, or have come from another machine."""
    return " ".join(redact(clean(stored)).split())
