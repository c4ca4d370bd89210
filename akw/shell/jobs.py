"""What a line of shell is for, so that two ways of asking for one job are known as one.

`pnpm test`, `npm run test 2>&1 | tail` and `CI=1 npx turbo run test` are all the job `test`.
"""

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw.shell import programs, reruns
from akw.shell.line import split

TEST, LINT, BUILD = "test", "lint", "build"

_TASK_RUNNERS = frozenset(
    "npm pnpm yarn bun deno turbo nx make just task rake gradle gradlew mvn mvnw composer".split()
)
_WRAPPERS = frozenset(
    "xargs sudo time env command exec nohup nice npx bunx uvx pnpx timeout then do else if ! {".split()
)
_RUNS_ANOTHER = frozenset("uv poetry pipenv pdm hatch conda bundle pnpm yarn npm mise".split())
_TWO_WORD_WRAPPERS = ("pnpm dlx", "yarn dlx", "bun x", "pipx run", "rtk test", "rtk err", "rtk proxy")
_WRAPPER_VALUES = frozenset("-u --user --with --python --extra --group --package --env-file --directory --from".split())
_INTERPRETERS = frozenset("python node ruby perl php bash sh zsh tsx".split())
_WITH_SUBCOMMANDS = frozenset(
    "git gh go cargo docker kubectl pip uv poetry dotnet terraform helm swift mix ruff biome rails brew apt".split()
)
_TAKES_A_VALUE = frozenset("--filter -F -C -c --cwd --dir --prefix -w --workspace -p --project -f -j".split())
_STEPS_ASIDE = ("git add", "git stash", "git fetch", "git branch", "export", "source", ".", "set", "unset")
_CHECKS = {
    TEST: r"(?:\w+ )?(?:test|tests|pytest|unittest|jest|vitest|rspec|phpunit|tox|ctest|nextest)(?::[\w:-]+)?",
    LINT: r"(?:\w+ )?(?:lint|(?:type-?)?check|verify|vet|clippy|eslint|mypy|pyright|flake8|tsc|golangci-lint)",
    BUILD: r"(?:\w+ )?(?:build|compile|all)",
}
# The words by which a program, its subcommand or a script's name says that it changes something.
_HANDS_OVER = ("git add", "git commit", "git push", "gh pr", "gh run", "gh api", "akw", "kubectl get")
_MENDING = frozenset(
    """
    add apply auth bootstrap build checkout chmod chown ci clean clear compile config configure cp create delete dev
    download export fetch fix fmt format gen generate get gofmt goimports black i init install kill killall link ln
    login migrate mkdir mv pkill prepare prune pull rebase rebuild reinstall remove reset restart restore rm rmdir seed
    serve set setup source start stash stop submodule switch sync tidy touch uninstall unset up update upgrade use venv
    write
    """.split()
)
_SHOWING = frozenset("check list ls status show view info whoami version help".split())
# Options with which a run does not do its work, or cannot fail.
_IDLE = frozenset(
    """
    --collect-only --co --collectonly --dry-run --dryrun --just-print --list --list-tests --listTests -list --no-run
    --setup-plan --fixtures --showConfig --exit-zero --no-verify -DskipTests -Dmaven.test.skip
    """.split()
)
_IDLE_WITH_N = ("make", "just", "ninja", "rsync", "git add", "git push", "git clean", "git commit")
# Options whose value a check leaves out.
_LEAVE_OUT = frozenset(
    """
    --deselect --ignore --ignore-glob --ignore-pattern --exclude --exclude-group --extend-ignore --skip -skip
    --testPathIgnorePatterns --grep-invert
    """.split()
)
_LONG_TEXT = r"""(?s)"\$\(cat <<.*\)"|<<-?\s*['"]?\w+['"]?\n.*"""
_TRIMMING = r"\s*2>&1|\s*\|\s*(?:tail|head)(?: -n)?(?: -?\d+)?(?=\s*(?:$|[;&]))"
_SHOWN_CHARS = 200
_OPENING_CHARS = 50


