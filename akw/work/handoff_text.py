"""A handoff as JSON, as markdown, and in short for a briefing. Each form shows the first `kept` entries."""

import json

from akw.base.text import clean, count, estimate_tokens, shorten
from akw.work import fields, ledger_page, stateframe_format
from akw.work.handoff import COMMITS, TASK_GROUPS, Handoff
from akw.work.ledger_page import DEPRECATED, LOCKED, PROVISIONAL, Commit, Item
from akw.work.plan_page import Plan
from akw.work.stateframe_format import Json
from akw.work.task_page import Task

_TASK_KEYS = ("id", "short_id", "title", "status", "priority", "assignee", "worktree_dir")
_FOOTER_TOKENS = 12


def as_json(handoff: Handoff, kept: int) -> str:
    return json.dumps(packet(handoff, kept), indent=2, ensure_ascii=False)


def packet(handoff: Handoff, kept: int) -> dict[str, object]:
    """The handoff as data, with Stateframe's keys and then akw's."""
    ledger = handoff.ledger
    locked = handoff.items(LOCKED, kept)
    provisional = handoff.items(PROVISIONAL, kept)
    recent_ids = {commit.id for commit in handoff.recent}
    new = [item for item in provisional if item.introduced_in_commit in recent_ids]
    older = [item for item in provisional if item.introduced_in_commit not in recent_ids]
    data: dict[str, object] = {
        "generated_at": fields.now(),
        "generated_for": handoff.generated_for,
        "task_id": ledger.header.id,
        "task_title": ledger.header.title,
        "objective": ledger.header.objective,
        "status": ledger.header.status,
        "locked_state": {kind: _item_rows(_of_type(locked, kind)) for kind in ledger_page.TYPES},
        "recent_changes": {
            "commits": [stateframe_format.commit_row(commit) for commit in handoff.commits(kept)],
            "new_items": _item_rows(new),
            "deprecated_items": _item_rows(handoff.items(DEPRECATED, kept)),
        },
        "token_estimate": 0,
        "confidence_floor": _lowest_confidence(ledger.active(LOCKED)),
        "plan": ledger.plan.name,
        "plan_status": ledger.plan.status,
        "requested_next_action": handoff.next_action,
        "older_provisional_items": _item_rows(older),
        "tasks": {part: _task_rows(handoff.tasks(part, kept)) for part in TASK_GROUPS},
        "left_out": handoff.left_out(kept),
    }
    data["token_estimate"] = estimate_tokens(json.dumps(data, separators=(",", ":"), ensure_ascii=False))
    return data


def as_markdown(handoff: Handoff, kept: int) -> str:
    blocks = [f"# {shorten(handoff.ledger.header.title, 200)}", _facts(handoff, kept)]
    blocks += _section("Locked State", _locked_state(handoff, kept))
    blocks += _section("Recent Changes", _recent_changes(handoff, kept))
    blocks += _section("Tasks", _tasks(handoff, kept))
    if left_out := handoff.left_out(kept):
        blocks.append(f"{_left_out(left_out)} Raise --budget, or use `akw ledger list`.")
    text = clean("\n\n".join(blocks))

    footer = f"Token estimate: {estimate_tokens(text) + _FOOTER_TOKENS}."
    floor = _lowest_confidence(handoff.items(LOCKED, kept))
    if floor is not None:
        footer += f" Confidence floor: {floor}."
    return f"{text}\n\n*{footer}*"


def compact(handoff: Handoff, kept: int) -> list[str]:
    """The handoff for a briefing, with one line for each active item and task."""
    plan = handoff.ledger.plan
    header = handoff.ledger.header
    lines = [f"### Plan {shorten(plan.name, 60)}: {shorten(header.title, 100)} [{_status(plan)}]"]
    if header.objective != header.title:
        lines.append(f"Objective: {shorten(header.objective, 200)}")
    for status in (LOCKED, PROVISIONAL):
        for item in handoff.items(status, kept):
            why = f" (because: {shorten(item.rationale, 100)})" if item.rationale else ""
            lines.append(f"- [{status} {item.type}] {shorten(item.content, 160)}{why}")
    for part in TASK_GROUPS:
        lines += [f"- [task, {part}] {_task(task)}" for task in handoff.tasks(part, kept)]
    if left_out := handoff.left_out(kept, ignoring=(COMMITS, DEPRECATED)):
        lines.append(_left_out(left_out))
    return lines


