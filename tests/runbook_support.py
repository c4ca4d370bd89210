"""Shorthand for the tests of runbooks."""

import json

from support import REPOSITORY

EXAMPLE = REPOSITORY / "memory_template/0_configs/runbooks/upgrade-dependencies"


def write_runbook(home, steps, head="", **schemas):
    for name, schema in schemas.items():
        (home.project / f"{name}.json").write_text(json.dumps(schema))
    file = home.project / "runbook.yaml"
    file.write_text(f"name: demo\ndescription: A --- demo\n{head}steps:\n{steps}")
    return file


def errors_in(home, file):
    """The line and the words of each error in a runbook that has some."""
    return [
        (each["line"], each["message"] + each["suggestion"])
        for each in home.json("runbook", "check", file, code=1)["errors"]
    ]
