"""Command matching against bash itself, on seeded random lines, and against the commands of real sessions."""

import json
import random
import re
import shutil
import subprocess

import pytest
from support import shared

from akw.hosts.tool_use import ToolUse
from akw.rules.match import Subject
from akw.rules.triggers import Triggers
from akw.shell.line import split

LINES = 100
PROGRAMS = ("tool", "tools", "mytool")
ARGUMENTS = ("add", "adder", "push", "-f", "-fx", "a b", "x;y", "#")
STAND_IN = '#!/bin/sh\nline="${0##*/}"\nfor word; do line="$line,$word"; done\necho "$line" >> "$LOG"\n'

BEFORE = (
    "",
    "",
    "",
    "A=1 ",
    "A='b; c' ",
    "2>/dev/null ",
    "env -u A B=2 ",
    "command ",
    "nice -n 1 ",
    "./",
    "command -v ",
)
# Each part of these runs exactly once, so what bash logs is what the line holds.
AROUND = (
    *(
        "@ && @",
        "@; @",
        "@\n@",
        "{ @; } |\n{ @; }",
        "( @ )",
        "{ @; }",
        ": $( @ ) tool add",
        "A=$( @\n)",
        "! { @; } || @",
    ),
    *("if @; then @; fi", "for n in tool; do @; done", "until @; do :; done", "{ f() { @; }; f; }"),
    *("case tool in (b) :;; a|tool) @;; esac", "{ @ # it's; tool add\n}"),
)
INERT = (
    *(": 'a; tool add'", ': "a\ntool add \\" ; tool push"', ": $'\\'; tool add'", ": ${A:-b; tool add }"),
    *(": $((1<<2))", "((1<<2))", "list=(tool add)", ': "$(: "; tool add; ")"', ": a\\; tool add", ": \\\ntool add"),
    *("{ : <<'E'\ntool add\n'$(tool push)\nE\n}", '{ : <<-E\n\ttool add "\n\tE\n}', "[[ a && tool > add ]]"),
)


def spelt(chance, word):
    escaped = "".join(f"\\{character}" for character in word)
    ways = [f"'{word}'", f'"{word}"', f"$'{word}'", escaped, f"\"{word[:1]}\"\\\n'{word[1:]}'"]
    return chance.choice(ways + [word] * 8 * word.replace("-", "").isalpha())


def random_line(chance, depth):
    if depth and chance.random() < 0.8:
        shape = chance.choice(AROUND)
        line = re.sub("@", lambda _: random_line(chance, depth - 1), shape)
        # bash 5.2 loses the `;` after a here-document in a substitution.
        return random_line(chance, depth) if "$(" in shape and "<<" in line else line
    if chance.random() < 0.3:
        return chance.choice(INERT)
    words = [chance.choice(PROGRAMS), *chance.choices(ARGUMENTS, k=chance.randrange(4))]
    simple = chance.choice(BEFORE) + chance.choice((" ", "\t", " \\\n ")).join(spelt(chance, word) for word in words)
    return f": `{simple}`" if "\\" not in simple and chance.random() < 0.2 else simple


def random_pattern(chance):
    return [chance.choice((*PROGRAMS, "tool*")), *chance.choices((*ARGUMENTS, "*", "*", "a*"), k=chance.randrange(4))]


def begins(logged, pattern):
    """What a pattern means, said another way: as a regular expression on words that each end in a comma."""
    parts = ["([^,]*,)*" if word == "*" else re.escape(word).replace(r"\*", "[^,]*") + "," for word in pattern]
    return re.match("".join(parts), logged + ",") is not None


@pytest.mark.skipif(not shutil.which("bash"), reason="bash is not here")
def test_a_pattern_matches_just_the_lines_in_which_bash_runs_such_a_command(tmp_path):
    for name in PROGRAMS:
        (tmp_path / name).write_text(STAND_IN)
        (tmp_path / name).chmod(0o755)
    chance = random.Random(20)
    for number in range(LINES):
        line = random_line(chance, 3)
        log = tmp_path / f"{number}.log"
        log.touch()
        env = {"PATH": f"{tmp_path}:/usr/bin:/bin", "LOG": str(log)}
        done = subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, input="", capture_output=True, text=True)
        assert done.stderr == "", line
        ran = log.read_text().splitlines()
        subject = Subject(ToolUse(str(tmp_path), command=line), str(tmp_path))

        for pattern in [each.split(",") for each in ran] + [random_pattern(chance) for _ in range(20)]:
            written = " ".join(f"'{word}'" if re.search("[ ;#]", word) else word for word in pattern)
            expected = any(begins(each, pattern) for each in ran)
            assert subject.matches(Triggers([written], [], [])) == expected, (written, line)


def look_at(line, folder):
    subject = Subject(ToolUse(folder, command=line), folder)
    subject.matches(Triggers([], ["**/*.py"], []))
    subject.files()
    return subject.matches(Triggers(["* no-such-word", "* * -*"], [], []))


def test_no_jumble_of_signs_is_a_crash(tmp_path):
    chance = random.Random(20)
    pieces = [
        *"'\"`\\$(){}<>|&;#=\n\r  ",
        *"$( (( <<a [[ ]] ;; case in esac function a -i -- cd sed tee printf sudo".split(),
    ]
    for _ in range(1_000):
        line = "".join(piece + chance.choice(("", " ")) for piece in chance.choices(pieces, k=chance.randrange(12)))
        look_at(line, str(tmp_path))
        Subject(ToolUse("/", command=line), "/").matches(Triggers([line], [], []))
        Subject(ToolUse("/", writes={"a": ""}), "/").matches(Triggers([], [line], []))


def real_commands():
    for path in shared("data/sessions/sessions").rglob("*.jsonl"):
        for row in path.read_text(encoding="utf-8").split("\n"):
            blocks = json.loads(row)["message"]["content"] if '"Bash"' in row and '"tool_use"' in row else []
            yield from (block["input"]["command"] for block in blocks if block.get("name") == "Bash")


def test_every_command_of_the_real_sessions_is_followed(tmp_path):
    lines = list(real_commands())

    assert len(lines) > 2_300
    for line in lines:
        assert split(line)
        look_at(line, str(tmp_path))
