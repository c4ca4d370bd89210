"""Where a project stands, for `akw` with no command. Gathering it writes nothing and starts no other program."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw import data_folder, hosts
from akw.base.errors import AkwError, explain
from akw.capture import group_rows
from akw.capture.group_rows import Group
from akw.doctor import data_checks, hook_failures, old_sessions, persona_checks
from akw.doctor.check import OK, PROBLEM, WARNING, Check
from akw.hosts import hook_folder, known_profiles
from akw.hosts.profiles import Profile
from akw.install import rule_hooks
from akw.journal import database, sessions
from akw.markdown.page import load_pages
from akw.review import inbox_contents
from akw.review.inbox_item import Item
from akw.review.inbox_order import Order
from akw.vault import claim_text, place, tiers
from akw.work import plan_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_RECENT = 5


@dataclass
class Overview:
    faults: list[Check]
    project: str | None = None
    """None in a folder that is no project of akw's. The rest is then about all projects."""
    recent: list[Group] = field(default_factory=list)
    """The latest sessions, the newest first."""
    plans: list[Plan] = field(default_factory=list)
    waiting: list[Item] = field(default_factory=list)
    waiting_elsewhere: int = 0


def gather(space: Workspace) -> Overview:
    """The caller's project: its latest sessions, its live plans, what waits in the inbox, and any fault."""
    faults = [check for check in _quick_checks(space) if check.status != OK]
    if place.fault(space.locations):
        return Overview(faults)
    order = Order.of(space)
    project = order.project
    waiting = _waiting(space)
    own = [item for item in waiting if order.is_own(item)]
    return Overview(
        faults,
        project=project.name if project else None,
        recent=group_rows.last_worked_in(space, project.id if project else None, _RECENT),
        plans=[plan for plan in plan_page.every(space, everywhere=project is None) if plan.is_live],
        waiting=own,
        waiting_elsewhere=len(waiting) - len(own),
    )


def _waiting(space: Workspace) -> list[Item]:
    """The inbox as it stands. `inbox.items` would look for new lessons and check quotations, and both write."""
    drafts = []
    for page in load_pages(space.locations.vault, inbox_contents.draft_paths(space)):
        kind = "skill" if tiers.tier_of(page.path) == "skill_draft" else page.get("kind") or "fact"
        title = claim_text.as_meant(page).title
        drafts.append(Item(page.path, kind, title, project=page.get("project") or None, date=page.date))
    drafts.sort(key=lambda item: item.date or "", reverse=True)
    return inbox_contents.in_order(space, drafts, with_names=False)


def _quick_checks(space: Workspace) -> Iterator[Check]:
    """Those of doctor's checks that need only a glance."""
    yield from data_checks.check_data_folder(space)
    yield from data_checks.check_vault(space)
    try:
        sessions.totals(space.reader)
    except (sqlite3.Error, AkwError) as error:
        space.read_from(database.in_memory())  # So that the rest can still be shown.
        yield Check("journal", PROBLEM, explain(error).message, "Run `akw doctor`.")
    yield hook_failures.check(space)
    yield from old_sessions.check(space)
    present = known_profiles.present(space.locations)
    if not present:
        yield Check("hooks", WARNING, "No agent host was found.", "Start your agent once, then run `akw install`.")
    wanted = [profile for profile in present if not known_profiles.is_left_out(space.locations, profile)]
    unconnected = []
    for profile in wanted:
        with profile.chosen():
            check = _check_connection(space, profile) if hook_folder.installed(profile.host) else None
        if check:
            yield check
        else:
            unconnected.append(profile)
    if unconnected:
        yield _not_connected(unconnected, is_all=unconnected == wanted)
    yield from persona_checks.every(space)


def _not_connected(profiles: list[Profile], *, is_all: bool) -> Check:
    """One warning, however many hosts have no hooks."""
    labels = ", ".join(map(_label, profiles))
    if len(profiles) == 1:
        return Check("hooks", WARNING, f"{labels} is not connected.", f"Run `akw install --host {profiles[0].host}`.")
    detail = "No agent is connected, so nothing is recorded." if is_all else f"{labels} are not connected."
    return Check("hooks", WARNING, detail, "Run `akw install`.")


def _label(profile: Profile) -> str:
    return hosts.named(profile.host).label + ("" if profile.is_default else f" in {profile.folder}")


def _check_connection(space: Workspace, profile: Profile) -> Check:
    name = profile.host
    label = _label(profile)
    if folder := hook_folder.other_than(name, space.locations):
        return Check(name, WARNING, f"{label} records in another data folder.", data_folder.advice_to_use(folder))
    try:
        if rule_hooks.unapproved(name):
            return Check(name, WARNING, f"{label}'s hooks wait for your approval.", hosts.load_setup(name).APPROVAL)
    except AkwError as error:
        return Check(name, PROBLEM, error.message, "Run `akw doctor`.")
    return Check(name, OK, "connected")
