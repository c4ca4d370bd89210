"""Finding which of many short texts a longer one holds. Hooks load this, so the library is imported only if it pays."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from ahocorasick import Automaton

_LONG_CHARS = 400  # In one shorter text, looking for each in turn is quicker than loading the library.


class Substrings:
    def __init__(self, sought: Iterable[str]) -> None:
        self._sought = frozenset(sought)
        self._automaton: Automaton | None = None

    def found_in(self, text: str) -> set[str]:
        if self._automaton is None:
            if len(text) < _LONG_CHARS:
                return set(filter(text.__contains__, self._sought))
            self._automaton = _automaton_for(self._sought)
        return {found for _, found in self._automaton.iter(text)}


def _automaton_for(sought: frozenset[str]) -> Automaton:
    import ahocorasick

    automaton = ahocorasick.Automaton()
    for text in sought:
        automaton.add_word(text, text)
    automaton.make_automaton()
    return automaton
