"""Proposing, as a pitfall, each error that keeps coming back and has a known fix."""

from collections.abc import Iterator

from akw.base.text import clean, count, shorten
from akw.current_project import project_named
from akw.known_errors import mentions, project_errors
from akw.known_errors.cache import Cache
from akw.known_errors.project_errors import Error, ProjectErrors
from akw.markdown import escape, links, syntax
from akw.redaction.redact import redact
from akw.review import proposal_page
from akw.review.found import NOT_NOW, Finding, Queue, is_ignored
from akw.vault import claim_text, session_page
from akw.vault.scan import Scan
from akw.workspace import Workspace

MIN_SESSIONS = 3


def update(space: Workspace, scanned: Scan, opened: Cache) -> None:
    """Bring every project's waiting pitfalls up to date. Where nothing can be written, they stay as they are."""
    if not space.settings.errors:
        return
    try:
        queue = Queue(space, scanned, mentions.PITFALL, mentions.of_a_pitfall)
        every = project_errors.every_project(space, opened)
        for name in queue.projects_waiting():
            if not any(errors.project.holds(name) for errors in every):  # Its sessions have gone.
                every.append(ProjectErrors(space, opened, project_named(space, name)))
        for errors in every:
            _offer(space, queue, errors)
    except NOT_NOW:
        pass


def update_project(space: Workspace, scanned: Scan, errors: ProjectErrors) -> int:
    """As `update`, for one project and a cache that is up to date. Returns by how many pages the inbox grew."""
    try:
        return _offer(space, Queue(space, scanned, mentions.PITFALL, mentions.of_a_pitfall), errors)
    except NOT_NOW:
        return 0


def _offer(space: Workspace, queue: Queue, errors: ProjectErrors) -> int:
    return 0 if is_ignored(space, errors.project) else queue.offer(errors.project, _findings(errors))


def _findings(errors: ProjectErrors) -> Iterator[Finding]:
    for error in errors.costliest(MIN_SESSIONS):
        if error.advice.is_repeatable and not errors.approved_page(error):
            yield _finding(error)


def _finding(error: Error) -> Finding:
    advice = error.advice
    lines = [redact(clean(line)) for line in error.lines]
    fix = redact(clean(advice.fix))
    paragraphs = [
        f"This error came up in {count(error.sessions, 'session')}. "
        f"What worked in {advice.worked_in} of them: {_in_markdown(fix)}.",
        escape.code("\n".join(lines)),
    ]
    if advice.command:
        paragraphs.append(f"It came from {escape.code_span(redact(clean(advice.command)))}.")
    sessions = [meeting.session_id for meeting in (advice.source, *error.meetings)]
    summary = claim_text.summary_of(f"What worked: {shorten(fix, 150)}. The error: {lines[0]}")
    return Finding(
        keys=error.signatures,
        name=error.signatures[0],  # Unlike the line, it holds only what all these sessions met.
        kind="pitfall",
        evidence=proposal_page.OBSERVED,
        title=lines[0],
        summary=summary,
        body="\n\n".join(paragraphs),
        date=advice.last_met,
        sessions=list(dict.fromkeys(sessions)),
        sources=[links.to(advice.source.path, session_page.block_id(advice.turn))],
        properties={claim_text.PAIR_HASH: claim_text.pair_hash_of(summary, syntax.unescape(paragraphs[0]))},
    )


def _in_markdown(fix: str) -> str:
    """A fix with its commands as they are, and nothing else in it active."""
    pieces = fix.split("`")
    return "".join(escape.code_span(piece) if at % 2 else _as_prose(piece) for at, piece in enumerate(pieces) if piece)


def _as_prose(text: str) -> str:
    return " " * text.startswith(" ") + escape.line(text) + " " * text.endswith(" ")
