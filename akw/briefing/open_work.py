"""The part of a briefing that lets a session get going unasked: unfinished work, and the map of the code."""

from akw.base.errors import AkwError
from akw.base.text import Budget, byte_size, clip, count
from akw.blackboard import board
from akw.briefing.quote import quoted
from akw.current_project import project_here
from akw.markdown.page import Unreadable, load_page
from akw.runbook import run_state
from akw.work import fields, handoff, handoff_text, plan_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_MAX_PLANS = _MAX_RUNS = 3
_MIN_BYTES = 450
_CLOSING_BYTES = 120


def lines(space: Workspace, limit: int, command: str) -> list[str]:
    unfinished = [run for run in run_state.every(space) if run.is_unfinished]
    listed = [
        quoted(
            f"- {run.runbook} [{run.status}]: {run.finished_steps} of {run.total} steps, "
            f"next {clip(', '.join(run.ready), 60)}. "
            f"Resume: `{command} runbook next --run {run.id}`"
        )
        for run in unfinished[: min(_MAX_RUNS, max(limit // _MIN_BYTES, 1))]
    ]
    if len(unfinished) > len(listed):
        listed.append(f"- and {len(unfinished) - len(listed)} more")
    on_runs = ["\n## Unfinished runbook runs", *listed] if listed else []
    others = [*on_runs, *_on_the_map(space, limit // 3, command)]
    return [*_on_plans(space, limit - byte_size("\n".join(others)), command), *others]


def _on_the_map(space: Workspace, limit: int, command: str) -> list[str]:
    """A promoted map is among the guidance."""
    project = project_here(space)
    try:
        current = board.of_page(space, project, load_page(space.locations.vault, board.draft_path(project)))
    except (FileNotFoundError, Unreadable):
        return []
    if not current.sections:
        return []
    overview, stale = current.sections.get("overview"), [name for name, each in current.sections.items() if each.stale]
    return [
        f"\n## Map of the code [record{'; stale: ' + ', '.join(stale) if stale else ''}]",
        *([clip(quoted(overview.content), max(limit - 150, 60))] if overview else []),
        f"For all of it, before you explore: `{command} blackboard show`",
    ]


def _on_plans(space: Workspace, limit: int, command: str) -> list[str]:
    live = [plan for plan in plan_page.every(space) if plan.is_live]
    if not live or limit < _MIN_BYTES:
        return []
    live.sort(key=lambda plan: (plan.status == plan_page.ACTIVE, fields.milliseconds(plan.updated_at)), reverse=True)
    opening = (
        "\n## Work in progress\nA person locked the locked items; provisional ones are unconfirmed. "
        f"For all of it: `{command} handoff --plan NAME`"
    )
    budget, shown = Budget(limit - byte_size(opening) - _CLOSING_BYTES), list[str]()
    chosen = live[: min(_MAX_PLANS, max(budget.left // _MIN_BYTES, 1))]
    for at, plan in enumerate(chosen):
        if budget.take(text := _compact(plan, budget.left // (len(chosen) - at))):
            shown.append(text)
    others = len(live) - len(shown)
    return [opening, *shown, *([f"{count(others, 'more live plan')}: `{command} plan list`"] if others else [])]


def _compact(plan: Plan, limit: int) -> str:
    try:
        gathered = handoff.gather(plan)
    except AkwError as error:
        return clip(quoted(f"### Plan {plan.name} cannot be read: {error.message}"), limit - 1)
    for kept in range(min(len(gathered.entries), 40), -1, -1):
        if byte_size(text := handoff_text.compact(gathered, kept)) < limit - 30:
            break
    return clip(quoted(text), limit - 1)
