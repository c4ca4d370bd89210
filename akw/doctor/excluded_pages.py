"""Saying which pages Obsidian's settings keep from search and from agents."""

from collections import Counter
from collections.abc import Iterator

from akw.base.text import count
from akw.doctor.check import OK, WARNING, Check
from akw.vault import exclusions, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

_WHERE = f"in Obsidian, under {exclusions.WHERE}"
_LOSSES = {
    tiers.SESSIONS: (
        "Every session is among them. They are still recorded, and review works, but none is searched, "
        "recalled or briefed."
    ),
    tiers.KNOWLEDGE: "Every knowledge page is among them, so none is given as guidance or acts as a rule.",
}


def check(space: Workspace) -> Iterator[Check]:
    scanned = space.stores.scan()
    notes = space.stores.scan_sources(space.sources())
    if faults := dict.fromkeys([*scanned.setting_faults, *notes.setting_faults]):
        yield Check("Obsidian's settings", WARNING, "\n".join(faults), f"Correct it {_WHERE}.")
    by_setting = Counter((scanned.excluded | notes.excluded).values()).most_common()
    if not by_setting:
        return
    detail = "\n".join(f"{count(pages, 'page')} by {setting}" for setting, pages in by_setting)
    losses = [loss for folder, loss in _LOSSES.items() if _is_all_excluded(scanned, folder)]
    if losses:
        remedy = " ".join([*losses, f"To have them back, change the filter {_WHERE}."])
        yield Check("excluded pages", WARNING, detail, remedy)
    else:
        yield Check("excluded pages", OK, detail)


def _is_all_excluded(scanned: Scan, folder: str) -> bool:
    pages = [path for path in scanned.stamps if path.startswith(folder)]
    return bool(pages) and all(path in scanned.excluded for path in pages)
