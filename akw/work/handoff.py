"""The handoff: what a fresh agent needs to take a plan up, within a budget."""

import bisect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from akw.base.text import clean, estimate_tokens
from akw.work import fields, ledger_page, task_page
from akw.work.ledger_page import Commit, Item, Ledger
from akw.work.plan_page import Plan
from akw.work.task_page import Task

DEFAULT_TOKENS = 4_000

_RECENT_COMMITS = 3
_FIRST = ("blocker", "decision", "rejected_option", "next_step", "open_question")
TASK_GROUPS = {
    "ready": "Ready",
    task_page.IN_PROGRESS: "In Progress",
    task_page.BLOCKED: "Blocked",
    task_page.NEEDS_GUIDANCE: "Needs Guidance",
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
        if estimate_tokens(whole := render(self, len(self.entries))) <= tokens:
            return whole
        fitting = bisect.bisect_right(
            range(len(self.entries)), tokens, key=lambda kept: estimate_tokens(render(self, kept))
        )
        return render(self, max(fitting - 1, 0))

    def items(self, part: str, kept: int) -> list[Item]:
        found = [each for name, each in self.entries[:kept] if name == part and isinstance(each, Item)]
        return sorted(found, key=lambda item: item.position)

    def tasks(self, part: str, kept: int) -> list[Task]:
        return [each for name, each in self.entries[:kept] if name == part and isinstance(each, Task)]

    def commits(self, kept: int) -> list[Commit]:
        return [commit for commit in self.recent if any(each is commit for _, each in self.entries[:kept])]

    def left_out(self, kept: int, *, ignoring: tuple[str, ...] = ()) -> dict[str, int]:
        kinds = {Item: "{} item", Task: "task", Commit: "commit"}
        rest = [(part, each) for part, each in self.entries[kept:] if part not in ignoring]
        return dict(Counter(kinds[type(each)].format(part) for part, each in rest))

    @property
    def next_action(self) -> str | None:
        return next(filter(None, (commit.requested_next_action for commit in reversed(self.recent))), None)


def gather(plan: Plan, *, since: str = "", generated_for: str = "agent") -> Handoff:
    """`since` is a commit or a session. Without it, the last few commits that changed an item are the recent ones."""
    ledger, listed = ledger_page.load(plan), task_page.of_plan(plan)
    changing = {each for item in ledger.items for each in (item.introduced_in_commit, item.superseded_in_commit)}
    commits = ledger.commits
    if since:
        own = [commit for commit in commits if commit.session_id == since]
        commits = commits[
            commits.index(own[-1] if own else fields.pick(commits, since, lambda each: [each.id], "commit")) + 1 :
        ]
    recent = [commit for commit in commits if commit.id in changing][0 if since else -_RECENT_COMMITS :]
    by_part: dict[str, list[Item | Task | Commit]] = {
        **{status: [*ledger.active(status)[::-1]] for status in (ledger_page.LOCKED, ledger_page.PROVISIONAL)},
        **{part: [task for task in listed if task.status == part] for part in TASK_GROUPS},
        "ready": [*task_page.ready(plan, listed)],
        "deprecated": [item for item in ledger.items if item.superseded_in_commit in {each.id for each in recent}],
        "commits": [*recent[::-1]],
    }
    return Handoff(ledger, _by_worth(by_part), recent, clean(generated_for))


def _by_worth(by_part: dict[str, list[Item | Task | Commit]]) -> list[Entry]:
    """Each kind of thing takes turns, so that a hundred decisions cannot push out the one blocker or the next task."""
    pace = {ledger_page.PROVISIONAL: 3, "deprecated": 8, "commits": 12}
    taken, ranked = Counter[tuple[str, str]](), []
    for part, listed in by_part.items():
        for each in listed:
            kind = each.type if isinstance(each, Item) else ""
            taken[part, kind] += 1
            is_minor = kind and kind not in _FIRST
            ranked.append((taken[part, kind] * pace.get(part, 1) * (2 if is_minor else 1), part, each))
    return [(part, each) for _, part, each in sorted(ranked, key=lambda entry: entry[0])]
