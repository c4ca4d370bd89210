"""`akw forget`: working out what would go, and then removing every copy of it from the data folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.base import clock, files
from akw.base.errors import Invalid, NotFound
from akw.capture import drafting, recorder, registry
from akw.curation import archive, withdrawing
from akw.importing import side_files, traces
from akw.importing.traces import Trace
from akw.journal import database, drafts, erasing, failures, sessions
from akw.search import parts
from akw.vault import inert, names, page, tiers, tombstones
from akw.vault.page import Page
from akw.vault.scan import scan
from akw.vault.store import Change, digest
from akw.workspace import Workspace

MIN_CHARS = 3


@dataclass
class Plan:
    sessions: list[str] = field(default_factory=list)
    turns: int = 0
    """Those that go, or that hold the text."""
    pages: list[str] = field(default_factory=list)
    """Those that are deleted, or rewritten."""
    remaining: list[Trace] = field(default_factory=list)
    """What akw does not rewrite, and still holds or cites it."""
    proposals: list[str] = field(default_factory=list)
    """Those that lose their quotations from these sessions, or go with them."""
    records: list[str] = field(default_factory=list)
    """Of analyses and runbook runs: those that are deleted, or rewritten."""


def plan_sessions(space: Workspace, *, session: str = "", project: str = "") -> Plan:
    space.actor.require_curator("forget")
    held = [each for each in _pages(space) if tiers.is_session(each.path)]
    owners = {each.path: each.get("session_id", "group_id") for each in held}
    segments = sessions.every(space.reader)
    if session:
        known = {segment.group_id for segment in segments} | set(owners.values())
        ids = (
            [session]
            if session in known
            else sorted(each for each in known if each.startswith(session.removesuffix("...")))
        )
        if len(ids) != 1:
            found = f"Several sessions start with {session!r}." if ids else f"There is no session {session!r}."
            raise (Invalid if ids else NotFound)(found, hint="`akw groups --json` and search hits give the ids.")
        paths = set[str]()
    else:
        scope = space.project_named(project)
        paths = {each.path for each in held if scope.holds(each.get("project", "project_name"), each.get("project_id"))}
        scope = scope if paths else space.project_named(registry.required(space, project).id)
        ids = sorted(
            {each.group_id for each in segments if each.project_id == scope.id}
            | {owners[path] for path in paths} - {""}
        )
    doomed = [segment for segment in segments if segment.group_id in ids]
    recorded = {
        archive.draft_name(record.path) for each in doomed for record in drafts.of_segment(space.reader, each.id)
    }
    paths |= {path for path, owner in owners.items() if owner in ids or archive.draft_name(path) in recorded}
    marks = [
        *(each for each in ids if len(each) >= 8),
        *(archive.draft_name(path)[:-3] for path in paths),
        *(name[:-3] for name in recorded),
    ]
    plan = Plan(ids, sum(segment.turn_count for segment in doomed), sorted(paths))
    plan.records = side_files.of_project(space, project)
    plan.proposals = withdrawing.affected(space, set(ids))
    plan.remaining = traces.find(
        space, re.compile("|".join(map(re.escape, marks)) or "(?!)"), except_for=paths | set(plan.proposals)
    )
    return plan


def forget_sessions(space: Workspace, plan: Plan, *, project: str = "") -> None:
    """The tombstone comes first and the pages last, so that an interrupted run can be repeated."""
    until = [f"{tombstones.key(space.project_named(project).id)} {clock.now()}"] if project else []
    tombstones.add(space.vault, sessions=list(map(tombstones.key, plan.sessions)), projects=until)
    side_files.remove(plan.records)
    erase_sessions(space, plan.sessions, set(plan.pages), keep=set())


def erase_sessions(space: Workspace, session_ids: list[str], pages: set[str], *, keep: set[str]) -> None:
    """Once they have their tombstone. The pages in `keep` stay."""
    db = _prepared(space)
    with space.vault.change("Forgot") as change:
        with database.transaction(db):
            paths = {*pages, *(path for group_id in session_ids for path in erasing.erase_group(db, group_id))}
            for path in paths:
                erasing.erase_history(db, path, rows_too=True)
        withdrawing.withdraw(space, change, set(session_ids), paths)
        for path in paths - keep:
            if space.vault.exists(path) and tiers.is_session(path):
                change.erase(path)
    _wipe(space)


def plan_text(space: Workspace, text: str) -> Plan:
    space.actor.require_curator("forget")
    if len(text.strip()) < MIN_CHARS:
        raise Invalid(f"The text is shorter than {MIN_CHARS} characters.", hint="Give the whole of what should go.")
    pattern = _pattern(text)
    paths = {each.path for each in _pages(space) if _is_rewritten(each.path) and pattern.search(each.text)}
    group_ids, turns = erasing.holding(space.reader, pattern)
    records = [path for path, _ in side_files.rewritten(space, pattern)]
    remaining = traces.find(space, pattern, except_for=paths | set(records))
    return Plan(group_ids, turns, sorted(paths), remaining, records=records)


def forget_text(space: Workspace, text: str) -> None:
    tombstones.add(space.vault, texts=[tombstones.text_entry(text.strip())])
    erase_text(space, text)


def erase_text(space: Workspace, text: str) -> None:
    """Once it has its tombstone."""
    db, pattern = _prepared(space), _pattern(text)
    with space.vault.change("Forgot") as change:
        drafting.write(db, space.vault, sessions.undrafted(db))
        holding = [each.path for each in _pages(space) if _is_rewritten(each.path) and pattern.search(each.text)]
        with database.transaction(db):
            segment_ids = erasing.replace_text(db, pattern, tombstones.MARK)
        # Writing a draft again also mends a title or a summary that held only the start of the text.
        for path in dict.fromkeys(holding + drafting.write(db, space.vault, segment_ids)):
            _rewrite(space, change, path, pattern, text)
        with database.transaction(db):
            erasing.replace_text(db, pattern, tombstones.MARK)
    for path, content in side_files.rewritten(space, pattern):
        files.write_atomic(path, content.encode(errors="replace"))
    if traces.holds(space.locations.failures, pattern):
        failures.clear(space.locations)
    _wipe(space)


def _rewrite(space: Workspace, change: Change, path: str, pattern: re.Pattern[str], text: str) -> None:
    before = space.vault.read_bytes(path)
    decoded = files.decode(before)
    cleaned = _without_starts(pattern.sub(tombstones.MARK, decoded.text), text)
    if cleaned != decoded.text:
        change.write_derived(path, data := decoded.encode(cleaned))
        drafts.follow_rewrite(space.journal, path, digest(before), digest(data))
    folder, _, name = path.rpartition("/")
    words = names.slug(text, 200).split("-")
    # A name is made from the title, and may have been cut after any word.
    starts = (
        "-".join(words[:count]) + ("" if count == len(words) else r"(?=-[0-9a-f]{6}\b)")
        for count in range(len(words), 0, -1)
    )
    renamed = re.sub("|".join(starts), "forgotten", pattern.sub("forgotten", name[:-3])) if words[0] else name[:-3]
    if renamed != name[:-3]:
        target = f"{folder}/{renamed}{f'-{os.urandom(3).hex()}' * space.vault.exists(f'{folder}/{renamed}.md')}.md"
        change.rename_quietly(path, target)
        erasing.replace_path(space.journal, path, target)


def _without_starts(content: str, text: str) -> str:
    """A title or a summary may end in the middle of the text."""
    for length in range(len(text) - 1, 7, -1) if "…" in content else ():
        content = content.replace(text[:length] + "…", tombstones.MARK)
    return content


def _pattern(text: str) -> re.Pattern[str]:
    """The text in any case, also as a page escapes it, a callout breaks it over lines and a title simplifies it."""
    entities = {"<": "(?:<|&lt;|‹)", ">": "[>›]", "&": "&(?:amp;)?"}

    def loosely(form: str) -> str:
        words = ("[\\\\\u200b]?".join(entities.get(char, re.escape(char)) for char in word) for word in form.split())
        return r"\s[\s>\\]*+".join(words)

    # Without its markup, one word such as `#secret` is another word, which may be meant to stay.
    simplified = inert.plain(text, len(text) + 9)
    forms = dict.fromkeys([text, simplified] if " " in simplified else [text])
    return re.compile("|".join(map(loosely, forms)), re.IGNORECASE)


def _is_rewritten(path: str) -> bool:
    return path.startswith(("1_drafts/", tiers.WORK + "/"))


def _pages(space: Workspace) -> Iterator[Page]:
    for path in scan(space.locations.vault).stamps:
        try:
            yield page.load(space.locations.vault, path)
        except (page.Unreadable, FileNotFoundError):
            continue


def _prepared(space: Workspace) -> database.Database:
    recorder.drain(space.journal, space.locations, space.settings)
    archive.reconcile(space)
    return space.journal


def _wipe(space: Workspace) -> None:
    """Caches, scratch files and free space can all hold a copy."""
    space.drop("index")
    parts.remove_all(space.locations.index)
    for folder, _, found in os.walk(space.locations.vault):
        for name in found:
            if name.startswith(".akw-") and name.endswith(".tmp"):
                files.remove(os.path.join(folder, name))
    space.journal.execute("VACUUM")
    erasing.flush(space.journal)
