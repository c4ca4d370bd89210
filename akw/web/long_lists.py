"""Long lists, a page at a time. Each page has an address of its own, so Back and Reload keep the place."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

from akw.web.site import Given

SIZE = 30


def start_of(given: Given) -> int:
    """The position of the first item of the page that is asked for. What is no page's number stands for the first."""
    number = given.get("page", "")
    return (int(number) - 1) * SIZE if re.fullmatch(r"[1-9][0-9]{0,8}", number) else 0


def last_start(total: int) -> int:
    return max(total - 1, 0) // SIZE * SIZE


@dataclass(frozen=True)
class Pages:
    """Where one page stands in its list."""

    given: Given
    start: int
    total: int

    @property
    def end(self) -> int:
        return min(self.start + SIZE, self.total)

    @property
    def number(self) -> int:
        return self.start // SIZE + 1

    @property
    def last(self) -> int:
        return last_start(self.total) // SIZE + 1

    @property
    def offered(self) -> list[int]:
        """The numbers to link to: the first, the last, and those near this one."""
        near = range(max(self.number - 2, 1), min(self.number + 2, self.last) + 1)
        return sorted({1, *near, self.last})

    def address(self, **changes: object) -> str:
        """The same list's address, with these values changed."""
        kept = {name: value for name, value in self.given.items() if value and name != "token"}
        return "?" + urlencode(kept | changes, errors="replace")
