"""What the server remembers of each browser tab that reviews: its decisions, and what was typed in it."""

from dataclasses import dataclass, field

Typed = dict[str, str]
"""The fields of an item's form that the curator has changed."""


@dataclass
class Decision:
    id: str
    """It comes from the form, so a request that is sent twice has the same."""
    path: str
    following: str
    """The path of the item that is shown after it."""
    label: str
    """What was decided, in the words by which Undo names it."""
    notice: str
    edit_id: str | None
    typed: Typed
    is_undone: bool = False


@dataclass
class Tab:
    id: str
    notice: str = ""
    """What the last request did. It is shown once."""
    is_refusal: bool = False
    decisions: list[Decision] = field(default_factory=list)
    typed: dict[str, Typed] = field(default_factory=dict)
    """By the item's path."""

    def tell(self, notice: str, *, is_refusal: bool = False) -> None:
        self.notice = notice
        self.is_refusal = is_refusal

    def decision(self, decision_id: str) -> Decision | None:
        return next((each for each in reversed(self.decisions) if each.id == decision_id), None)

    @property
    def to_undo(self) -> Decision | None:
        """The latest decision that stands. Undo cannot go back past one that left no edit."""
        latest = next((each for each in reversed(self.decisions) if not each.is_undone), None)
        return latest if latest and latest.edit_id else None


class Tabs:
    """The tabs that have sent a form. One that has only looked takes no room."""

    def __init__(self) -> None:
        self._by_id: dict[str, Tab] = {}

    def looking(self, tab_id: str) -> Tab:
        return self._by_id.get(tab_id) or Tab(tab_id)

    def sending(self, tab_id: str) -> Tab:
        return self._by_id.setdefault(tab_id, Tab(tab_id))
