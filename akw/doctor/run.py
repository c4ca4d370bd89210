"""`akw doctor`: running every check, and saying whether all is well."""

from dataclasses import dataclass

from akw.doctor import (
    excluded_pages,
    hook_failures,
    host_checks,
    ignore_check,
    lost_tombstones,
    lost_turns,
    old_sessions,
    persona_checks,
    source_checks,
    watch_check,
)
from akw.doctor.check import PROBLEM, Check
from akw.doctor.data_checks import check_data_folder, check_encodings, check_index, check_journal, check_vault
from akw.workspace import Workspace


@dataclass(frozen=True)
class Report:
    ok: bool
    checks: list[Check]


def examine(space: Workspace) -> Report:
    """Run every check. The report is ok unless one finds a problem; a warning does not count."""
    checks = [
        *check_data_folder(space),
        *check_vault(space),
        *check_journal(space),
        *lost_tombstones.check(space),
        *lost_turns.check(space),
        *old_sessions.check(space),
        *ignore_check.check(space),
        *host_checks.every(space),
        *persona_checks.every(space),
        hook_failures.check(space),
        *check_index(space),
        watch_check.check(space.locations),
        *source_checks.check(space),
        *excluded_pages.check(space),
        *check_encodings(space),
    ]
    return Report(ok=all(check.status != PROBLEM for check in checks), checks=checks)
