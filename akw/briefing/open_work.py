"""The part of a briefing that lets a session get going unasked: unfinished work, and the map of the code."""

from akw.base.errors import AkwError
from akw.base.text import Budget, byte_size, clip, count
from akw.blackboard import board
from akw.current_project import project_here
from akw.markdown.page import Unreadable, load_page
from akw.pages.quote import quoted, quoted_block, unlabelled
from akw.runbook import run_state
from akw.vault.exclusions import Exclusions
from akw.work import fields, handoff, handoff_text, plan_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_MAX_PLANS = 3
_MAX_RUNS = 3
_MAX_ENTRIES = 40  # Of one plan's handoff.

# Sizes in bytes.
_MIN_ITEM = 450  # The least room in which a plan or a run is worth showing.
_NEXT_STEPS = 60
_MAP_FRAME = 150  # The lines above and below the map's overview.
_MIN_OVERVIEW = 60
_PLANS_CLOSING = 120  # The line that counts the plans that were left out.
_PLAN_SLACK = 30  # Quoting can make a plan's text longer.


def lines(space: Workspace, limit: int, command: str) -> list[str]:
    """The lines on plans, runbook runs and the map of the code, in about `limit` bytes.

    Plans get the room that the other two leave. `command` is how the agent's shell can run akw.
    """
    others = _on_runs(space, limit, command) + _on_the_map(space, limit // 3, command)
    room_for_plans = limit - byte_size("\n".join(others))
    return _on_plans(space, room_for_plans, command) + others


def _how_many_fit(limit: int, most: int) -> int:
    """How many plans or runs to show in `limit` bytes. It is at least one."""
    return min(most, max(limit // _MIN_ITEM, 1))


def _on_runs(space: Workspace, limit: int, command: str) -> list[str]:
    unfinished = [run for run in run_state.every(space) if run.is_unfinished]
    if not unfinished:
        return []
    shown = unfinished[: _how_many_fit(limit, _MAX_RUNS)]
    section = ["\n## Unfinished runbook runs"]
    for run in shown:
        next_steps = clip(", ".join(run.ready), _NEXT_STEPS)
        progress = f"{run.finished_steps} of {run.total} steps, next {next_steps}"
        resume = f"{command} runbook next --run {run.id}"
        section.append(quoted(f"- {unlabelled(run.runbook)} [{run.status}]: {progress}. Resume: `{resume}`"))
    if len(unfinished) > len(shown):
        section.append(f"- and {len(unfinished) - len(shown)} more")
    return section


def _on_the_map(space: Workspace, limit: int, command: str) -> list[str]:
    """The lines on the project's map while it is a draft. A promoted map is among the guidance."""
    project = project_here(space)
    try:
        page = load_page(space.locations.vault, board.draft_path(project))
        parts = board.of_page(space, project, page).sections
    except (FileNotFoundError, Unreadable):
        return []
    if not parts or Exclusions(space.locations.vault).among([page.path]):
        return []
    stale = [name for name, part in parts.items() if part.stale]
    label = f"record; stale: {', '.join(stale)}" if stale else "record"
    section = [f"\n## Map of the code [{label}]"]
    if overview := parts.get("overview"):
        section.append(clip(quoted_block(overview.content), max(limit - _MAP_FRAME, _MIN_OVERVIEW)))
    section.append(f"For all of it, before you explore: `{command} blackboard show`")
    return section


def _on_plans(space: Workspace, limit: int, command: str) -> list[str]:
    """The lines on live plans: the active ones first, then the most recently changed. They share the room evenly."""
    live = [plan for plan in plan_page.every(space) if plan.is_live]
    excluded = Exclusions(space.locations.vault).among([plan.path for plan in live])
    live = [plan for plan in live if plan.path not in excluded]
    if not live or limit < _MIN_ITEM:
        return []
    live.sort(key=lambda plan: (plan.status == plan_page.ACTIVE, fields.milliseconds(plan.updated_at)), reverse=True)
    opening = (
        "\n## Work in progress\nA person locked the locked items; provisional ones are unconfirmed. "
        f"For all of it: `{command} handoff --plan NAME`"
    )
    budget = Budget(limit - byte_size(opening) - _PLANS_CLOSING)
    chosen = live[: _how_many_fit(budget.left, _MAX_PLANS)]
    shown = []
    for position, plan in enumerate(chosen):
        still_to_show = len(chosen) - position
        text = _compact(plan, budget.left // still_to_show)
        if budget.take(text):
            shown.append(text)
    section = [opening, *shown]
    if len(live) > len(shown):
        section.append(f"{count(len(live) - len(shown), 'more live plan')}: `{command} plan list`")
    return section


def _compact(plan: Plan, limit: int) -> str:
    """A plan's handoff, with as many entries as fit in `limit` bytes together with a line end."""
    try:
        gathered = handoff.gather(plan)
    except AkwError as error:
        return clip(quoted(f"### Plan {plan.name} cannot be read: {error.message}"), limit - 1)
    kept = min(len(gathered.entries), _MAX_ENTRIES)
    plan_lines = handoff_text.compact(gathered, kept)
    while kept > 0 and byte_size("\n".join(plan_lines)) >= limit - _PLAN_SLACK:
        kept -= 1
        plan_lines = handoff_text.compact(gathered, kept)
    return clip("\n".join(map(quoted, plan_lines)), limit - 1)