@dataclass(frozen=True)
class Job:
    name: str
    """Such as `test` or `git push`."""
    targets: frozenset[str]
    """What it is narrowed to, such as the names of test files."""
    words: tuple[str, ...]
    """The command from its program on."""
    lead: tuple[str, ...] = field(default=(), compare=False)
    """The variables and wrappers before its program."""

    @property
    def check(self) -> str:
        """TEST, LINT or BUILD, or "" for any other job, and for a check that also mends."""
        if {"--fix", "--write"}.intersection(self.words):
            return ""
        return next((kind for kind, pattern in _CHECKS.items() if re.fullmatch(pattern, self.name)), "")

    @property
    def skips(self) -> set[str]:
        """The options by which it does none of its work, or leaves out a part."""
        found = {self.words[1]} if reruns.only_parses(self.words) else set()
        for word, following in zip(self.words, [*self.words[1:], ""], strict=True):
            option, _, value = word.partition("=")
            value = value or following
            is_negated = option in ("-k", "-m") and "not" in value.split()
            if option in _IDLE or (option == "-n" and (self.name in _IDLE_WITH_N or self.words[0] in _IDLE_WITH_N)):
                found.add(option)
            elif (option in _LEAVE_OUT or is_negated) and self.check:
                found.add(f"{option} {value}")
        return found

    @property
    def is_whole(self) -> bool:
        """Whether it is narrowed to no file or package, but at most to the folder of all tests or sources."""
        return self.targets <= {"test", "tests", "spec", "src"}

    @property
    def runs_code(self) -> bool:
        """Whether it is an interpreter with its code, or a Python module that is no check."""
        return self.name in _INTERPRETERS or (self.lead[-1:] == ("-m",) and not self.check)

    @property
    def may_mend(self) -> bool:
        """Whether its words say that it changes something that another command may depend on."""
        if self.words[0] in ("sed", "perl"):
            return any(word.startswith(("-i", "-pi")) for word in self.words)
        if self.name.startswith(_HANDS_OVER):
            return False
        if {"--fix", "--write"}.intersection(self.words):
            return True
        if self.check in (TEST, LINT):
            return not {"fix", "--update", "-u"}.isdisjoint([*self.name.split(":"), *self.words])
        if not self.may_act:
            return False
        return self.check == BUILD or self.name == "install" or bool(self._said & _MENDING)

    @property
    def may_act(self) -> bool:
        """Whether nothing in its words says that it only looks or checks, as with a script of the project's."""
        if programs.is_reader(list(self.words)) or self._said & _SHOWING or self.name.startswith(_HANDS_OVER):
            return False
        is_probe = self.skips - {"-DskipTests"} or {"--help", "--check", "--version"}.intersection(self.words)
        is_inline = self.name in _INTERPRETERS and {"-e", "-c", "-"}.intersection(self.words)
        return self.check not in (TEST, LINT) and not is_probe and not is_inline

    @property
    def _said(self) -> set[str]:
        """The words in its program's and its first arguments' names."""
        named = [word for word in self.words[:5] if len(word.split()) == 1 and not word.startswith("-")]
        return set(re.findall(r"[a-z]+", " ".join(word.rpartition("/")[2] for word in named)))

    def covers(self, failed: "Job") -> bool:
        """Whether this job's success shows that the other would now succeed. A narrower run of tests does not."""
        asked = reruns.asks_for(self.words)
        if asked and asked != reruns.asks_for(failed.words):
            return False  # A tool's help says nothing of its work.
        if reruns.is_proxied(self.words, failed.words) or reruns.runs_the_same_script(self.words, failed.words):
            return True
        if self.name != failed.name:
            return False
        if asked:
            return reruns.operands(failed.words) <= reruns.operands(self.words)
        if self.check:
            return self.is_whole or (bool(failed.targets) and failed.targets <= self.targets)
        return " " in self.name or not self.targets.isdisjoint(failed.targets) or not failed.targets


@functools.lru_cache(maxsize=2_000)
def of(line: str) -> tuple[Job, ...]:
    """The jobs in a line, in order. Commands that only read count only where it has no others."""
    jobs = list(_every_job(line))
    acting = [job for job in jobs if not programs.is_reader(list(job.words))]
    main = [
        job for job in acting if not " ".join(job.words[:3]).endswith(_STEPS_ASIDE) and job.name not in _STEPS_ASIDE
    ]
    return tuple(main or acting or jobs[:1])


def work_in(line: str) -> tuple[tuple[str, ...], ...]:
    """The commands in a line that do more than look something up, with each `cd`, or none if it has no such command."""
    commands = _commands(line)
    work = [words for words in commands if not _is_look_up(_from_its_program(words))]
    folders = [words for words in commands if words[:1] == ["cd"]]
    return tuple(map(tuple, folders + work)) if work else ()


def folder_of(line: str) -> str:
    """The folder that a line starts by going to, or ""."""
    found = re.match(r"""\(?cd +["']?([^"';&\n]+)""", line)
    return found[1].strip().rstrip("/") if found else ""


def may_be_a_check(line: str) -> bool:
    """A quick test that spares parsing most commands."""
    return (
        re.search(r"test|lint|check|build|make|verify|vet|clippy|mypy|pyright|flake8|tsc|spec|unit|tox", line)
        is not None
    )


