"""Reading the properties of a page that people also edit, so that a fault names its file and field."""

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

SHORT = 8
_MIN_PREFIX = 4


class Broken(Invalid):
    def __init__(self, path: str, field: str, fault: str) -> None:
        super().__init__(clean(f"{path}: `{field}` {fault}."), hint="Correct that page.")
        self.path, self.field = path, field


class Fields:
    def __init__(self, root: str, path: str) -> None:
        self.path = path
        self.page = load_page(root, path)
        if not self.page.body_start:
            raise Broken(path, "properties", "are missing")

    def text(self, key: str, *, required: bool = False) -> str:
        """Exactly as it was written."""
        value = self.page.properties.get(key, "")
        if not isinstance(value, str):
            raise Broken(self.path, key, "must be text")
        if required and not value:
            raise Broken(self.path, key, f"is missing{f' ({self.page.fault})' if self.page.fault else ''}")
        return value

    def choice(self, key: str, allowed: Collection[str]) -> str:
        if (value := self.text(key, required=True)) not in allowed:
            raise Broken(self.path, key, f"is {value[:40]!r}, and must be one of {', '.join(allowed)}")
        return value

    def whole(self, key: str) -> int:
        if not re.fullmatch(r"-?\d{1,18}", value := self.text(key) or "0"):
            raise Broken(self.path, key, f"is {value[:40]!r}, and must be a whole number")
        return int(value)

    def share(self, key: str) -> float:
        try:
            value = float(self.text(key, required=True))
        except ValueError:
            value = math.nan
        if not 0 <= value <= 1:
            raise Broken(self.path, key, "must be a number from 0 to 1")
        return value

    def time(self, key: str) -> str:
        if not clock.normalise((value := self.text(key, required=True)).upper()):
            raise Broken(self.path, key, f"is {value[:40]!r}, and must be a time such as 2026-05-04T09:00:00Z")
        return value

    def texts(self, key: str) -> list[str]:
        value = self.page.properties.get(key, [])
        return flatten(value) if isinstance(value, list) else re.findall(r"[^,\s]+", self.text(key))


def now() -> str:
    return to_millisecond(clock.now())


def to_millisecond(time: str) -> str:
    """As agentbook and Stateframe keep time."""
    return time[:23] + "Z"


def milliseconds(time: str) -> int:
    return round(datetime.fromisoformat(clock.normalise(time.upper()) or time).timestamp() * 1000)


def given(space: Workspace, text: str, what: str, *, one_line: bool = False, required: bool = False) -> str:
    """The caller's text, fit to store."""
    text = space.vault.vetted(clean(text), where=f"the {what}")
    if required and not text.strip():
        raise Invalid(f"The {what} is empty.", hint="Give one.")
    return " ".join(text.split()) if one_line else text


def pick(candidates: Iterable[Found], wanted: str, ids: Callable[[Found], Iterable[str]], what: str) -> Found:
    """The one with this id, or whose id starts so."""
    listed, lowered = list(candidates), wanted.strip().lower()
    exact = [each for each in listed if lowered in map(str.lower, ids(each))]
    near = [each for each in listed if len(lowered) >= _MIN_PREFIX and any(x.startswith(lowered) for x in ids(each))]
    if len(matching := exact or near) > 1:
        raise Invalid(f"Several {what}s have an id like {clean(wanted)}.", hint="Give more of it.")
    if not matching:
        command = "task" if what == "task" else "ledger"
        raise NotFound(f"There is no {what} {clean(wanted)!r}.", hint=f"`akw {command} list` shows the ids.")
    return matching[0]
