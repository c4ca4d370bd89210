"""Whether the host must ask before it runs a line of shell that akw's rules pre-approve.

A host matches its rules against the text of a command, so it misses a flag that is written with quotes inside it, and
it cannot know that a folder is the vault. This looks at the words that akw would get. It never approves anything.
"""

import os
import re

from akw.base.locations import is_inside
from akw.install.safe_commands import AGENT_SAFE, AS_CURATOR, ASKED_OPTIONS, WRITING
from akw.shell.line import Command, split

_ASSIGNMENT = re.compile(r"(?!(?:LANG|LC_[A-Z]+|NO_COLOR|TERM|TZ|AKW_GROUP_ID|AKW_PROJECT)=)\w+\+?=")
_SHELLS = ("sh", "bash", "zsh", "dash", "eval")
_KEYWORDS = ("{", "}", "!", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "builtin")
_ENVIRONMENT_SETTERS = ("export", "unset", "declare", "typeset", "read", "exec")
_MAX_FOLDERS = 64

UNREADABLE = "akw cannot tell what this command would be given."
_FILE = "akw would read or write a file that this command names."
_CURATOR = "akw would act as the curator."
_ENVIRONMENT = "This command changes akw's environment, which says who is acting and on which data folder."


def reason_to_ask(line: str, folder: str, vault: str) -> str:
    """Why the person should be asked before this line runs in `folder`, or "" if akw has no reason."""
    try:
        commands = split(line)
    except ValueError:
        return UNREADABLE if re.search(r"\bakw\S* ", line) else ""
    folders = _folders_visited(commands, folder)
    for command in commands:
        if reason := _reason_in_script(command, folders or [vault], vault):
            return reason
        for name, before, arguments in _safe_calls(command.words):
            reason = _reason_in_call(command, name, before, arguments) or _reason_around(commands)
            if reason:
                return reason
            if name in WRITING and folders is None:
                return UNREADABLE
            if name in WRITING and any(is_inside(each, vault) for each in folders or []):
                return f"{_CURATOR} The command runs inside the vault."
    return ""


def _safe_calls(words: list[str]) -> list[tuple[str, list[str], list[str]]]:
    """Each pre-approved akw command in these words: its name, the words before `akw`, and its arguments.

    `akw` need not come first, since hosts look through wrappers such as `timeout`.
    """
    calls = []
    for place, word in enumerate(words):
        if os.path.basename(word) not in ("akw", "akw.exe"):
            continue
        rest = words[place + 1 :]
        for length in (1, 2):
            name = " ".join(rest[:length])
            if name in AGENT_SAFE:
                calls.append((name, words[:place], rest[length:]))
    return calls


def _reason_in_call(command: Command, name: str, before: list[str], arguments: list[str]) -> str:
    options = ASKED_OPTIONS.get(name, ())
    if AS_CURATOR in options and AS_CURATOR in arguments:
        return _CURATOR
    if command.has_file or any(argument.startswith(options) for argument in arguments):
        return _FILE
    wrappers = [os.path.basename(word) for word in before]
    if "env" in wrappers or any(_ASSIGNMENT.match(word) for word in before):
        return _ENVIRONMENT
    may_gain_options = command.has_pattern or "xargs" in wrappers
    if command.has_expansion or (options and may_gain_options):
        return UNREADABLE
    return ""


def _reason_around(commands: list[Command]) -> str:
    """A reason in what the rest of the line does to the shell, as in `unset NAME; akw` or `(akw) < file`."""
    for command in commands:
        words = _without_keywords(command.words)
        is_setter = bool(words) and words[0] in _ENVIRONMENT_SETTERS
        if command.has_file and (is_setter or not words):
            return _FILE
        if is_setter or (words and all(_ASSIGNMENT.match(word) for word in words)):
            return _ENVIRONMENT
    return ""


def _reason_in_script(command: Command, folders: list[str], vault: str) -> str:
    """A reason in a script that the command hands to another shell. Some hosts apply their rules to that too."""
    words = _without_keywords(command.words)
    if not any(os.path.basename(word) in _SHELLS for word in words[:-1]):
        return ""
    for script in words[1:]:
        if "akw" not in script or " " not in script:
            continue
        for folder in folders:
            if reason := reason_to_ask(script, folder, vault):
                return reason
        if command.has_file or command.has_expansion or _ASSIGNMENT.match(words[0]):
            return UNREADABLE
    return ""


def _folders_visited(commands: list[Command], start: str) -> list[str] | None:
    """Every folder that the line may be in, whichever of its `cd`s succeed. None if that cannot be told."""
    folders = [start]
    for command in commands:
        words = [word for word in _without_keywords(command.words) if word not in ("command", "time")]
        if not words or words[0] not in ("cd", "pushd", "popd"):
            continue
        targets = [word for word in words[1:] if word not in ("-L", "-P", "--")]
        is_plain = len(targets) == 1 and not targets[0].startswith(("-", "+", "~-", "~+"))
        if not is_plain or command.has_expansion or command.has_pattern or len(folders) > _MAX_FOLDERS:
            return None
        reached = [os.path.join(folder, os.path.expanduser(targets[0])) for folder in folders]
        # The shell takes `..` back over a link, or else through it.
        folders = list({*folders, *reached, *map(os.path.normpath, reached)})
    return folders


def _without_keywords(words: list[str]) -> list[str]:
    while words and words[0] in _KEYWORDS:
        words = words[1:]
    return words
