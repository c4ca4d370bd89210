"""The fields of plans, tasks and ledgers: reading them from a page, taking them from a caller, times and ids."""

import math
import re
from collections.abc import Callable, Collection, Iterable
from datetime import datetime
from typing import TypeVar

from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.base.text import clean
from akw.markdown.page import flatten, load_page
from akw.workspace import Workspace

Found = TypeVar("Found")
Faults = list[Invalid] | None
"""A reader that is given a list adds each fault to it and reads on. With None, it raises the first."""

SHORT_ID_CHARS = 8
_MIN_PREFIX_CHARS = 4
_QUOTED_CHARS = 40


class Broken(Invalid):
    """A page has a field that akw cannot use."""

    def __init__(self, path: str, field: str, fault: str) -> None:
        super().__init__(clean(f"{path}: `{field}` {fault}."), hint="Correct that page.")
        self.path = path
        self.field = field


class Fields:
    """The properties of one page. People edit these pages too, so a bad value raises `Broken`, which names it."""

    def __init__(self, root: str, path: str) -> None:
        self.path = path
        self.page = load_page(root, path)
        if not self.page.body_start:
            raise Broken(path, "properties", "are missing")

    def text(self, key: str, *, required: bool = False) -> str:
        """A property exactly as it was written, or "" if it is absent."""
        value = self.page.properties.get(key, "")
        if not isinstance(value, str):
            raise Broken(self.path, key, "must be text")
        if required and not value:
            cause = f" ({self.page.fault})" if self.page.fault else ""
            raise Broken(self.path, key, f"is missing{cause}")
        return value

    def choice(self, key: str, allowed: Collection[str]) -> str:
        value = self.text(key, required=True)
        if value not in allowed:
            raise self._wrong(key, value, f"one of {', '.join(allowed)}")
        return value

    def whole_number(self, key: str) -> int:
        """A property that is an integer, or 0 if it is absent."""
        value = self.text(key) or "0"
        if not re.fullmatch(r"-?\d{1,18}", value):
            raise self._wrong(key, value, "a whole number")
        return int(value)

    def fraction(self, key: str) -> float:
        """A property that is a number from 0 to 1."""
        try:
            value = float(self.text(key, required=True))
        except ValueError:
            value = math.nan
        if not 0 <= value <= 1:
            raise Broken(self.path, key, "must be a number from 0 to 1")
        return value

    def time(self, key: str) -> str:
        """A property that is a time, in the form in which it was written."""
        value = self.text(key, required=True)
        if not clock.normalise(value.upper()):
            raise self._wrong(key, value, "a time such as 2026-05-04T09:00:00Z")
        return value

    def texts(self, key: str) -> list[str]:
        """A property that is a list, or words with commas or spaces between them."""
        value = self.page.properties.get(key, [])
        if isinstance(value, list):
            return flatten(value)
        return re.findall(r"[^,\s]+", self.text(key))

    def _wrong(self, key: str, value: str, expected: str) -> Broken:
        return Broken(self.path, key, f"is {value[:_QUOTED_CHARS]!r}, and must be {expected}")


def report(found: Iterable[Invalid], faults: Faults) -> None:
    """Add what was found wrong to `faults`, or else raise the first."""
    for fault in found:
        if faults is None:
            raise fault
        faults.append(fault)


def from_caller(space: Workspace, text: str, what: str, *, one_line: bool = False, required: bool = False) -> str:
    """Make the caller's text fit to store. `what` names the field in a warning or an error."""
    text = space.vault.vetted(clean(text), where=f"the {what}")
    if required and not text.strip():
        raise Invalid(f"The {what} is empty.", hint="Give one.")
    return " ".join(text.split()) if one_line else text


def now() -> str:
    return to_millisecond(clock.now())


def to_millisecond(time: str) -> str:
    """Cut one of the clock's times to the millisecond, which is how agentbook and Stateframe keep time."""
    return time[: len("2026-05-04T09:00:00.000")] + "Z"


def milliseconds(time: str) -> int:
    """A time as milliseconds since 1970."""
    moment = datetime.fromisoformat(clock.normalise(time.upper()) or time)
    return round(moment.timestamp() * 1000)


def find_by_id(candidates: Iterable[Found], wanted: str, ids: Callable[[Found], Iterable[str]], what: str) -> Found:
    """The one candidate that has this id, or else whose id starts with it. `what` is "task", "item" or "commit"."""
    listed = list(candidates)
    lowered = wanted.strip().lower()
    matching = [each for each in listed if lowered in map(str.lower, ids(each))]
    if not matching and len(lowered) >= _MIN_PREFIX_CHARS:
        matching = [each for each in listed if any(known.startswith(lowered) for known in ids(each))]
    if len(matching) > 1:
        raise Invalid(f"Several {what}s have an id like {clean(wanted)}.", hint="Give more of it.")
    if not matching:
        command = "task" if what == "task" else "ledger"
        raise NotFound(f"There is no {what} {clean(wanted)!r}.", hint=f"`akw {command} list` shows the ids.")
    return matching[0]
