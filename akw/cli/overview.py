"""`akw` with no command, on a terminal: this project's recent work, what waits, and any fault."""

import functools
from collections.abc import Iterator, Sequence

from akw.base import clock
from akw.base.text import count
from akw.cli import line_wrap, output
from akw.cli.options import not_initialised, pass_space
from akw.data_folder import advice_to_use, vault_elsewhere
from akw.doctor import overview
from akw.doctor.check import PROBLEM, Check
from akw.doctor.overview import Overview
from akw.workspace import Workspace

_LISTED = 3
_NO_PROJECT = "akw knows no project in this folder, so it shows all your projects."
_HELP = "`akw search WORDS` finds anything, and `akw --help` lists the commands."


@functools.partial(pass_space, upgrade=False)
def show(space: Workspace) -> None:
    if not space.is_initialised:
        output.say(_before_set_up(space))
        return
    found = overview.gather(space)
    blocks = [
        [_heading(found)],
        [line for fault in found.faults for line in _fault(fault)],
        [output.bold("Recent work"), *_recent(found)],
        [output.bold("Plans"), *_plans(found)] if found.plans else [],
        list(_waiting(found)),
        [output.dim(_HELP)],
    ]
    output.say("\n\n".join("\n".join(block) for block in blocks if block))


def _heading(found: Overview) -> str:
    if found.project:
        return output.bold(found.project)
    return _NO_PROJECT if found.recent or found.plans or found.waiting else "akw knows no project in this folder yet."


def _before_set_up(space: Workspace) -> str:
    if folder := vault_elsewhere(space.locations):
        return f"{not_initialised(space)} {advice_to_use(folder)}"
    commands = [
        ("akw setup", "Make the vault, connect your agents, and import their history."),
        ("akw demo", "See what it does first. This changes nothing."),
        ("akw --help", "List the commands."),
    ]
    return "\n".join(["akw is a memory for coding agents. It is not set up yet.", *output.table(commands)])


def _fault(check: Check) -> list[str]:
    colour = "red" if check.status == PROBLEM else "yellow"
    first_line, _, more = check.detail.partition("\n")
    remedy = "Run `akw doctor`." if more else check.remedy
    fault = output.style(first_line, fg=colour)
    fits_one_line = line_wrap.width_of(f"{first_line} → {remedy}") <= output.columns()
    return [f"{fault} → {remedy}"] if fits_one_line else [fault, f"  → {remedy}"]


def _recent(found: Overview) -> list[str]:
    if not found.recent:
        return ["  None yet. Talk to your agent, or run `akw import` for past conversations."]
    rows = []
    for group in found.recent:
        owner = group.agent if found.project else output.fitted(group.project or "", 20)
        rows.append((clock.local_minute(group.latest_at), owner, group.topic))
    return _one_line_each(rows)


def _plans(found: Overview) -> list[str]:
    lines = _one_line_each([(plan.status, plan.title) for plan in found.plans[:_LISTED]])
    return lines + _rest(len(found.plans), "`akw plan list`")


def _waiting(found: Overview) -> Iterator[str]:
    if found.waiting:
        yield f"{output.bold('Waiting for you')}: {count(len(found.waiting), 'item')} in `akw review`"
        yield from _one_line_each([(item.kind.replace("_", " "), item.title) for item in found.waiting[:_LISTED]])
    else:
        yield "Nothing waits here. `akw review` also looks for lessons in the latest turns."
    if found.waiting_elsewhere:
        yield output.dim(f"  Other projects have {count(found.waiting_elsewhere, 'item')}.")


def _rest(total: int, where: str) -> list[str]:
    return [output.dim(f"  and {total - _LISTED:,} more in {where}")] if total > _LISTED else []


def _one_line_each(rows: Sequence[Sequence[str]]) -> list[str]:
    """A table whose last column is cut to the terminal's width."""
    starts = [line.removesuffix("|") for line in output.table([(*row[:-1], "|") for row in rows])]
    width = min(output.columns(), output.MAX_WIDTH)
    return [
        output.dim(start) + output.fitted(row[-1], width - line_wrap.width_of(start))
        for start, row in zip(starts, rows, strict=True)
    ]
