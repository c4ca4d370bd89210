"""A quick look at which programs a line of shell runs. A hook does this, so it is rougher than `line.split`."""

import re

READERS = frozenset(
    """
    ack ag awk bat cat cd column cut date diff dmesg du echo egrep fd fgrep file find for grep head hexdump jq
    journalctl less ls more nl od printf pwd read rg sed sleep sort stat strings tac tail tee test tr tree true type
    basename df dir dirname printenv ps readlink realpath whereis whoami get-location select-object test-path
    uniq wc which xxd yq zcat zgrep [ [[ done fi false exit get-content get-childitem select-string
    """.split()
)
"""Programs that only show what is already there, with the shell's own words that do nothing."""

_READING_VERBS = frozenset(
    """
    blame cat cat-file check-ignore describe diff grep list log logs ls-files ls-remote ls-tree merge-base read reflog
    rev-list rev-parse shortlog show status view
    """.split()
)
_BEFORE_A_PROGRAM = frozenset("! { ( do then else if while xargs sudo time env command exec nohup nice".split())
_SHOW_A_FILE = frozenset("cat tail head grep rg sed curl wget journalctl".split())
_CARRY_ON = frozenset("psql sqlite3 mysql".split())  # They exit 0 after a statement of a script has failed.
# What is not closed reaches to the end, so that no part of a line is read twice.
_QUOTED = r"""(?s)(?<!<)<<-?[ \t]*['"]?(\w++).*?(?:\n[ \t]*\1\b|\Z)|"(?:[^"\\]|\\.)*+"?|'[^']*'?|\d?>&\d|&>"""


def only_reads(line: str) -> bool:
    """Whether every command in a line only shows something, as `cat`, `grep` and `git log` do."""
    return all(map(is_reader, _commands(line)))


def is_reader(words: list[str]) -> bool:
    """Whether one command only shows something. A short word before the program may be a proxy for it."""
    names = [word.rpartition("/")[2].lower() for word in words if not word.startswith("-")]
    if not names or names[0] in READERS:
        return True
    if "--log-failed" in words:
        return False  # This is how an agent meets the errors of the project's own CI.
    if names[0] in ("git", "gh", "docker", "kubectl", "podman", "glab", "heroku", "fly") or "git" in names[:2]:
        return not _READING_VERBS.isdisjoint(names[1:4])
    return len(names) > 1 and names[1] in ("cat", "grep", "ls", "find", "head", "tail", "read", "rg")


def hides_exit_code(line: str) -> bool:
    """Whether a line's exit code may be another command's than the one that failed, as after `| tail` or `;`."""
    bare = re.sub(_QUOTED, " ", line).replace("\\\n", " ").replace("&&", " ").strip()
    return any(sign in bare for sign in "|;&\n") or bare.partition(" ")[0] in _CARRY_ON


def shows_a_file(line: str) -> bool:
    """Whether some of a line's output is a file or a page. A program that only trims a pipe shows neither."""
    pipelines = re.split(r"[|;&\n()]", re.sub(_QUOTED, " ", line).replace(" | ", " "))
    return any(pipeline.strip().partition(" ")[0] in _SHOW_A_FILE for pipeline in pipelines)


def shows_an_old_log(line: str) -> bool:
    """Whether a line shows a log that it did not write. The log's errors cannot be told from the line's own."""
    if "log" not in line:
        return False
    shown = [word for words in _commands(line) if words[:1] in (["cat"], ["tail"], ["head"]) for word in words[1:]]
    logs = [word for word in shown if "log" in word.rpartition("/")[2].split(".")]
    return ">" not in line.replace("2>", "") and any(line.count(log) == 1 for log in logs)


def _commands(line: str) -> list[list[str]]:
    bare = re.sub(_QUOTED, " ", line).replace("\\\n", " ")
    commands = []
    for command in re.split(r"[|;&\n()]", bare):
        words = command.partition("#")[0].split()
        programs = (place for place, word in enumerate(words) if word not in _BEFORE_A_PROGRAM and "=" not in word)
        commands.append(words[next(programs, len(words)) :])
    return commands
