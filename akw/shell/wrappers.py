"""Finding a command's program behind keywords, variable settings, and programs such as `sudo` that run another."""

from akw.shell.line import BEFORE_A_COMMAND

_HEADINGS = ("for", "select", "case", "function", "((", "}", "fi", "done", "esac")
_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")

# For each wrapper, its options that take a value. Runners such as `npx` and `uv run` are left out on purpose: a rule
# against `pytest` often asks for `uv run pytest`.
_WRAPPERS = {
    "sudo": "-u -g -C -D -h -p -R -r -T -t -U --user --group --close-from --chdir --host --prompt --chroot --role"
    " --command-timeout --type --other-user",
    "doas": "-u -C",
    "env": "-u -C -P -S --unset --chdir --split-string",
    "time": "-f -o --format --output",
    "timeout": "-s -k --signal --kill-after",
    "gtimeout": "-s -k --signal --kill-after",
    "nice": "-n --adjustment",
    "ionice": "-c -n --class --classdata",
    "exec": "-a",
    "xargs": "-a -d -E -I -J -L -n -P -R -S -s --arg-file --delimiter --max-args --max-procs --max-chars",
    "stdbuf": "-i -o -e --input --output --error",
    "flock": "-w -E --timeout --wait --conflict-exit-code",
    "watch": "-n --interval",
    "caffeinate": "-t -w",
    **dict.fromkeys(("command", "builtin", "eval", "nohup", "setsid", "noglob", "winpty", "rtk"), ""),
}
_WITH_AN_OPERAND = ("timeout", "gtimeout", "flock")
_OWN_VERBS = {"rtk": ("proxy", "test", "err", "summary")}  # rtk shortens another program's output for an agent.
_RUNS_NOTHING = {"command": ("-v", "-V"), "sudo": ("-l", "-v", "-V", "-e", "--list", "--validate", "--edit")}
_GIT_OPTIONS = "-C -c --git-dir --work-tree --namespace --config-env --attr-source"


class Chain:
    """A command as the programs that run one another, such as `sudo`, `env` and `npm`."""

    def __init__(self, words: list[str]) -> None:
        self.words = words
        self.settings: list[int] = []
        """The places of the variable settings."""
        self.programs: list[int] = []
        """The places of the programs. Empty where the words are no command, as in `for name in a b`."""
        place = 0
        while place < len(words) and words[place] not in _HEADINGS:
            if words[place] in BEFORE_A_COMMAND:
                place += 1
            elif _is_setting(words[place]):
                self.settings.append(place)
                place += 1
            else:
                self.programs.append(place)
                place = _wrapped_place(words, place)

    @property
    def name(self) -> str:
        """The last program's name, or ""."""
        return program_name(self.words[self.programs[-1]]) if self.programs else ""

    @property
    def arguments(self) -> list[str]:
        """The last program's arguments."""
        return self.words[self.programs[-1] + 1 :] if self.programs else []

    def essence(self) -> list[str]:
        """The programs and the last one's arguments, without the options that git takes before its verb."""
        arguments = self.arguments
        verb = _read_options(arguments, 0, _GIT_OPTIONS)[1] if self.name == "git" else 0
        return [self.words[place] for place in self.programs] + arguments[verb:]


def program_path(word: str) -> str:
    """A program's path with `/`, and without an ending such as `.exe`."""
    path = word.replace("\\", "/")
    return path[:-4] if path[-4:].lower() in _WINDOWS_ENDINGS else path


def program_name(word: str) -> str:
    return program_path(word).rpartition("/")[2]


def _is_setting(word: str) -> bool:
    name, is_set, _ = word.partition("=")
    return bool(is_set) and name.removesuffix("+").partition("[")[0].isidentifier()


def _wrapped_place(words: list[str], place: int) -> int:
    """Where the command begins that the program at this place runs. Past the end if it runs none."""
    name = program_name(words[place])
    if name not in _WRAPPERS:
        return len(words)
    options, after = _read_options(words, place + 1, _WRAPPERS[name])
    if not options.isdisjoint(("--help", "--version", *_RUNS_NOTHING.get(name, ()))):
        return len(words)
    has_verb = after < len(words) and words[after] in _OWN_VERBS.get(name, ())
    return after + 1 if has_verb or name in _WITH_AN_OPERAND else after


def _read_options(words: list[str], place: int, with_values: str) -> tuple[set[str], int]:
    """The options that begin at this place, and the place after them."""
    valued = with_values.split()
    options = set()
    while place < len(words) and words[place].startswith("-"):
        word = words[place]
        place += 1
        if word == "--":
            break
        cluster = [word] if word.startswith("--") else [f"-{letter}" for letter in word[1:]]
        for count, option in enumerate(cluster, 1):
            options.add(option)
            if option in valued:
                place += count == len(cluster)  # Otherwise the rest of the word is the value.
                break
    return options, place
