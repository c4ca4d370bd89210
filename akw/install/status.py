"""`akw status`: what the data folder holds."""

from collections import Counter
from dataclasses import dataclass

from akw.journal import projects, sessions
from akw.search import parts
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace


@dataclass(frozen=True)
class Status:
    data_dir: str
    projects: int
    groups: int
    open_groups: int
    turns: int
    last_capture: str | None
    pages: dict[str, int]
    """By tier."""
    index_built: bool


def status(space: Workspace) -> Status:
    totals = sessions.totals(space.reader)
    counts = Counter(map(tiers.tier_of, scan(space.locations.vault).stamps))
    return Status(
        space.locations.data,
        len(projects.every(space.reader)),
        totals.groups,
        totals.open,
        totals.turns,
        totals.last_capture,
        {tier: counts[tier] for tier in tiers.ALL},
        bool(parts.listed(space.locations.index)),
    )
