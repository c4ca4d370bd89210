"""Saying which pages Obsidian's settings keep from search and from agents."""

from collections import Counter
from collections.abc import Iterator

from akw.base.text import count
from akw.doctor.check import OK, WARNING, Check
from akw.vault import tiers
from akw.workspace import Workspace

_WHERE = "in Obsidian, under Settings → Files and links → Excluded files"


def check(space: Workspace) -> Iterator[Check]:
    scanned = space.stores.scan()
    notes = space.stores.scan_sources(space.sources())
    if faults := dict.fromkeys([*scanned.setting_faults, *notes.setting_faults]):
        yield Check("Obsidian's settings", WARNING, "\n".join(faults), f"Correct it {_WHERE}.")
    by_setting = Counter((scanned.excluded | notes.excluded).values()).most_common()
    if not by_setting:
        return
    detail = "\n".join(f"{count(pages, 'page')} by {setting}" for setting, pages in by_setting)
    sessions = [path for path in scanned.stamps if path.startswith(tiers.SESSIONS)]
    if sessions and all(path in scanned.excluded for path in sessions):
        remedy = (
            "Every session is among them. They are still recorded, and review works, but none is searched, "
            f"recalled or briefed. To have them back, change the filter {_WHERE}."
        )
        yield Check("excluded pages", WARNING, detail, remedy)
    else:
        yield Check("excluded pages", OK, detail)
