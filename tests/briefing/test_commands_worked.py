import pytest

from akw.briefing import commands_worked
from akw.hosts import tool_calls

BUILD = "go build ./... 2>&1 | head"
ERROR = "./main.go:8:2: undefined: Total"


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(("outputs", "worked"), [(["", ERROR], ["make"]), ([ERROR, ""], [BUILD, "make"])])
def test_a_command_that_exits_0_with_an_error_has_not_worked(has_ids, outputs, worked):
    entries = tool_calls.command("make", "", tool_calls.exited(0, ""))
    for number, output in enumerate(outputs):
        entries += tool_calls.command(BUILD, str(number) * has_ids, tool_calls.exited(0, output))

    assert commands_worked.among(entries) == worked
