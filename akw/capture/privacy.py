"""The one gate that all captured text passes, and the opt-outs that keep a session out altogether."""

import os
import re

from akw.base.locations import Locations, is_inside
from akw.base.settings import Settings
from akw.base.text import clean
from akw.capture import echoes
from akw.hosts.event import (
    COMMANDS,
    COMMIT,
    ERROR,
    ERROR_LINES,
    FILE,
    OF_AN_ERROR,
    PULL_REQUEST,
    REFUSED_FILE,
    Entry,
    Event,
)
from akw.journal.database import Database
from akw.redaction import known_secrets
from akw.redaction.redact import redact

MAX_MESSAGE_CHARS = 1_000_000
MAX_COMMAND_CHARS = 2_000
MAX_ID_CHARS = 200

_AKW_LOOKUPS = (
    "search",
    "errors",
    "recall",
    "context",
    "guide",
    "memory read",
    "skill search",
    "agent search",
    "forget",
)
_AKW_WRITING = (
    "group summary",
    "propose",
    "memory create",
    "plan create",
    "task create",
    "ledger add",
    "blackboard write",
)
_QUOTED_OR_CONTINUED = r""""(?:[^"\\]|\\.)*+"|'[^']*+'|\\\n"""
_NEXT_COMMAND = r"&&|[;\n]"


def is_opted_out(
    locations: Locations, settings: Settings, db: Database | None, folder: str, project: str = "", remote: str = ""
) -> bool:
    """Whether sessions in this folder are not to be recorded. Without `db`, only what the folder shows is checked."""
    if is_inside(folder, locations.vault):
        return True
    if not settings.ignore:
        return False
    from akw.capture import ignore  # A hook loads this only where something is ignored.

    return ignore.covers(settings.ignore, db, folder, project, remote)


def is_kept(settings: Settings, kind: str) -> bool:
    """Whether the settings let an entry of this kind be stored."""
    return settings.errors or kind not in OF_AN_ERROR


def scrub(event: Event) -> None:
    """Make an event fit to be written anywhere, and note in it the marks of the secrets that were taken out."""
    event.group_id = scrub_id(event.group_id)
    event.turn_id = scrub_id(event.turn_id)
    event.agent = scrub_id(event.agent)
    event.project = scrub_id(event.project)
    event.title = scrub_id(event.title)
    event.folder = clean(event.folder)
    scrubbed = scrub_entries(event.entries)
    if any("[REDACTED:" in entry.text for entry in scrubbed):
        event.secrets = sorted({mark for entry in event.entries for mark in known_secrets.marks_in(entry.text)})
    event.entries = [without_known_secrets(entry, event.secrets) for entry in scrubbed]


def without_known_secrets(entry: Entry, marks: list[str] | set[str]) -> Entry:
    """A scrubbed entry without the secrets that have these marks."""
    text = known_secrets.without(entry.text, marks)
    return entry if text == entry.text else entry.with_text(refitted(entry.kind, text))


def refitted(kind: str, text: str) -> str:
    """Error lines within their limit again, since what stands for a secret may be longer than the secret."""
    if kind != ERROR_LINES:
        return text
    from akw.shell import error_lines

    return error_lines.fit(text)


def scrub_id(text: str) -> str:
    """An id or a name as it may be stored: one short line, without secrets."""
    if len(text) <= MAX_ID_CHARS and not text.strip("0123456789abcdef-"):
        return text  # Most are UUIDs, which no secret's pattern matches.
    return " ".join(redact(clean(text)).split())[:MAX_ID_CHARS]


def short_id(text: str) -> str:
    """An id that is cleaned and cut to length, but not searched for secrets."""
    return clean(text)[:MAX_ID_CHARS]


def scrub_entries(entries: list[Entry]) -> list[Entry]:
    """The entries as they may be stored, without those of which nothing is left."""
    scrubbed = [Entry(entry.kind, scrub_text(entry.kind, entry.text), short_id(entry.call_id)) for entry in entries]
    dropped = {entry.call_id for entry in scrubbed if entry.kind in COMMANDS and not entry.text}
    return [entry for entry in scrubbed if entry.text and not (entry.kind in OF_AN_ERROR and entry.call_id in dropped)]


def scrub_text(kind: str, text: str) -> str:
    """An entry's text as it may be stored: without secrets or akw's own output, and cut to the limit for its kind."""
    is_command = kind in COMMANDS
    if is_command and _only_repeats_akw(text):
        return ""
    # Redaction comes before the cut, so that a secret across the limit cannot leave its first half.
    text = redact(clean(text))
    text = echoes.without_marked(text).strip("\n").rstrip()
    if kind == ERROR_LINES:
        return refitted(kind, text)
    limit = (
        MAX_COMMAND_CHARS
        if is_command or kind in (FILE, REFUSED_FILE, ERROR, COMMIT, PULL_REQUEST)
        else MAX_MESSAGE_CHARS
    )
    if len(text) > limit:
        return f"{text[:limit]}\n[… {len(text) - limit:,} more characters were not kept]"
    return text


def _only_repeats_akw(command: str) -> bool:
    """Whether a command does nothing but look something up in akw, or write a page there.

    Were it kept, a session that searched for a word would become a hit for it. What it wrote is a page already.
    """
    program, _, rest = command.strip().partition(" ")
    if os.path.basename(program.strip("\"'")) not in ("akw", "akw.exe"):
        return False
    if not rest.startswith(_AKW_LOOKUPS + _AKW_WRITING):
        return False
    unquoted = re.sub(_QUOTED_OR_CONTINUED, "", rest)
    return not re.search(_NEXT_COMMAND, unquoted)
