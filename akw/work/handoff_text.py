"""A handoff as JSON, as markdown, and in short for a briefing. Each form shows the first `kept` entries."""

import json
from collections.abc import Iterator

from akw.base.text import clean, count, estimate_tokens, shorten
from akw.work import fields, ledger_page, plan_page, stateframe_format
from akw.work.handoff import TASK_GROUPS, Handoff
from akw.work.ledger_page import Commit, Item
from akw.work.plan_page import Plan
from akw.work.task_page import Task


def packet(handoff: Handoff, kept: int) -> dict[str, object]:
    """With Stateframe's keys, and akw's after them."""

    def rows(items: list[Item]) -> list[stateframe_format.Json]:
        return [stateframe_format.only(stateframe_format.ITEM, item) for item in items]

    header = handoff.ledger.header
    locked, provisional = handoff.items(ledger_page.LOCKED, kept), handoff.items(ledger_page.PROVISIONAL, kept)
    recent = {commit.id for commit in handoff.recent}
    keys = ("id", "short_id", "title", "status", "priority", "assignee", "worktree_dir")
    whole: dict[str, object] = {
        "generated_at": fields.now(),
        "generated_for": handoff.generated_for,
        "task_id": header.id,
        "task_title": header.title,
        "objective": header.objective,
        "status": header.status,
        "locked_state": {kind: rows([item for item in locked if item.type == kind]) for kind in ledger_page.TYPES},
        "recent_changes": {
            "commits": [stateframe_format.only(stateframe_format.COMMIT, commit) for commit in handoff.commits(kept)],
            "new_items": rows([item for item in provisional if item.introduced_in_commit in recent]),
            "deprecated_items": rows(handoff.items("deprecated", kept)),
        },
        "token_estimate": 0,
        "confidence_floor": min((item.confidence for item in handoff.ledger.active(ledger_page.LOCKED)), default=None),
        "plan": handoff.ledger.plan.name,
        "plan_status": handoff.ledger.plan.status,
        "requested_next_action": handoff.next_action,
        "older_provisional_items": rows([item for item in provisional if item.introduced_in_commit not in recent]),
        "tasks": {
            part: [{key: getattr(task, key) for key in keys} for task in handoff.tasks(part, kept)]
            for part in TASK_GROUPS
        },
        "left_out": handoff.left_out(kept),
    }
    return whole | {"token_estimate": estimate_tokens(json.dumps(whole, separators=(",", ":"), ensure_ascii=False))}


def as_json(handoff: Handoff, kept: int) -> str:
    return json.dumps(packet(handoff, kept), indent=2, ensure_ascii=False)


def as_markdown(handoff: Handoff, kept: int) -> str:
    ledger, locked = handoff.ledger, handoff.items(ledger_page.LOCKED, kept)
    facts = {
        "Objective": shorten(ledger.header.objective, 2000 if kept else 200),
        "Status": _status(ledger.plan),
        "Requested next action": handoff.next_action if kept else None,
        "Generated for": handoff.generated_for,
    }
    sections = {
        "Locked State": {
            title: [_item(each) for each in locked if each.type == kind] for kind, title in ledger_page.TYPES.items()
        },
        "Recent Changes": {
            "Provisional Items": [_item(each, "provisional") for each in handoff.items(ledger_page.PROVISIONAL, kept)],
            "Deprecated Items": [_item(each, "no longer true") for each in handoff.items("deprecated", kept)],
            "Commits": [
                f"- {each.timestamp}: {_commit_words(each)} ({each.author_type}:{each.author_id})"
                for each in handoff.commits(kept)
            ],
        },
        "Tasks": {
            title: [f"- {_task(each)}" for each in handoff.tasks(part, kept)] for part, title in TASK_GROUPS.items()
        },
    }
    parts = [
        f"# {shorten(ledger.header.title, 200)}",
        "  \n".join(f"**{label}:** {text}" for label, text in facts.items() if text),
    ]
    for title, groups in sections.items():
        shown = [f"### {name}\n" + "\n".join(lines) for name, lines in groups.items() if lines]
        parts += [f"## {title}", *shown] if shown else []
    text = clean("\n\n".join([*parts, *_left_out(handoff.left_out(kept), "Raise --budget, or use `akw ledger list`.")]))
    floor = min((item.confidence for item in locked), default=None)
    confidence = "" if floor is None else f" Confidence floor: {floor}."
    return f"{text}\n\n*Token estimate: {estimate_tokens(text) + 12}.{confidence}*"


def compact(handoff: Handoff, kept: int) -> str:
    """One line for each thing, for a briefing."""
    ledger = handoff.ledger

    def lines() -> Iterator[str]:
        yield f"### Plan {shorten(ledger.plan.name, 60)}: {shorten(ledger.header.title, 100)} [{_status(ledger.plan)}]"
        if ledger.header.objective != ledger.header.title:
            yield f"Objective: {shorten(ledger.header.objective, 200)}"
        for status in (ledger_page.LOCKED, ledger_page.PROVISIONAL):
            for item in handoff.items(status, kept):
                why = f" (because: {shorten(item.rationale, 100)})" if item.rationale else ""
                yield f"- [{status} {item.type}] {shorten(item.content, 160)}{why}"
        for part in TASK_GROUPS:
            yield from (f"- [task, {part}] {_task(task)}" for task in handoff.tasks(part, kept))
        yield from _left_out(handoff.left_out(kept, ignoring=("commits", "deprecated")), "")

    return "\n".join(lines())


def _status(plan: Plan) -> str:
    if plan.awaits_approval:
        return f"{plan.status}; the spec waits for approval, so claim nothing"
    is_rejected = plan.rejected_spec == plan_page.spec_hash(plan.spec)
    return plan.status + (
        f"; the spec was sent back: {shorten(plan.reason or 'no reason given', 200)}" if is_rejected else ""
    )


def _item(item: Item, label: str = "") -> str:
    start = f"[{label} {item.type}] " if label else ""
    lines = [f"- {start}{' '.join(item.content.split())} (`{item.short_id}`)"]
    if item.rationale and item.is_active:
        lines.append(f"  - Rationale: {' '.join((item.rationale or '').split())}")
    if item.is_active:
        lines.append(f"  - Confidence: {item.confidence}; provenance: {shorten(item.provenance, 200)}")
    return "\n".join(lines)


def _commit_words(commit: Commit) -> str:
    """akw's own summaries repeat an item, which is shown once already."""
    is_ours = not commit.imported and commit.summary.startswith(("Added ", "Superseded "))
    return commit.summary.partition(":")[0] if is_ours else shorten(commit.summary, 400)


def _task(task: Task) -> str:
    return f"{task.short_id} {shorten(task.title, 120)}" + (f" ({task.assignee})" if task.assignee else "")


def _left_out(counts: dict[str, int], advice: str) -> list[str]:
    listed = ", ".join(count(number, kind) for kind, number in counts.items())
    return [f"Left out: {listed}. {advice}".strip()] if listed else []