def shown(line: str, *, unlike: str = "") -> str:
    """A command on one short line, without long texts, or the part that only trims its output.

    A long one keeps the place where it first differs from the command `unlike`.
    """
    short, other = _on_one_line(line), _on_one_line(unlike)
    if short != other and max(len(short), len(other)) > _SHOWN_CHARS:
        shared = os.path.commonprefix([f"{short} ", f"{other} "])  # noqa: RUF071 - These are no paths.
        between = shared[_OPENING_CHARS:].split(" ")[1:-2]  # Whole words, up to the last that both have.
        if between:
            start = shared.index(" ", _OPENING_CHARS)
            short = f"{short[:start]} …{short[start + 1 + len(' '.join(between)) :]}"
    return short if len(short) <= _SHOWN_CHARS else short[: _SHOWN_CHARS - 1] + "…"


def _commands(line: str) -> list[list[str]]:
    try:
        return [command.words for command in split(line) if not command.is_quoted]
    except ValueError:
        return [line.split()]


def _every_job(line: str) -> Iterator[Job]:
    for command in _commands(line):
        words = _from_its_program(command)
        if len(words) == 3 and words[0] in reruns.SHELLS and words[1] in ("-c", "-lc", "-ic"):
            yield from _every_job(words[2])
        elif words and words[0] != "cd":
            yield _job(words, lead=command[: -len(words)])


def _on_one_line(line: str) -> str:
    short = re.sub(_TRIMMING, "", re.sub(_LONG_TEXT, "…", line))
    return " ".join(short.replace("\\\n", " ").replace("\n", "; ").split())


def _is_look_up(words: list[str]) -> bool:
    if not words or words[-1] in ("--version", "--help") or words[0] == "akw":
        return True
    if words[0] == "sed":
        return not any(word.startswith("-i") for word in words)
    if words[0] == "find":
        return "-delete" not in words
    if words[:2] in (["git", "branch"], ["git", "remote"], ["git", "tag"]):
        lists = any(word.startswith(("--list", "--contains", "--merged", "--sort")) for word in words)
        return lists or all(re.fullmatch(r"-[arvl]+|--show-current", word) for word in words[2:])
    return programs.is_reader(words) or words[:3:2] == ["gh", "checks"]


def _from_its_program(words: list[str]) -> list[str]:
    """A command without the settings and wrappers before its program."""
    while words:
        if words[:2] == ["command", "-v"]:
            return ["which", *words[2:]]
        if words[1:2] in (["run"], ["exec"]) and "--" in words[2:-1] and words[0] not in _TASK_RUNNERS:
            words = words[words.index("--") + 1 :]
        elif words[0] in _WRAPPER_VALUES or " ".join(words[:2]) in _TWO_WORD_WRAPPERS:
            words = words[2:]
        elif words[0] in _WRAPPERS or re.fullmatch(r"\w+=.*|-.*|\d+[smh]?", words[0], re.DOTALL):
            words = words[1:]
        elif (
            words[0] in _RUNS_ANOTHER and (words[1:2] == ["exec"] or (words[1:2] == ["run"] and _is_python(words[0])))
        ) or (reruns.program(words[0]) == "python" and words[1:2] == ["-m"]):
            words = words[2:]
        else:
            break
    return words


def _is_python(tool: str) -> bool:
    return tool not in _TASK_RUNNERS and tool != "mise"


def _job(words: list[str], lead: list[str]) -> Job:
    proxied = next((place for place, word in enumerate(words[:2]) if word in _TASK_RUNNERS | {"git"}), 0)
    program = reruns.program(words[proxied])
    plain = []
    values = []
    for before, word in zip(words[proxied:], words[proxied + 1 :], strict=False):
        if before in ("--filter", "-F", "-w", "--workspace", "-p", "-k") or word.startswith("--filter="):
            values.append(word.removeprefix("--filter="))
        elif (
            not word.startswith("-")
            and not word.isdecimal()
            and (before not in _TAKES_A_VALUE or program in _INTERPRETERS)
        ):
            plain.append(word)
    if program in _TASK_RUNNERS:
        plain = plain[1:] if plain[:1] == ["run"] else plain
        name = plain.pop(0) if plain else BUILD if program == "make" else "install"
    elif program in _WITH_SUBCOMMANDS and plain:
        taken = 2 if program == "gh" else 1
        name = " ".join([program, *plain[:taken]])
        del plain[:taken]
    else:
        name = program
    targets = {target.rstrip("/.").rpartition("/")[2].partition("::")[0] for target in plain + values}
    return Job(name, frozenset(targets - {"", "run"}), tuple(words), tuple(lead))
