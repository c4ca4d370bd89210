"""What a rule would have matched among the commands and edits that the journal holds."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from akw.base.text import count, shorten
from akw.hosts import event
from akw.hosts.tool_use import ToolUse
from akw.journal import projects
from akw.journal.database import Database
from akw.rules.command_pattern import words_of
from akw.rules.match import Subject
from akw.rules.triggers import Triggers

_EDITS = (event.FILE, event.REFUSED_FILE)
_EXAMPLES = 3
_EXAMPLE_CHARS = 100
_MAX_TRIED = 3_000  # Different calls that go through the matcher. Older ones are then left out, which is said.
_MAX_WORDS = 200
_NO_TEXT = "The journal keeps no edit's text, so"


@dataclass(frozen=True)
class Preview:
    """A rule, with what it would have matched on this machine."""

    action: str
    when_command: list[str]
    when_path: list[str]
    when_text: list[str]
    matched: int | None
    """None where the journal cannot tell."""
    total: int
    """How many past commands, or edits, were looked at."""
    examples: list[str]
    summary: str
    """The count, as a sentence."""

    @property
    def triggers(self) -> Triggers:
        return Triggers(self.when_command, self.when_path, self.when_text, self.action)


@dataclass
class _Tally:
    matched: int
    total: int
    examples: list[str]
    is_whole: bool


def preview(db: Database, triggers: Triggers, names: Sequence[str]) -> Preview:
    """Count a rule's matches in the projects of these names or ids, or with none in every project."""
    noun = "command" if triggers.commands else "edit"
    known = triggers if triggers.commands else Triggers([], triggers.paths, [])  # A command holds what it writes.
    tally = _tally(db, known, names)
    where = "this project" if len(names) == 1 else "its projects" if names else "all projects"
    share = f"{tally.matched:,} of {count(tally.total, f'past {noun}')}"
    if not tally.is_whole:
        share = f"{tally.matched:,} of the latest {count(tally.total, noun)}"
    is_counted = bool(triggers.commands) or not triggers.texts
    if is_counted:
        summary = f"It would have matched {share} in {where}."
    elif known:
        summary = f"{_NO_TEXT} this is an upper limit: it would have matched at most {share} in {where}."
    else:
        summary = f"{_NO_TEXT} its matches among {count(tally.total, 'past edit')} in {where} cannot be counted."
    matched = tally.matched if is_counted else None
    values = (triggers.commands, triggers.paths, triggers.texts)
    return Preview(triggers.action, *values, matched, tally.total, tally.examples, summary)


def latest_commands(db: Database, names: Sequence[str], limit: int) -> list[Subject]:
    """The latest commands of these projects, or with none of every project."""
    calls, values = _calls(db, event.COMMANDS, names)
    rows = db.execute(f"SELECT e.text, s.folder {calls} ORDER BY e.id DESC LIMIT ?", [*values, limit])
    return [Subject(ToolUse(folder, command=text), folder) for text, folder in rows]


def _tally(db: Database, triggers: Triggers, names: Sequence[str]) -> _Tally:
    calls, values = _calls(db, event.COMMANDS if triggers.commands else _EDITS, names)
    tally = _Tally(0, 0, [], is_whole=True)
    verdicts: dict[tuple[str, str], bool] = {}
    stopped_at = 0
    for entry_id, text, folder in _candidates(db, triggers, calls, values):
        if (text, folder) not in verdicts:
            if len(verdicts) == _MAX_TRIED:
                stopped_at = entry_id
                break
            use = ToolUse(folder, command=text) if triggers.commands else ToolUse(folder, writes={text: ""})
            verdicts[text, folder] = Subject(use, folder).matches(triggers, is_global=not names)
        if verdicts[text, folder]:
            tally.matched += 1
            _add_example(tally.examples, text, folder, triggers)
    tally.total = db.execute(f"SELECT count(*) {calls} AND e.id > ?", [*values, stopped_at]).fetchone()[0]
    tally.is_whole = not stopped_at
    return tally


def _calls(db: Database, kinds: Sequence[str], names: Sequence[str]) -> tuple[str, list[object]]:
    """The end of a query for some projects' entries of these kinds, and its values."""
    # The order of the joins is fixed, so that the entries are read once, in the order in which they are stored.
    query = f"""
        FROM entries e CROSS JOIN turns t ON t.id = e.turn_id CROSS JOIN segments s ON s.id = t.segment_id
        WHERE e.kind IN ({", ".join("?" * len(kinds))})
    """
    if not names:
        return query, [*kinds]
    ids = [project.id for name in names if (project := projects.named(db, name))]
    return f"{query} AND s.project_id IN ({', '.join('?' * len(ids))})", [*kinds, *ids]


def _candidates(db: Database, triggers: Triggers, calls: str, values: list[object]) -> Iterator[tuple[int, str, str]]:
    """The entries that have the plain words of some trigger, the newest first."""
    if not triggers:
        return
    wanted = list(map(_plain_words, triggers.commands) if triggers.commands else map(_plain_parts, triggers.paths))
    words = [word for each in wanted for word in each]
    if all(wanted) and len(words) <= _MAX_WORDS:
        # A path may be relative to its session's folder.
        test = "e.text LIKE ?" if triggers.commands else "s.folder || '/' || e.text LIKE ?"
        calls += f" AND ({' OR '.join(' AND '.join([test] * len(each)) for each in wanted)})"
        values = [*values, *(f"%{word}%" for word in words)]
    yield from db.execute(f"SELECT e.id, e.text, s.folder {calls} ORDER BY e.id DESC", values)


def _plain_words(pattern: str) -> list[str]:
    """The words that a command must hold. A program's folder and ending may be left out."""
    words = (word.rpartition("/")[2].partition(".")[0] for word in words_of(pattern))
    return [piece for word in words for piece in re.findall(r"[A-Za-z0-9_-]+", word)]


def _plain_parts(glob: str) -> list[str]:
    """The words that a path must hold: those outside the glob's sets and alternatives."""
    return re.findall(r"[A-Za-z0-9]+", re.sub(r"[\[{].*[\]}]", " ", glob))


def _add_example(examples: list[str], text: str, folder: str, triggers: Triggers) -> None:
    if len(examples) == _EXAMPLES:
        return
    shown = _near_its_match(text, triggers) if triggers.commands else text.removeprefix(folder + os.sep)
    shown = shorten(shown, _EXAMPLE_CHARS)
    if shown not in examples:
        examples.append(shown)


def _near_its_match(command: str, triggers: Triggers) -> str:
    """A long command from where a trigger's words start, which its first line might not show."""
    starts = [command.find(" ".join(_plain_words(pattern)[:2])) for pattern in triggers.commands]
    start = min((each for each in starts if each >= 0), default=0)
    return f"… {command[start:]}" if start > _EXAMPLE_CHARS // 2 else command
