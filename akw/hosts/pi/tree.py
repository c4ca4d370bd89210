"""The tree of a pi session's rows, which tells the branch that it is on from those that were left."""

from akw.hosts.json_lines import Row
from akw.hosts.payloads import keyword, text


class Tree:
    """Which row follows which. The last row is the tip of the branch that the session is on."""

    def __init__(self) -> None:
        self._parents: list[int | None] = []
        self._places: dict[str, int] = {}

    def add(self, row: Row) -> int:
        """Add a row, and return its place. One whose parent is lost or not named follows the row before it."""
        place = len(self._parents)
        is_answer = keyword(row.get("message"), "role") in ("assistant", "toolresult")
        is_root = not place or (row.get("parentId", "") is None and not is_answer)
        self._parents.append(None if is_root else self._places.get(text(row, "parentId"), place - 1))
        if text(row, "id"):
            self._places[row["id"]] = place
        return place

    def branch(self) -> set[int]:
        """The places of the rows that lead to the last one."""
        found = set()
        place = len(self._parents) - 1 if self._parents else None
        while place is not None:
            found.add(place)
            place = self._parents[place]
        return found
