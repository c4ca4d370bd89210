"""The handoff: what a fresh agent needs to take a plan up, within a budget."""

import bisect
import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from akw.base import budget
from akw.base.text import clean, count, shorten
from akw.work import fields, ledgers, plans, tasks
from akw.work import stateframe_format as formats
from akw.work.ledgers import Commit, Item, Ledger
from akw.work.plans import Plan
from akw.work.tasks import Task

DEFAULT_TOKENS = 4_000

_RECENT_COMMITS = 3
_FIRST = ("blocker", "decision", "rejected_option", "next_step", "open_question")
_TASK_GROUPS = {
    "ready": "Ready",
    tasks.IN_PROGRESS: "In Progress",
    tasks.BLOCKED: "Blocked",
    tasks.NEEDS_GUIDANCE: "Needs Guidance",
}

Entry = tuple[str, Item | Task | Commit]
"""A part of the handoff, and one thing in it."""


@dataclass
class Handoff:
    ledger: Ledger
    entries: list[Entry]
    """What matters most is first."""
    recent: list[Commit]
    generated_for: str

    def within(self, tokens: int, render: Callable[["Handoff", int], str]) -> str:
        """As many entries as fit. The heading and the count of what is left out are given whatever the budget."""
        if budget.tokens(whole := render(self, len(self.entries))) <= tokens:
            return whole
        fitting = bisect.bisect_right(
            range(len(self.entries)), tokens, key=lambda kept: budget.tokens(render(self, kept))
        )
        return render(self, max(fitting - 1, 0))

    def items(self, part: str, kept: int) -> list[Item]:
        found = [each for name, each in self.entries[:kept] if name == part and isinstance(each, Item)]
        return sorted(found, key=lambda item: item.position)

    def tasks(self, part: str, kept: int) -> list[Task]:
        return [each for name, each in self.entries[:kept] if name == part and isinstance(each, Task)]

    def commits(self, kept: int) -> list[Commit]:
        return [commit for commit in self.recent if any(each is commit for _, each in self.entries[:kept])]

    def left_out(self, kept: int) -> dict[str, int]:
        kinds = {Item: "{} item", Task: "task", Commit: "commit"}
        return dict(Counter(kinds[type(each)].format(part) for part, each in self.entries[kept:]))

    @property
    def next_action(self) -> str | None:
        return next(filter(None, (commit.requested_next_action for commit in reversed(self.recent))), None)


def gather(plan: Plan, *, since: str = "", generated_for: str = "agent") -> Handoff:
    """`since` is a commit or a session. Without it, the last few commits that changed an item are the recent ones."""
    ledger, listed = ledgers.load(plan), tasks.of_plan(plan)
    changing = {each for item in ledger.items for each in (item.introduced_in_commit, item.superseded_in_commit)}
    commits = ledger.commits
    if since:
        own = [commit for commit in commits if commit.session_id == since]
        commits = commits[
            commits.index(own[-1] if own else fields.pick(commits, since, lambda each: [each.id], "commit")) + 1 :
        ]
    recent = [commit for commit in commits if commit.id in changing][0 if since else -_RECENT_COMMITS :]
    by_part: dict[str, list[Item | Task | Commit]] = {
        **{status: [*ledger.active(status)[::-1]] for status in (ledgers.LOCKED, ledgers.PROVISIONAL)},
        **{part: [task for task in listed if task.status == part] for part in _TASK_GROUPS},
        "ready": [*tasks.ready(plan, listed)],
        "deprecated": [item for item in ledger.items if item.superseded_in_commit in {each.id for each in recent}],
        "commits": [*recent[::-1]],
    }
    return Handoff(ledger, _by_worth(by_part), recent, clean(generated_for))


def _by_worth(by_part: dict[str, list[Item | Task | Commit]]) -> list[Entry]:
    """Each kind of thing takes turns, so that a hundred decisions cannot push out the one blocker or the next task."""
    pace = {ledgers.PROVISIONAL: 3, "deprecated": 8, "commits": 12}
    taken, ranked = Counter[tuple[str, str]](), []
    for part, listed in by_part.items():
        for each in listed:
            kind = each.type if isinstance(each, Item) else ""
            taken[part, kind] += 1
            is_minor = kind and kind not in _FIRST
            ranked.append((taken[part, kind] * pace.get(part, 1) * (2 if is_minor else 1), part, each))
    return [(part, each) for _, part, each in sorted(ranked, key=lambda entry: entry[0])]


def packet(handoff: Handoff, kept: int) -> dict[str, object]:
    """With Stateframe's keys, and akw's after them."""

    def rows(items: list[Item]) -> list[formats.Json]:
        return [formats.only(formats.ITEM, item) for item in items]

    header, locked, provisional = (
        handoff.ledger.header,
        *(handoff.items(part, kept) for part in ledgers.STATUSES[1::-1]),
    )
    recent = {commit.id for commit in handoff.recent}
    keys = ("id", "short_id", "title", "status", "priority", "assignee", "worktree_dir")
    whole: dict[str, object] = {
        "generated_at": fields.now(),
        "generated_for": handoff.generated_for,
        "task_id": header.id,
        "task_title": header.title,
        "objective": header.objective,
        "status": header.status,
        "locked_state": {kind: rows([item for item in locked if item.type == kind]) for kind in ledgers.TYPES},
        "recent_changes": {
            "commits": [formats.only(formats.COMMIT, commit) for commit in handoff.commits(kept)],
            "new_items": rows([item for item in provisional if item.introduced_in_commit in recent]),
            "deprecated_items": rows(handoff.items("deprecated", kept)),
        },
        "token_estimate": 0,
        "confidence_floor": min((item.confidence for item in handoff.ledger.active(ledgers.LOCKED)), default=None),
        "plan": handoff.ledger.plan.name,
        "plan_status": handoff.ledger.plan.status,
        "requested_next_action": handoff.next_action,
        "older_provisional_items": rows([item for item in provisional if item.introduced_in_commit not in recent]),
        "tasks": {
            part: [{key: getattr(task, key) for key in keys} for task in handoff.tasks(part, kept)]
            for part in _TASK_GROUPS
        },
        "left_out": handoff.left_out(kept),
    }
    return whole | {"token_estimate": budget.tokens(json.dumps(whole, separators=(",", ":"), ensure_ascii=False))}


