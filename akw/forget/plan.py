"""The plan that a person is shown before anything is forgotten."""

from dataclasses import dataclass, field

from akw.forget.traces import Trace


@dataclass(frozen=True)
class Sample:
    """One place where a text is replaced."""

    where: str
    """A page's path, a record's path, or words for a place in the journal."""
    match: str
    context: str
    """The match with the words around it, on one line."""


@dataclass
class Plan:
    """What goes with a session or a project, or is rewritten for a text. Its fields are the keys of `--json`."""

    sessions: list[str] = field(default_factory=list)
    """The ids of the sessions that go, or that hold the text."""
    turns: int = 0
    """How many turns go, or hold the text."""
    pages: list[str] = field(default_factory=list)
    """The pages that are deleted or rewritten."""
    remaining: list[Trace] = field(default_factory=list)
    """The files that akw does not rewrite, and that still hold or cite what is forgotten."""
    proposals: list[str] = field(default_factory=list)
    """The proposals that lose their quotations from these sessions, or go with them."""
    deleted_proposals: list[str] = field(default_factory=list)
    """Those of the proposals that go."""
    records: list[str] = field(default_factory=list)
    """The records of analyses and runbook runs that are deleted or rewritten."""
    samples: list[Sample] = field(default_factory=list)
    """Some of the places where a text is replaced."""
    journal_copies: list[str] = field(default_factory=list)
    """The copies of the journal from before upgrades, which are deleted whole."""
