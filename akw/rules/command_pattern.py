"""Matching `when_command`: the leading words of a simple command.

`*` as a word stands for any number of words, and inside a word for any characters. Each run between two stars is taken
at its first fit, which is never the wrong choice. So no pattern makes the search go back.
"""

from __future__ import annotations

from akw.shell.line import Command, split
from akw.shell.wrappers import Chain, program_name, program_path

_CURLY_QUOTES = {0x2018: "'", 0x2019: "'", 0x201C: '"', 0x201D: '"'}


class Commands:
    """The commands of a line, ready to be tried against many patterns."""

    def __init__(self, commands: list[Command]) -> None:
        self._forms: list[_Form] = []
        for words in dict.fromkeys(tuple(command.words) for command in commands):
            chain = Chain(list(words))
            self._forms.append(_Form(chain.words, chain.programs, chain.settings))
            essence = chain.essence()
            if essence != chain.words:
                self._forms.append(_Form(essence, list(range(len(chain.programs))), []))

    def match(self, pattern: str) -> bool:
        words = words_of(pattern)
        runs: list[list[str]] = [[]]
        for word in words:
            if word.strip("*") or not word:
                runs[-1].append(word)
            elif runs[-1] or len(runs) == 1:
                runs.append([])
        return bool(words) and any(form.has(runs) for form in self._forms)


def words_of(pattern: str) -> list[str]:
    """A pattern's words, without the quotes around one of them or around them all."""
    text = " ".join(pattern.translate(_CURLY_QUOTES).split())
    if text.startswith(("'", '"', "`")) and text.find(text[0], 1) == len(text) - 1:
        text = text[1:-1]
    if "'" not in text and '"' not in text and "\\ " not in text:
        return text.split()
    try:
        commands = [command for command in split(text) if not command.subshells]
    except ValueError:
        return text.split()
    return commands[0].words if len(commands) == 1 else text.split()


class _Form:
    """One way to write a command: its words, and the places at which a pattern may begin."""

    def __init__(self, words: list[str], programs: list[int], settings: list[int]) -> None:
        self._words = words
        self._programs = set(programs)
        self._settings = set(settings)
        self._starts = sorted(programs + settings)

    def has(self, runs: list[list[str]]) -> bool:
        """Whether it begins with the first run of words, and has the others after that in order."""
        place = 0
        for number, run in enumerate(runs):
            for start in range(place, len(self._words) + 1) if number else self._starts:
                if self._has_at(start, run):
                    place = start + len(run)
                    break
            else:
                return False
        return True

    def _has_at(self, start: int, run: list[str]) -> bool:
        if start + len(run) > len(self._words):
            return False
        for place, wanted in enumerate(run, start):
            word = self._words[place]
            if place in self._programs:
                fits = _is_program(wanted, word)
            else:
                fits = _fits(wanted, word) and ("=" in wanted or place not in self._settings)
            if not fits:
                return False
        return True


def _is_program(wanted: str, word: str) -> bool:
    """Whether a word names this program. Folders that the pattern gives must be the last of the word's."""
    if program_path(wanted) != wanted and "*" in wanted and program_path(word) == word:
        return False  # `*.exe` does not mean every program.
    wanted = program_path(wanted)
    if "/" not in wanted:
        return _fits(wanted, program_name(word))
    path = program_path(word)
    if wanted.startswith("/"):
        return _fits(wanted, path)
    return "/" in path and _fits("*/" + wanted.removeprefix("./"), "/" + path)


def _fits(wanted: str, word: str) -> bool:
    if "*" not in wanted:
        return wanted == word
    first, *middle, last = wanted.split("*")
    place = len(first)
    end = len(word) - len(last)
    if place > end or not word.startswith(first) or not word.endswith(last):
        return False
    for piece in middle:
        place = word.find(piece, place, end)
        if place < 0:
            return False
        place += len(piece)
    return True