def as_json(handoff: Handoff, kept: int) -> str:
    return json.dumps(packet(handoff, kept), indent=2, ensure_ascii=False)


def as_markdown(handoff: Handoff, kept: int) -> str:
    ledger, locked = handoff.ledger, handoff.items(ledgers.LOCKED, kept)
    facts = {
        "Objective": shorten(ledger.header.objective, 2000 if kept else 200),
        "Status": _status(ledger.plan),
        "Requested next action": handoff.next_action if kept else None,
        "Generated for": handoff.generated_for,
    }
    sections = {
        "Locked State": {
            title: [_item(each) for each in locked if each.type == kind] for kind, title in ledgers.TYPES.items()
        },
        "Recent Changes": {
            "Provisional Items": [_item(each, "provisional") for each in handoff.items(ledgers.PROVISIONAL, kept)],
            "Deprecated Items": [_item(each, "no longer true") for each in handoff.items("deprecated", kept)],
            "Commits": [
                f"- {each.timestamp}: {_commit_words(each)} ({each.author_type}:{each.author_id})"
                for each in handoff.commits(kept)
            ],
        },
        "Tasks": {
            title: [f"- {_task(each)}" for each in handoff.tasks(part, kept)] for part, title in _TASK_GROUPS.items()
        },
    }
    parts = [
        f"# {shorten(ledger.header.title, 200)}",
        "  \n".join(f"**{label}:** {text}" for label, text in facts.items() if text),
    ]
    for title, groups in sections.items():
        shown = [f"### {name}\n" + "\n".join(lines) for name, lines in groups.items() if lines]
        parts += [f"## {title}", *shown] if shown else []
    text = clean("\n\n".join([*parts, *_left_out(handoff, kept, "Raise --budget, or use `akw ledger list`.")]))
    floor = min((item.confidence for item in locked), default=None)
    return (
        f"{text}\n\n*Token estimate: {budget.tokens(text) + 12}.{f' Confidence floor: {floor}.' * (floor is not None)}*"
    )


def compact(handoff: Handoff, kept: int) -> str:
    """One line for each thing, for a briefing."""
    ledger = handoff.ledger

    def lines() -> Iterator[str]:
        yield f"### Plan {shorten(ledger.plan.name, 60)}: {shorten(ledger.header.title, 100)} [{_status(ledger.plan)}]"
        if ledger.header.objective != ledger.header.title:
            yield f"Objective: {shorten(ledger.header.objective, 200)}"
        for status in (ledgers.LOCKED, ledgers.PROVISIONAL):
            for item in handoff.items(status, kept):
                why = f" (because: {shorten(item.rationale, 100)})" if item.rationale else ""
                yield f"- [{status} {item.type}] {shorten(item.content, 160)}{why}"
        for part in _TASK_GROUPS:
            yield from (f"- [task, {part}] {_task(task)}" for task in handoff.tasks(part, kept))
        shown = Handoff(
            ledger, [each for each in handoff.entries[kept:] if each[0] not in ("commits", "deprecated")], [], ""
        )
        yield from _left_out(shown, 0, "")

    return "\n".join(lines())


def _status(plan: Plan) -> str:
    if plan.awaits_approval:
        return f"{plan.status}; the spec waits for approval, so claim nothing"
    is_rejected = plan.rejected_spec == plans.spec_hash(plan.spec)
    return plan.status + f"; the spec was sent back: {shorten(plan.reason or 'no reason given', 200)}" * is_rejected


def _item(item: Item, label: str = "") -> str:
    start = f"[{label} {item.type}] " if label else ""
    lines = [f"- {start}{' '.join(item.content.split())} (`{item.short_id}`)"]
    lines += [f"  - Rationale: {' '.join((item.rationale or '').split())}"] * bool(item.rationale and item.is_active)
    lines += [f"  - Confidence: {item.confidence}; provenance: {shorten(item.provenance, 200)}"] * item.is_active
    return "\n".join(lines)


def _commit_words(commit: Commit) -> str:
    """akw's own summaries repeat an item, which is shown once already."""
    is_ours = not commit.imported and commit.summary.startswith(("Added ", "Superseded "))
    return commit.summary.partition(":")[0] if is_ours else shorten(commit.summary, 400)


def _task(task: Task) -> str:
    return f"{task.short_id} {shorten(task.title, 120)}" + f" ({task.assignee})" * bool(task.assignee)


def _left_out(handoff: Handoff, kept: int, advice: str) -> list[str]:
    listed = ", ".join(count(number, kind) for kind, number in handoff.left_out(kept).items())
    return [f"Left out: {listed}. {advice}".strip()] * bool(listed)
