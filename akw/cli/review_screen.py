"""`akw review` on a terminal: one item a screen, and one key to decide it."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import click

from akw.base.errors import AkwError
from akw.base.text import clean
from akw.cli import output, review_card
from akw.pages import history
from akw.review import inbox, inbox_rules, inbox_stale, lesson_page, proposal_page, reach, rule_request
from akw.review.decision import Placement
from akw.review.inbox_item import Detail, Item
from akw.review.inbox_order import Order
from akw.rules.triggers import ACTIONS, NOTE, Triggers
from akw.workspace import Workspace

_KEYS = "[a]ccept [m]erge re[p]lace [e]dit [r]eject [s]kip [u]ndo [v]iew [d]iff [q]uit"
_STALE_KEYS = "still [t]rue [e]dit [r]eject [s]kip [u]ndo [v]iew [d]iff [q]uit"
_MORE_FOLLOW = "Lessons and pitfalls wait a few at a time: the next move up as you decide."
_ESCAPE = "\x1b"
_UNDID = "Undid"
_ROOM_FOR_GAPS = 20
_ELSEWHERE = "in other projects"
_STALE = "stale"


class _Decided(NamedTuple):
    position: int
    edit_id: str | None
    """The edit that takes the decision back, if there is one."""
    sentence: str


def run(space: Workspace, items: list[Item], order: Order | None = None) -> None:
    """Go through the items until the person quits or none is left, then print what was decided."""
    review = _Review(space, items, order or Order.of(space))
    while review.step():
        pass
    click.clear()
    lines = [each.sentence for each in review.decided]
    decided = {each.position for each in review.decided}
    left = [item for at, item in enumerate(review.waiting) if at not in decided and item.kind != inbox_stale.STALE]
    lines.append(f"{len(decided)} decided, {len(left)} waiting.")
    if any(item.kind == lesson_page.KIND or item.evidence == proposal_page.OBSERVED for item in review.waiting):
        lines.append(_MORE_FOLLOW)
    output.say("\n".join(lines))


class _Review:
    """Where a person is in the list, and what they have decided so far."""

    def __init__(self, space: Workspace, items: list[Item], order: Order) -> None:
        self.decided: list[_Decided] = []
        self._space = space
        self._order = order
        self.waiting: list[Item] = []
        self._position = 0
        self._notice = ""
        self._chosen: dict[str, Triggers] = {}  # By path, the rules that the person has typed.
        self._reasons: dict[str, str] = {}  # By path, the reasons. One is offered again if its rejection was refused.
        self._add(items)

    def step(self) -> bool:
        """Show one screen and act on one key. Returns False when the review is over."""
        shown = self._current()
        self._show(shown)
        try:
            key = click.getchar().lower()
            self._notice = ""
            if key == "u":
                self._undo()
            elif shown is None or key in ("q", _ESCAPE):
                return False
            else:
                self._act(shown, key)
        except (KeyboardInterrupt, EOFError):
            return False
        except click.Abort:
            pass  # Ctrl-C at a question only takes the question back.
        except (AkwError, click.ClickException) as error:
            self._notice = output.style(clean(f"{error.message} {getattr(error, 'hint', '')}"), fg="red")
        return True

    def _current(self) -> Detail | None:
        """The item to show, or None after the last. One that cannot be shown is passed over with a notice."""
        while self._position < len(self.waiting):
            try:
                item = self.waiting[self._position]
                return inbox.detail(self._space, item, self._chosen.get(item.path))
            except AkwError as error:
                self._position += 1
                self._notice = error.message
        return None

    def _show(self, shown: Detail | None) -> None:
        is_a_pause = self._position > 0 and self._position % inbox.SHOWN == 0
        if shown and is_a_pause and not self._notice.startswith(_UNDID):
            self._notice += f"  ({self._position} looked at; the rest can wait.)"
        _draw(shown, self._counter(), self._notice)

    def _counter(self) -> str:
        """Where the person is in this part of the list, and what follows it."""
        parts = [self._part_of(item) for item in self.waiting]
        at = min(self._position, len(parts) - 1)
        here = parts[at]
        facts = [f"{parts[: at + 1].count(here)} of {parts.count(here)} {here}".strip()]
        later = Counter(part for part in parts[at:] if part != here)
        if later:
            facts.append("then " + ", ".join(f"{number} {part}" for part, number in later.items()))
        return " · ".join(facts)

    def _part_of(self, item: Item) -> str:
        if item.kind == inbox_stale.STALE:
            return _STALE
        if not self._order.is_own(item):
            return _ELSEWHERE
        return f"in {output.fitted(self._order.project.name, 24)}" if self._order.project else ""

    def _add(self, items: list[Item]) -> None:
        """Put items among those that are still to come, each in its part of the list."""
        to_come = self._order.arranged(self.waiting[self._position :] + items)
        self.waiting[self._position :] = sorted(to_come, key=lambda item: item.kind == inbox_stale.STALE)

    def _act(self, shown: Detail, key: str) -> None:
        if key in ("a", "w", "o", "m", "p", "r"):
            self._decide(shown, key)
        elif key == "c" and inbox_rules.takes_a_rule(shown.item):
            self._chosen[shown.item.path] = rule_request.checked(self._space, _ask_for_rule(shown.item))
        elif key == "t" and shown.item.kind == inbox_stale.STALE:
            self._decide(shown, "a")
        elif key == "e":
            click.edit(filename=os.path.join(self._space.locations.vault, shown.item.path))
        elif key == "v":
            output.page("\n".join(review_card.whole(shown, _width())))
        elif key == "d":
            output.page(output.diff(shown.diff))
        elif key in ("s", " "):
            self._position += 1

    def _decide(self, shown: Detail, key: str) -> None:
        typed_rule = self._chosen.get(shown.item.path)
        act = self._rejection(shown) if key == "r" else _acceptance(self._space, shown, key, typed_rule)
        if act is None:
            return
        earlier_remarks = len(self._space.remarks)
        try:
            sentence, edit_id = inbox.decide(self._space, act)
        except reach.Narrowed as narrowed:
            if not click.confirm(f"{clean(narrowed.message)} Replace it everywhere?"):
                return
            sentence, edit_id = inbox.decide(self._space, partial(act, everywhere=True))
        self._notice = clean("\n".join([sentence, *self._space.remarks[earlier_remarks:]]))
        self.decided.append(_Decided(self._position, edit_id, sentence))
        self._position += 1
        if shown.item.kind == lesson_page.KIND:  # The next one moves up.
            listed = {item.path for item in self.waiting}
            self._add([item for item in inbox.items(self._space) if item.path not in listed])

    def _rejection(self, shown: Detail) -> Callable[..., str]:
        item = shown.item
        reason = self._reasons.get(item.path, "")
        if item.kind != lesson_page.KIND:  # Nobody proposed a lesson, so nobody needs a reason.
            reason = self._reasons[item.path] = click.prompt("Reason (optional)", reason, show_default=bool(reason))
        return partial(inbox.reject, self._space, item, reason, shown.version)

    def _undo(self) -> None:
        if not self.decided or not self.decided[-1].edit_id:
            return
        history.undo(self._space, self.decided[-1].edit_id)
        undone = self.decided.pop()
        self._position = undone.position
        self._notice = f"{_UNDID}: {undone.sentence}"


def _acceptance(space: Workspace, shown: Detail, key: str, typed_rule: Triggers | None) -> Callable[..., str] | None:
    """The act that a key stands for, or None if there is none. Questions are asked here, before the vault is locked."""
    accept = partial(inbox.accept, space, shown.item, shown.version)
    if key == "a":
        return partial(accept, Placement(rule=typed_rule))
    if not shown.item.is_a_draft:
        return None
    if key == "w":
        return partial(accept, Placement(rule=shown.item.offer.triggers)) if shown.item.offer else None
    if key == "o":
        return partial(accept, Placement(personal=True, rule=typed_rule))
    path = _ask_for_page(shown, "Merge into" if key == "m" else "Accept in place of")
    if not path:
        return None
    accept = partial(accept, page_version=shown.related_versions.get(path, ""))
    if key == "m":
        return partial(accept, Placement(rule=typed_rule), into=path)
    return partial(accept, Placement(supersedes=path, rule=typed_rule))


def _ask_for_page(shown: Detail, purpose: str) -> str:
    """The path of the page that the person names, or "" if they go back."""
    output.emit(None, as_json=False, text=review_card.related_pages(shown))  # The card may have had no room for them.
    question = f"{purpose} (a related page's number, or a path; Enter to go back)"
    answer: str = click.prompt(question, default="", show_default=False).strip(" " + _ESCAPE)
    by_number = {str(number): each.path for number, each in enumerate(shown.related, 1)}
    return by_number.get(answer, answer)


def _ask_for_rule(item: Item) -> rule_request.RuleRequest:
    """A rule as the person changes it, starting from the one on show."""
    start = item.offer or item.rule
    old = start.triggers if start else Triggers([], [], [], NOTE)
    output.say("Enter keeps a value, and - removes it.")
    commands = _ask_for_values("Command", old.commands)
    paths = _ask_for_values("Path", old.paths)
    texts = _ask_for_values("Text", old.texts)
    action = None
    if commands or paths or texts:
        action = click.prompt(
            "Action", type=click.Choice(ACTIONS), default=old.action if old.action in ACTIONS else NOTE
        )
    return rule_request.RuleRequest(when_command=commands, when_path=paths, when_text=texts, action=action)


def _ask_for_values(kind: str, old: list[str]) -> list[str]:
    answers = [click.prompt(kind, default=value, show_default=bool(value)) for value in old or [""]]
    return [answer for answer in answers if answer.strip() not in ("", "-")]


def _keys_for(item: Item) -> str:
    if item.kind == inbox_stale.STALE:
        return _STALE_KEYS
    more = []
    if item.offer:
        more.append("accept [w]ith the offered rule")
    if inbox_rules.takes_a_rule(item):
        more.append("[c]hange the rule" if item.offer or item.rule else "[c]reate a rule")
    if item.is_a_draft:
        more.append("accept as pers[o]nal")
    return "\n".join(filter(None, [" · ".join(more), _KEYS]))


def _draw(shown: Detail | None, position: str, notice: str) -> None:
    """Fill the screen with an item, or with the closing words if there is none."""
    height = shutil.get_terminal_size().lines - 1  # The cursor takes the last line.
    width = _width()
    offered = _keys_for(shown.item) if shown else "u to undo, any other key to finish"
    keys = re.sub(r"(?<=\[)\w", lambda key: output.style(key[0], bold=True, fg="cyan"), offered)
    top = [output.dim(output.fitted(f"akw review · {position}", width))]
    bottom = output.folded(notice.strip(), width).split("\n")[: height // 4] if notice else []
    bottom += output.folded(keys, width).split("\n")
    if height >= _ROOM_FOR_GAPS:
        top.append("")
        bottom.insert(0, "")
    room = height - len(top) - len(bottom)
    card = review_card.fitted(shown, width, room) if shown else ["That was the last one."]
    click.clear()
    output.say("\n".join([*top, *card, *bottom]))


def _width() -> int:
    return min(output.columns(), output.MAX_WIDTH)
