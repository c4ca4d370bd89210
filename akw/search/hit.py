"""What a search returns for one page."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field

from akw.base.source import source_label
from akw.search import trust


@dataclass(frozen=True)
class Hit:
    """A page that matched, with the place that matched best and how far the page can be relied on."""

    path: str
    title: str
    summary: str
    tier: str
    score: float
    snippet: str
    line: int
    date: str
    project: str | None
    session_id: str | None
    turn: int | None = None
    matched: list[str] = field(default_factory=list)
    """The words in the snippet that matched, as they are spelt there."""
    trust: str = trust.RECORD
    successor: str | None = None
    """The page that supersedes it."""
    expired: bool = False
    stale: bool = False
    changed_files: list[str] = field(default_factory=list)
    """The files that it cites and that have changed since it was approved. It is `stale` if there are any."""
    scripted: bool = False
    """Whether it is a session that a script started."""
    rolled_back: bool = False
    """Whether its turn was undone."""
    correction: str | None = None
    """What the user then said against its turn."""
    correction_turn: int | None = None
    why: list[str] = field(default_factory=list)
    """What earned the score, if that was asked for."""
    source: str | None = None
    """The name of the source that it is in, if it is not in the vault."""
    resume: str | None = None
    """The shell command that resumes its session in its host."""
    resume_note: str | None = None
    """Why that command may not work here, or what to do instead."""

    @property
    def source_label(self) -> str:
        """Where it is from and what that makes it, or "" for a page of the vault."""
        return source_label(self.source, is_trusted=self.trust == trust.CURATED) if self.source else ""

    @property
    def caveats(self) -> list[str]:
        """The reasons to doubt it, in the same words wherever it is shown."""
        found = trust.caveats(self.successor, self.expired, self.changed_files)
        if self.scripted:
            found.append("scripted run")
        if self.rolled_back:
            found.append("this turn was rolled back")
        return found

    @property
    def correction_label(self) -> str:
        """The words that introduce its correction."""
        return f"Corrected by the user in turn {self.correction_turn}:"

    def as_json(self, *, without: Collection[str] = ()) -> dict[str, object]:
        """The hit's fields by name, less those that a front end leaves out."""
        return {key: value for key, value in vars(self).items() if key not in without}
