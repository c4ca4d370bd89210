"""Knowing one command in another's words: behind a proxy, under another interpreter, or only asked for its help."""

import re
from collections.abc import Sequence

from akw.shell import programs

SHELLS = ("sh", "bash", "zsh", "dash")

_RUN_A_SCRIPT = (*SHELLS, *"python py pypy node bun deno tsx ts-node vite-node ruby perl php pwsh".split())
_SCRIPT_ENDING = r"\.(?:py|[cm]?[jt]sx?|sh|bash|zsh|rb|pl|php|ps1)\Z"
_ASKING = {"--help": "help", "-h": "help", "help": "help", "--version": "version", "-V": "version"}


def program(word: str) -> str:
    """A program's name without its folder or version, so that `python3` is `python`."""
    name = word.rpartition("/")[2]
    return re.sub(r"^(python|pypy|pip)[\d.]+$", r"\1", name)


def asks_for(words: Sequence[str]) -> str:
    """Whether a command only asks for its "help" or its "version". For any other it is ""."""
    asked = [word for word in words if word in ("--help", "--version")]
    if not asked and len(words) > 1 and not programs.is_reader(list(words)):
        asked = [words[-1]]  # Elsewhere, `-h` may name a host.
    return _ASKING.get(asked[0], "") if asked else ""


def operands(words: Sequence[str]) -> set[str]:
    """The names of a command's arguments that are no options."""
    return {word.rpartition("/")[2] for word in words[1:] if not word.startswith("-")}


def is_proxied(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one command is the other behind some proxy, as with `docker compose exec web pytest`."""
    shorter, longer = sorted((list(one), list(other)), key=len)
    if [*shorter[0].split("-"), *shorter[1:]] == longer:  # `docker-compose` is `docker compose`.
        return True
    name, *arguments = longer[-len(shorter) :]
    is_its_end = program(name) == program(shorter[0]) and arguments == shorter[1:]
    return is_its_end and (bool(arguments) or "exec" in longer[:-1])


def runs_the_same_script(words: Sequence[str], failed: Sequence[str]) -> bool:
    """Whether a command runs the failed one's script, by any interpreter or none, with all of its operands."""
    before = _from_its_script(failed)
    if not before:
        return False
    name = re.sub(_SCRIPT_ENDING, "", before[0]).removeprefix("./")
    if words[0] == name.replace("/", ".") != name:  # It is run as a module.
        return operands(before) <= operands(words)
    now = _from_its_script(words)
    return bool(now) and program(now[0]) == program(before[0]) and operands(before) <= operands(now)


def only_parses(words: Sequence[str]) -> bool:
    """Whether an interpreter is told to check a script's syntax, and not to run it."""
    name = program(words[0])
    options = ("-n",) if name in SHELLS else ("--check", "-c") if name in ("node", "ruby", "perl") else ()
    return len(words) > 1 and words[1] in options


def _from_its_script(words: Sequence[str]) -> Sequence[str]:
    """A command from the script that it runs, or nothing."""
    if program(words[0]) in _RUN_A_SCRIPT:
        place = next((at for at, word in enumerate(words) if at and word != "run" and not word.startswith("-")), 0)
        words = words[place:]
    return words if re.search(_SCRIPT_ENDING, words[0]) else ()
