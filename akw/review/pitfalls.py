"""Proposing, as a pitfall, each error that keeps coming back and has a known fix."""

import contextlib
import math
import re
import time
from collections.abc import Iterator

from akw.base.text import clean, count, shorten
from akw.current_project import Scope, project_named
from akw.known_errors import mentions, project_errors
from akw.known_errors.cache import Cache
from akw.known_errors.project_errors import Error, ProjectErrors
from akw.markdown import escape, links, syntax
from akw.redaction.redact import redact
from akw.review import proposal_page
from akw.review.found import NOT_NOW, Finding, Queue, Update, is_ignored
from akw.review.lesson_cover import Covers
from akw.vault import claim_text, session_page
from akw.vault.scan import Scan
from akw.workspace import Workspace

MIN_SESSIONS = 3

_CLEARS_ONE_THING = r"\brm(?: -\S+)* [\"']?/|\bkill(?: -\S+)* \d"


def update(
    space: Workspace, scanned: Scan, opened: Cache, *, first: Scope | None = None, deadline: float = math.inf
) -> Update:
    """Bring every project's waiting pitfalls up to date. Where nothing can be written, they stay as they are.

    With a project that is `first`, any other is looked at only if its pages have changed, and before the deadline.
    """
    if not space.settings.errors:
        return Update(is_complete=True)
    done = Update()
    left = 0
    with contextlib.suppress(*NOT_NOW):
        queue = Queue(space, scanned, mentions.PITFALL, mentions.of_a_pitfall)
        every = project_errors.every_project(space, opened)
        for name in queue.projects_waiting():
            if not any(errors.project.holds(name) for errors in every):  # Its sessions have gone.
                every.append(ProjectErrors(space, opened, project_named(space, name)))
        if not every:
            return Update(is_complete=True)
        every.sort(key=lambda errors: errors.project != first)
        answers = Covers(space.locations.vault, scanned, opened).answers
        marks = project_errors.marks(opened)
        for errors in every:
            met = ("pitfalls", [mark for owner, mark in marks.items() if errors.has(owner)], space.settings.ignore)
            is_noted = answers.recalled(errors.project, met)
            if first and errors.project != first and (is_noted or time.monotonic() > deadline):
                left += not is_noted
                continue
            done.grown += _offer(space, queue, errors)
            if not is_noted and not queue.is_outdated:
                answers.note(errors.project, met, "queued")
        answers.save()
        done.is_complete = not left and not queue.is_outdated
    return done


def _offer(space: Workspace, queue: Queue, errors: ProjectErrors) -> int:
    return 0 if is_ignored(space, errors.project) else queue.offer(errors.project, _findings(errors))


def _findings(errors: ProjectErrors) -> Iterator[Finding]:
    for error in errors.costliest(MIN_SESSIONS):
        if error.advice.is_repeatable and not _is_a_one_off(error) and not errors.approved_page(error):
            yield _finding(error)


def _is_a_one_off(error: Error) -> bool:
    """Whether the fix removed one session's own folder or process, which no later session will have."""
    return error.advice.worked_in == 1 and re.search(_CLEARS_ONE_THING, error.advice.fix) is not None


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
