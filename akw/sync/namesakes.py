"""Two plans that were given one name on two machines. In one folder, one's approval would cover all the tasks."""

import os
from collections.abc import Callable, Iterable

from akw.sync.disk import Listing, as_page, read
from akw.vault import filenames, tiers
from akw.work import plan_page
from akw.workspace import Workspace


def set_apart(
    space: Workspace, base: Listing, ours: Listing, theirs: Listing, blobs: Callable[[Iterable[str]], dict[str, bytes]]
) -> bool:
    """The one that was shared first keeps the name. Returns whether any of ours was renamed."""
    root, renamed = space.locations.vault, False
    made_on_both = [path for path in (ours.keys() & theirs.keys()) - base.keys() if _is_a_plan(path)]
    held = blobs(theirs[path] for path in made_on_both)
    for path in made_on_both:
        own_id, folder = as_page(path, read(root, path)).get("id"), path.rpartition("/")[0]
        if own_id and as_page(path, held[theirs[path]]).get("id") not in ("", own_id):
            target = f"{folder}-{filenames.slug(own_id)[-6:]}"
            os.rename(os.path.join(root, folder), os.path.join(root, target))
            with space.vault.change("Renamed a plan that another machine also has", by_rule=True) as change:
                change.set_properties(f"{target}/{plan_page.PLAN}", {"name": (name := target.rpartition("/")[2])})
            space.remarks.append(f"Another machine has a different plan at {folder}, so this one's is now {name}.")
            renamed = True
    return renamed


def _is_a_plan(path: str) -> bool:
    return path.startswith(tiers.WORK + "/") and path.endswith(f"/{plan_page.PLAN}") and path.count("/") == 3
