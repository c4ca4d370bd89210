"""The handoff: what a fresh agent needs to take a plan up, ranked so that it can be cut to a budget."""

import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from akw.base.text import clean, estimate_tokens
from akw.work import fields, ledger_page, task_page
from akw.work.ledger_page import Commit, Item, Ledger
from akw.work.plan_page import Plan
from akw.work.task_page import Task

DEFAULT_TOKENS = 4_000

# A handoff has a part for each status of an item, one for each of the task groups, and one for commits.
READY = "ready"
COMMITS = "commits"
TASK_GROUPS = {
    READY: "Ready",
    task_page.IN_PROGRESS: "In Progress",
    task_page.BLOCKED: "Blocked",
    task_page.NEEDS_GUIDANCE: "Needs Guidance",
}

_RECENT_COMMITS = 3
_TURNS_BETWEEN = {ledger_page.PROVISIONAL: 3, ledger_page.DEPRECATED: 8, COMMITS: 12}
"""How many turns a part waits for each of its entries. Any other part has an entry in every turn."""
_MAJOR_TYPES = ("blocker", "decision", "rejected_option", "next_step", "open_question")
"""An item of any other type waits twice as long."""

Subject = Item | Task | Commit


class Entry(NamedTuple):
    """One thing that a handoff can show, and the part that it belongs in."""

    part: str
    subject: Subject

    @property
    def noun(self) -> str:
        """What it is called in the count of what was left out."""
        if isinstance(self.subject, Item):
            return f"{self.part} item"
        return "task" if isinstance(self.subject, Task) else "commit"


@dataclass
class Handoff:
    """All that could be handed over. The methods that take `kept` look only at that many of the first entries."""

    ledger: Ledger
    entries: list[Entry]
    """What matters most is first."""
    recent: list[Commit]
    generated_for: str

    def within(self, tokens: int, render: Callable[["Handoff", int], str]) -> str:
        """Render as many entries as fit. The heading and the count of the rest are given whatever the budget."""
        whole = render(self, len(self.entries))
        if estimate_tokens(whole) <= tokens:
            return whole
        too_many = bisect.bisect_right(
            range(len(self.entries)), tokens, key=lambda kept: estimate_tokens(render(self, kept))
        )
        return render(self, max(too_many - 1, 0))

    def items(self, part: str, kept: int) -> list[Item]:
        """The items of a part, in the ledger's order."""
        found = [each for each in self._subjects(part, kept) if isinstance(each, Item)]
        return sorted(found, key=lambda item: item.position)

    def tasks(self, part: str, kept: int) -> list[Task]:
        return [each for each in self._subjects(part, kept) if isinstance(each, Task)]

    def commits(self, kept: int) -> list[Commit]:
        """The recent commits, oldest first."""
        newest_first = [each for each in self._subjects(COMMITS, kept) if isinstance(each, Commit)]
        return newest_first[::-1]

    def left_out(self, kept: int, *, ignoring: tuple[str, ...] = ()) -> dict[str, int]:
        """How many things of each kind are not kept, apart from those of the parts in `ignoring`."""
        return dict(Counter(entry.noun for entry in self.entries[kept:] if entry.part not in ignoring))

    @property
    def next_action(self) -> str | None:
        """The last action that a recent commit asked for."""
        for commit in reversed(self.recent):
            if commit.requested_next_action:
                return commit.requested_next_action
        return None

    def _subjects(self, part: str, kept: int) -> list[Subject]:
        return [entry.subject for entry in self.entries[:kept] if entry.part == part]


def gather(plan: Plan, *, since: str = "", generated_for: str = "agent") -> Handoff:
    """Collect a plan's handoff. `since` names the commit or session after which changes count as recent."""
    ledger = ledger_page.load(plan)
    tasks = task_page.of_plan(plan)
    recent = _recent_commits(ledger, since)
    recent_ids = {commit.id for commit in recent}

    by_part: dict[str, Sequence[Subject]] = {}
    for status in (ledger_page.LOCKED, ledger_page.PROVISIONAL):
        by_part[status] = ledger.active(status)[::-1]
    for part in TASK_GROUPS:
        if part == READY:
            by_part[part] = task_page.ready(plan, tasks)
        else:
            by_part[part] = [task for task in tasks if task.status == part]
    by_part[ledger_page.DEPRECATED] = [item for item in ledger.items if item.superseded_in_commit in recent_ids]
    by_part[COMMITS] = recent[::-1]
    return Handoff(ledger, _ranked(by_part), recent, clean(generated_for))


def _recent_commits(ledger: Ledger, since: str) -> list[Commit]:
    """The commits that added or retired an item: all those after `since`, or else the last few."""
    changing = {item.introduced_in_commit for item in ledger.items}
    changing |= {item.superseded_in_commit for item in ledger.items if item.superseded_in_commit}
    if since:
        return [commit for commit in _after(ledger.commits, since) if commit.id in changing]
    return [commit for commit in ledger.commits if commit.id in changing][-_RECENT_COMMITS:]


def _after(commits: list[Commit], since: str) -> list[Commit]:
    """The commits that follow a session's last one, or else the commit of this id."""
    of_session = [commit for commit in commits if commit.session_id == since]
    last_seen = of_session[-1] if of_session else fields.find_by_id(commits, since, lambda each: [each.id], "commit")
    return commits[commits.index(last_seen) + 1 :]


def _ranked(by_part: dict[str, Sequence[Subject]]) -> list[Entry]:
    """Rank the entries. Kinds take turns, so that a hundred decisions cannot push out one blocker or the next task."""
    seen: Counter[tuple[str, str]] = Counter()
    turns = []
    for part, subjects in by_part.items():
        for subject in subjects:
            item_type = subject.type if isinstance(subject, Item) else ""
            seen[part, item_type] += 1
            turn = seen[part, item_type] * _TURNS_BETWEEN.get(part, 1)
            if item_type and item_type not in _MAJOR_TYPES:
                turn *= 2
            turns.append((turn, Entry(part, subject)))
    return [entry for _, entry in sorted(turns, key=lambda pair: pair[0])]