def _item_rows(items: list[Item]) -> list[Json]:
    return [stateframe_format.item_row(item) for item in items]


def _task_rows(tasks: list[Task]) -> list[Json]:
    return [{key: getattr(task, key) for key in _TASK_KEYS} for task in tasks]


def _of_type(items: list[Item], kind: str) -> list[Item]:
    return [item for item in items if item.type == kind]


def _lowest_confidence(items: list[Item]) -> float | None:
    return min((item.confidence for item in items), default=None)


def _facts(handoff: Handoff, kept: int) -> str:
    """The lines under the title. They are shorter when there is no room for any entry."""
    facts = {
        "Objective": shorten(handoff.ledger.header.objective, 2000 if kept else 200),
        "Status": _status(handoff.ledger.plan),
        "Requested next action": handoff.next_action if kept else None,
        "Generated for": handoff.generated_for,
    }
    return "  \n".join(f"**{label}:** {text}" for label, text in facts.items() if text)


def _section(title: str, groups: dict[str, list[str]]) -> list[str]:
    """A heading and a block for each group that has lines, or nothing if none has."""
    blocks = [f"### {name}\n" + "\n".join(lines) for name, lines in groups.items() if lines]
    return [f"## {title}", *blocks] if blocks else []


def _locked_state(handoff: Handoff, kept: int) -> dict[str, list[str]]:
    locked = handoff.items(LOCKED, kept)
    return {title: [_item(item) for item in _of_type(locked, kind)] for kind, title in ledger_page.TYPES.items()}


def _recent_changes(handoff: Handoff, kept: int) -> dict[str, list[str]]:
    return {
        "Provisional Items": [_item(item, "provisional") for item in handoff.items(PROVISIONAL, kept)],
        "Deprecated Items": [_item(item, "no longer true") for item in handoff.items(DEPRECATED, kept)],
        "Commits": [_commit(commit) for commit in handoff.commits(kept)],
    }


def _tasks(handoff: Handoff, kept: int) -> dict[str, list[str]]:
    return {title: [f"- {_task(task)}" for task in handoff.tasks(part, kept)] for part, title in TASK_GROUPS.items()}


def _status(plan: Plan) -> str:
    if plan.awaits_approval:
        return f"{plan.status}; the spec waits for approval, so claim nothing"
    if plan.is_rejected:
        return f"{plan.status}; the spec was sent back: {shorten(plan.reason or 'no reason given', 200)}"
    return plan.status


def _item(item: Item, label: str = "") -> str:
    start = f"[{label} {item.type}] " if label else ""
    lines = [f"- {start}{' '.join(item.content.split())} (`{item.short_id}`)"]
    if item.is_active:
        if item.rationale:
            lines.append(f"  - Rationale: {' '.join(item.rationale.split())}")
        lines.append(f"  - Confidence: {item.confidence}; provenance: {shorten(item.provenance, 200)}")
    return "\n".join(lines)


def _commit(commit: Commit) -> str:
    # After the colon, akw's own summaries repeat an item, which the handoff shows already.
    repeats_item = not commit.imported and commit.summary.startswith(("Added ", "Superseded "))
    summary = commit.summary.partition(":")[0] if repeats_item else shorten(commit.summary, 400)
    return f"- {commit.timestamp}: {summary} ({commit.author_type}:{commit.author_id})"


def _task(task: Task) -> str:
    assignee = f" ({task.assignee})" if task.assignee else ""
    return f"{task.short_id} {shorten(task.title, 120)}{assignee}"


def _left_out(counts: dict[str, int]) -> str:
    listed = ", ".join(count(number, noun) for noun, number in counts.items())
    return f"Left out: {listed}."
