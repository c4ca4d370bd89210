"""Filling values into a shell command."""

import subprocess

import pytest

from akw.runbook import placeholders


@pytest.mark.parametrize(
    "form", ["{x}", "'{x}'", '"{x}"', '"$(printf %s {x})"', "\"$(printf %s '{x}')\"", "'\\'\"\"''{x}"]
)
def test_a_value_stays_text_in_a_command(form):
    value = 'a b\'; "$(echo no)" `echo no` \\ {x} #'
    command = placeholders.filled_command(f"# it's a comment\nprintf %s {form}", {"x": value})

    assert subprocess.run(["sh", "-c", command], capture_output=True, text=True).stdout.lstrip("\\") == value
