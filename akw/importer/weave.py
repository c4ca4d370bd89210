"""Making one turn of two records of it: what the journal has stored, and what a transcript gives."""

import functools
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from akw.capture.echoes import ECHO_MARK
from akw.hosts import event
from akw.hosts.event import FILE, OPENERS, REPLY, Entry
from akw.vault.matcher import MARK

_MESSAGE = "message"
# One record may give an entry another kind of its family: a command's outcome, or a message's speaker.
_FAMILIES = {
    **dict.fromkeys(event.COMMANDS, event.COMMAND),
    **dict.fromkeys((FILE, event.REFUSED_FILE), FILE),
    **dict.fromkeys((*OPENERS, event.PLAN), _MESSAGE),
}
_KNOWN_BY_KIND = (event.INTERRUPT, event.ERROR, event.UNDONE)  # Hooks and transcripts word these differently.
_MAY_BE_REWORDED = (_MESSAGE, REPLY)
_UNSETTLED = (event.UNKNOWN_COMMAND, event.PLAN)
_TAKEN_OUT = re.compile(rf"\[REDACTED:[^\]\n]*\]|{re.escape(MARK)}|{re.escape(ECHO_MARK)}")
_SHARED_WORDS = 0.8


class Weave:
    """Pairs stored entries with a transcript's. Each is paired once, so that what was said twice is kept twice."""

    def __init__(self, stored: list[Entry], read: list[Entry], *, by_hooks: bool, is_outdated: bool = False) -> None:
        """`is_outdated` says that earlier rules made `stored`, so that the transcript's word counts for more."""
        self._stored = stored
        self._read = read
        self._by_hooks = by_hooks
        self._is_outdated = is_outdated
        self._partners: dict[int, int] = {}  # The place in `read`, by the place in `stored`.
        self._pair_by(lambda entry: (entry.call_id, entry.text) if entry.call_id else None)
        self._pair_by(lambda entry: entry.call_id or None)
        self._pair_by(lambda entry: entry.kind if entry.kind in _KNOWN_BY_KIND else entry.text.strip())
        self._pair_reworded()
        self._pair_openings()
        self._command_of = _commands_of_errors(stored)
        self._pair_errors()

    def only_stored(self) -> list[Entry]:
        """The stored entries that the transcript lacks."""
        return [self._stored[place] for place in self._lone_stored()]

    def only_repeated(self) -> list[Entry]:
        """The stored entries whose very text the transcript has."""
        pairs = ((self._stored[place], self._read[other]) for place, other in self._partners.items())
        return [stored for stored, read in pairs if stored.text == read.text]

    def only_read(self) -> list[Entry]:
        """The transcript's entries that are new."""
        return [self._read[place] for place in self._new_places()]

    def in_order(self, *, without_lone_files: bool = False) -> list[Entry]:
        """Both records in the transcript's order. An entry that only the journal has stays before the one after it."""
        if not self._partners and self._read[0].kind not in OPENERS:
            return self.appended()
        by_place = {place: [self._read[place]] for place in self._new_places()}
        waiting: list[Entry] = []
        for place, entry in enumerate(self._stored):
            if place in self._partners:
                by_place[self._partners[place]] = [*waiting, self._settled(place)]
                waiting = []
            elif self._command_of.get(place) in self._partners:
                by_place[self._partners[self._command_of[place]]].append(self._beside_its_command(place))
            elif not (without_lone_files and entry.kind == FILE):
                waiting.append(entry)
        return [entry for place in sorted(by_place) for entry in by_place[place]] + waiting

    def appended(self) -> list[Entry]:
        """Both records, where the transcript's is only a later part of the turn."""
        places = range(len(self._stored))
        kept = [self._settled(at) if at in self._partners else self._beside_its_command(at) for at in places]
        return kept + self.only_read()

    def _pair_by(self, key: Callable[[Entry], Hashable]) -> None:
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for place in self._lone_read():
            if self._read[place].kind not in event.OF_AN_ERROR and (found := key(self._read[place])) is not None:
                waiting[_family(self._read[place]), found].append(place)
        for place in self._lone_stored():
            entry = self._stored[place]
            if candidates := waiting.get((_family(entry), key(entry))):
                is_last_word = self._by_hooks and entry.kind == REPLY
                self._partners[place] = candidates.pop() if is_last_word else candidates.popleft()
        # Of equal entries, the first that is stored stands for the first that was read.
        equal: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        for place in sorted(self._partners):
            equal[tuple(self._stored[place].as_list())].append(place)
        for places in equal.values():
            self._partners.update(zip(places, sorted(self._partners[place] for place in places), strict=True))

    def _pair_reworded(self) -> None:
        """Pair texts of which one has grown since, or has had more taken out."""
        words = functools.cache(_words)
        lone = self._lone_read()
        for place in self._lone_stored():
            entry = self._stored[place]
            alike = [other for other in lone if _is_reworded(entry, self._read[other], words)]
            if alike:
                self._partners[place] = alike[-1] if entry.kind == REPLY else alike[0]
                lone.remove(self._partners[place])

    def _pair_openings(self) -> None:
        """A turn has one opening, however each record words it."""
        are_openings = self._stored and self._stored[0].kind in OPENERS and self._read[0].kind in OPENERS
        if are_openings and 0 not in self._partners and 0 not in self._partners.values():
            self._partners[0] = 0

    def _pair_errors(self) -> None:
        """An error is known by its command. Its text may be another command's too, and hooks may give it no id."""
        read = {(command, self._read[at].kind): at for at, command in _commands_of_errors(self._read).items()}
        for place, command in self._command_of.items():
            key = (self._partners.get(command, -1), self._stored[place].kind)
            if key in read:
                self._partners[place] = read.pop(key)

    def _beside_its_command(self, place: int) -> Entry:
        """An entry that only the journal has. If it is an error, it takes the id that its command gets."""
        entry = self._stored[place]
        command = self._command_of.get(place, -1)
        return Entry(entry.kind, entry.text, self._settled(command).call_id) if command in self._partners else entry

    def _lone_stored(self) -> list[int]:
        return [place for place in range(len(self._stored)) if place not in self._partners]

    def _lone_read(self) -> list[int]:
        taken = set(self._partners.values())
        return [place for place in range(len(self._read)) if place not in taken]

    def _new_places(self) -> list[int]:
        """Hooks keep only a turn's last words, so the remarks before a reply that they stored are not new."""
        lone = self._lone_read()
        replies = [place for place, entry in enumerate(self._stored) if entry.kind == REPLY]
        if not self._by_hooks or not replies:
            return lone
        last = max((self._partners[place] for place in replies if place in self._partners), default=len(self._read))
        return [place for place in lone if self._read[place].kind != REPLY or place > last]

    def _settled(self, place: int) -> Entry:
        """One entry for a pair. It has the outcome that is known, and nothing that either record has taken out."""
        stored = self._stored[place]
        read = self._read[self._partners[place]]
        was_assumed = self._is_outdated and stored.kind == event.COMMAND
        knows_less = read.kind in _UNSETTLED and not was_assumed
        more_taken_out = len(_TAKEN_OUT.findall(stored.text)) - len(_TAKEN_OUT.findall(read.text))
        has_grown = read.text.startswith(stored.text)
        is_better = has_grown or (self._is_outdated and stored.kind != REPLY)
        takes_text = more_taken_out < 0 or (more_taken_out == 0 and is_better)
        kind = stored.kind if knows_less else read.kind
        return Entry(kind, read.text if takes_text else stored.text, read.call_id or stored.call_id)


