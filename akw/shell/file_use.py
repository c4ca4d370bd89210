"""The files that a line of shell plainly writes or reads. What a program does of its own accord is not known."""

from __future__ import annotations

import os
import re

from akw.shell import escapes
from akw.shell.line import Command
from akw.shell.wrappers import Chain

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_FILES = 1_000
"""So many written files of a line are kept, and so many read ones."""

_MAX_FOLDER_CHARS = 4_096
# For each program that shows files, its options that take a value.
_READERS = {
    "cat": "",
    "head": "-n -c --lines --bytes",
    "tail": "-n -c -s --lines --bytes --pid",
    "nl": "-b -d -f -h -i -l -n -s -v -w",
    "bat": "-l -r -H -m --language --line-range --highlight-line --style --theme --color --paging",
}
_SUBSTITUTION = r"(?<![A-Za-z\\])s([/|#@,:!%~])(?:\\.|(?!\1).)*+\1((?:\\.|(?!\1).)*+)\1"
_PLACEHOLDER = r"%[-\d.]{0,9}[sbdq]"


class FileUse:
    """The files of these commands, which start in `folder`. `writes` has the texts that go into each, where known.

    `read_patch` gives the new text in each file of a patch for `apply_patch`, whose format is the hosts' own.
    """

    def __init__(self, commands: list[Command], folder: str, read_patch: Callable[[str], dict[str, str]]) -> None:
        self._read_patch = read_patch
        self.writes: dict[str, list[str]] = {}
        self.reads: list[str] = []
        self._folder = folder  # "" once it cannot be told.
        folders: dict[tuple[object, ...], str] = {(): folder}
        printed = ""
        group: list[str] = []  # What has been printed since the last `{`.
        for command in commands:
            subshells = command.subshells
            while subshells not in folders:
                subshells = subshells[:-1]
            self._folder = folders[subshells]
            if command.words[:1] == ["{"]:
                group = []
            chain = Chain(command.words)
            given = command.input or (printed if command.is_piped else "")
            printed = _printed(chain, given)
            if command.is_piped:
                del group[-1:]
            group.append("" if command.files else printed)
            if command.words == ["}"]:
                printed = "\n".join(filter(None, group))
                group = []
            self._add_redirections(command, chain, printed)
            self._add_arguments(chain, given)
            if chain.name in ("cd", "pushd", "popd"):
                folders[command.subshells] = self._folder_after(chain)

    def _add_redirections(self, command: Command, chain: Chain, printed: str) -> None:
        for operator, path in command.files:
            if ">" in operator:
                self._write(path, printed if operator.startswith((">", "1>", "&")) else "")
            elif chain.name in _READERS:
                self._read(path)

    def _add_arguments(self, chain: Chain, given: str) -> None:
        name = chain.name
        if name == "tee":
            for path in _operands(chain.arguments):
                self._write(path, given)
        elif name in ("cp", "mv"):
            self._add_copies(chain.arguments)
        elif name in ("sed", "gsed"):
            self._add_sed(chain.arguments)
        elif name in ("apply_patch", "applypatch"):
            for path, text in self._read_patch(given or "\n".join(chain.arguments)).items():
                self._write(path, text)
        elif name in _READERS:
            for path in _operands(chain.arguments, _READERS[name]):
                self._read(path)

    def _add_copies(self, arguments: list[str]) -> None:
        operands = _operands(arguments)
        if len(operands) < 2 or any(word.startswith(("-t", "--target")) for word in arguments):
            return
        *sources, target = operands
        is_folder = len(sources) > 1 or target.endswith("/") or os.path.isdir(self._located(target))
        for source in sources:
            self._write(os.path.join(target, os.path.basename(source.rstrip("/"))) if is_folder else target, "")

    def _add_sed(self, arguments: list[str]) -> None:
        flags = [_sed_flag(word) for word in arguments]
        scripts = []
        paths = []
        for before, word, flag in zip(["", *flags], arguments, flags, strict=False):
            is_backup_ending = before == "i" and word in ("", ".bak", ".orig")  # As macOS's sed takes it.
            if before in ("e", "f") or word.startswith("--expression="):
                scripts.append(word)
            elif not (flag or word.startswith("-") or is_backup_ending):
                paths.append(word)
        if not scripts:
            scripts, paths = paths[:1], paths[1:]
        if "i" not in flags:
            for path in paths:
                self._read(path)
            return
        # Only what replaces is written: taking a text out of a file must not count as putting it in.
        replacements = [found[2] for script in scripts for found in re.finditer(_SUBSTITUTION, script)]
        text = "\n".join(replacements).replace("\\n", "\n").replace("\\", "")
        for path in paths:
            self._write(path, text)

    def _folder_after(self, chain: Chain) -> str:
        targets = _operands(chain.arguments) if chain.arguments or chain.name != "cd" else ["~"]
        folder = self._located(targets[0]) if len(targets) == 1 else ""
        return os.path.normpath(folder) if 0 < len(folder) < _MAX_FOLDER_CHARS else ""

    def _write(self, word: str, text: str) -> None:
        path = self._located(word)
        if path and len(self.writes) < MAX_FILES:
            texts = self.writes.setdefault(path, [])
            if not texts or texts[-1] is not text:
                texts.append(text)

    def _read(self, word: str) -> None:
        path = self._located(word)
        if path and len(self.reads) < MAX_FILES:
            self.reads.append(path)

    def _located(self, word: str) -> str:
        """The path that a word names, or "" if that is no file or cannot be told."""
        first, slash, rest = word.partition("/")
        if first in ("~", "$HOME", "${HOME}"):
            return os.path.expanduser("~") + slash + rest
        if first in ("$PWD", "${PWD}", "$(pwd)"):
            word = f"./{rest}"
        if not word or word.startswith(("$", "`", "<(", ">(", "/dev/")):
            return ""
        return os.path.join(self._folder, word) if self._folder or os.path.isabs(word) else ""


def _printed(chain: Chain, given: str) -> str:
    """What a command prints, where the line itself holds that text."""
    if chain.name in ("cat", "tee"):
        return given
    arguments = chain.arguments
    if chain.name == "echo":
        count = next((place for place, word in enumerate(arguments) if word not in ("-n", "-e", "-E", "-ne", "-en")), 0)
        text = " ".join(arguments[count:])
        return escapes.decode(text) if "e" in "".join(arguments[:count]) else text
    if chain.name == "printf" and arguments:
        form, *values = arguments[1:] if arguments[0] == "--" and arguments[1:] else arguments
        unused = iter(values)
        text = re.sub(_PLACEHOLDER, lambda _: next(unused, ""), escapes.decode(form))
        return "\n".join([text, *unused])
    return ""


def _operands(arguments: list[str], with_values: str = "") -> list[str]:
    valued = with_values.split()
    pairs = zip(["", *arguments], arguments, strict=False)
    return [word for before, word in pairs if before not in valued and not word.startswith(("-", "+"))]


def _sed_flag(word: str) -> str:
    """`i` for an option that edits in place, `e` or `f` for one that a script follows, else ""."""
    if word.startswith("--"):
        return "i" if word.startswith("--in-place") else {"--expression": "e", "--file": "f"}.get(word, "")
    letters = word[1:].lstrip("nrEsuz") if word.startswith("-") else ""
    if letters.startswith(("i", "I")):
        return "i"
    return letters if letters in ("e", "f") else ""
