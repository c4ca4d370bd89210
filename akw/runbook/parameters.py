"""The values of a run's parameters: checking those that a caller gives, and filling in the rest."""

import math
from collections.abc import Mapping

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.redaction.redact import redact
from akw.runbook import model, placeholders, yaml_fields
from akw.runbook.model import Parameter, Runbook
from akw.runbook.run_state import Run


def checked(book: Runbook, given: Mapping[str, str]) -> dict[str, str]:
    """The values for a new run: the defaults, and over them those given. Raises `Invalid` if any cannot be used."""
    declared = {parameter.name: parameter for parameter in book.parameters}
    for name in given:
        if name not in declared:
            hint = yaml_fields.did_you_mean(name, declared, f"Its parameters are {', '.join(declared) or 'none'}.")
            raise Invalid(f"{book.name} has no parameter {clean(name)!r}.", hint=hint)

    values = {name: parameter.default for name, parameter in declared.items() if parameter.default is not None}
    values.update(given)
    if missing := [name for name, parameter in declared.items() if parameter.required and name not in values]:
        raise Invalid(f"{book.name} needs a value for {', '.join(missing)}.", hint=f"Add --param {missing[0]}=VALUE.")
    for name, value in values.items():
        _check_value(declared[name], value)
    for step in model.walk(book.steps):
        placeholders.filled_command(step.command, values)  # A value that cannot be quoted is refused at the start.
    return values


def of_run(book: Runbook, run: Run) -> dict[str, str]:
    """The value of every parameter in a run. One that was not given and has no default is ""."""
    return {parameter.name: run.parameters.get(parameter.name, "") for parameter in book.parameters}


def _check_value(parameter: Parameter, value: str) -> None:
    name = parameter.name
    if not _is_of_type(value, parameter.type):
        raise Invalid(f"The parameter {name} must be a {parameter.type}, not {clean(value)!r}.", hint="Correct it.")
    if redact(clean(value)) != value:
        raise Invalid(
            f"The value of {name} looks like a secret or holds control characters, and a run's values are stored.",
            hint="Keep a secret in an environment variable that the step reads.",
        )


def _is_of_type(value: str, kind: str) -> bool:
    if kind == "string":
        return True
    if kind == "boolean":
        return value in ("true", "false")
    try:
        number = int(value) if kind == "integer" else float(value)
        return math.isfinite(number)
    except (ValueError, OverflowError):
        return False
