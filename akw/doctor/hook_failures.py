"""The failures that hooks have noted: listing them, dismissing them, and doctor's check of them."""

from akw.base import clock
from akw.base.text import count
from akw.doctor.check import OK, PROBLEM, Check
from akw.journal import hook_errors
from akw.journal.hook_errors import Failure
from akw.workspace import Workspace

_CAUSES_SHOWN = 5


def recent(space: Workspace) -> list[Failure]:
    """The failures of the last week, oldest first."""
    return hook_errors.recent(space.locations)


def dismiss(space: Workspace) -> None:
    """Clear the record of failures."""
    hook_errors.clear(space.locations)


def check(space: Workspace) -> Check:
    """Report any recent failure as a problem. A cause that came up several times is listed once, at its last time."""
    failures = recent(space)
    if not failures:
        return Check("hook failures", OK, "none in the last 7 days")
    last_by_cause = {failure.error: failure for failure in failures}
    causes = [f"{clock.local_minute(each.at)}, {each.host}: {each.error}" for each in last_by_cause.values()]
    heading = f"Capture failed {count(len(failures), 'time')} in the last 7 days."
    detail = "\n".join([heading, *causes[-_CAUSES_SHOWN:]])
    return Check(
        "hook failures", PROBLEM, detail, "Mend the cause, then run `akw doctor --dismiss` to clear this record."
    )