def _family(entry: Entry) -> str:
    return _FAMILIES.get(entry.kind, entry.kind)


def _commands_of_errors(entries: list[Entry]) -> dict[int, int]:
    """The place of the command that each error is of, by the error's place."""
    latest: dict[str, int] = {}
    found = {}
    for place, entry in enumerate(entries):
        if entry.kind in event.COMMANDS:
            latest[entry.call_id] = place
        elif entry.kind in event.OF_AN_ERROR and entry.call_id in latest:
            found[place] = latest[entry.call_id]
    return found


def _is_reworded(stored: Entry, read: Entry, words: Callable[[str], set[str]]) -> bool:
    if _family(stored) != _family(read) or stored.kind in event.OF_AN_ERROR:
        return False
    if _family(stored) in _MAY_BE_REWORDED and (stored.text in read.text or read.text in stored.text):
        return True
    if not _TAKEN_OUT.search(stored.text) and not _TAKEN_OUT.search(read.text):
        return False
    fewer, more = sorted((words(stored.text), words(read.text)), key=len)
    return len(fewer & more) >= _SHARED_WORDS * len(fewer)


def _words(text: str) -> set[str]:
    """The words that stand clear of anything that was taken out."""
    return {word for word in _TAKEN_OUT.sub("\0", text).split() if "\0" not in word}
