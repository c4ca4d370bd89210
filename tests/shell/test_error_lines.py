import re
from pathlib import Path

import pytest

from akw.shell import error_lines, signature


def samples():
    for sample in re.split(r"(?m)^=== (?!RUN)", Path(__file__).with_name("samples.txt").read_text("utf-8"))[1:]:
        heading, _, output = sample.partition("\n")
        name, exit_code, *command, first = heading.split(" | ")
        yield pytest.param(" | ".join(command), exit_code != "0", output, first, id=name)


def kept(command, failed, output, *, twin=False, neighbour=False):
    output = re.sub("‹([^¦]*)¦([^›]*)›", r"\2" if neighbour else r"\1", output)
    output = re.sub("«([^¦]*)¦([^»]*)»", r"\2" if twin else r"\1", output)
    return error_lines.fit("\n".join(error_lines.find(command, output, failed=failed))).splitlines()


def known_as(lines):
    return set(map(signature.of, lines)) - {""}


@pytest.mark.parametrize(("command", "failed", "output", "first"), list(samples()))
def test_an_error_is_named_and_known_again(command, failed, output, first):
    lines = kept(command, failed, output)

    if first == "nothing":
        assert lines == []
    elif first == "generic":
        assert known_as(lines) == set()
    else:
        assert first in "".join(lines[:1])
        assert signature.of(lines[0]) == signature.of(kept(command, failed, output, twin=True)[0]) != ""
        assert "connection lost" not in "".join(lines)
        if "‹" in output:
            assert known_as(lines) & known_as(kept(command, failed, output, neighbour=True)) == set()


def test_an_error_in_the_middle_of_much_output_is_found():
    filler = "compiling a module\n" * 50_000

    assert kept("make", True, f"{filler}a.c:1:2: error: unknown type name 'u8'\n{filler}") == [
        "a.c:1:2: error: unknown type name 'u8'"
    ]


def test_long_lines_are_kept_within_the_limits():
    lines = kept("make", True, "".join(f"error: {word} {'is wrong ' * 100}\n" for word in "abcde"))

    assert 0 < len(lines) <= 3
    assert len("\n".join(lines)) <= 400
