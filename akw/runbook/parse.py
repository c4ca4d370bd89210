"""Reading a runbook's file into its model, and reporting every fault in its shape."""

import itertools
import os
import re
from collections.abc import Iterator

import yaml

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.markdown import yaml_limits
from akw.runbook import files, model, yaml_fields
from akw.runbook.model import FanOut, Parameter, Port, QualityCheck, Runbook, Step
from akw.runbook.yaml_fields import Record

MAX_STEPS = 10_000
MAX_LOOP_DEPTH = 3

_MAX_NAME_CHARS = 64
_MAX_DESCRIPTION_CHARS = 1024
_MANY_ROUNDS = 50
_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_ID = re.compile(r"\w[\w-]{0,63}")

_RUNBOOK_KEYS = ("name", "description", "steps", "input_params", "error_handling")
_PARAMETER_KEYS = ("name", "type", "required", "description", "default")
_STEP_KEYS = (
    "id",
    "type",
    "depends_on",
    "description",
    "prompt",
    "prompt_file",
    "command",
    "input",
    "output",
    "condition",
    "parallel",
    "checkpoint",
    "quality_check",
    "goal",
    "max_iterations",
    "body",
)
_PARAMETER_TYPES = ("string", "number", "boolean", "integer")
_STEP_TYPES = (model.INLINE, model.AGENT, model.SCRIPT, model.LOOP)
_KEYS_NOT_TAKEN = {
    model.INLINE: ("command", "goal", "body", "max_iterations"),
    model.AGENT: ("command", "goal", "body", "max_iterations"),
    model.SCRIPT: ("prompt", "prompt_file", "goal", "body", "max_iterations"),
    model.LOOP: ("prompt", "prompt_file", "command", "parallel"),
}
_README_TYPES = {
    "parallel": model.AGENT,
    "branch": model.INLINE,
    "checkpoint": model.INLINE,
    "quality_check": model.AGENT,
}
"""agent-runbook's README calls these types, though they are fields. Each maps to the type that it stands for."""
_TYPES_WITHOUT_PROMPT = ("branch", "checkpoint", "quality_check")


class _TooManySteps(Exception):
    """Reading stops, because the runbook has more than `MAX_STEPS` steps."""


def read(path: str) -> Runbook:
    """Read as much of a runbook as can be read. What is wrong with it is in its `faults`."""
    book = Runbook(clean(path), os.path.dirname(os.path.abspath(path)))
    if node := _read_yaml(book, path):
        top = Record(book, node, "The runbook", _RUNBOOK_KEYS)
        top.require("name", "description", "steps")
        _read_head(book, top)
        try:
            book.steps = _read_steps(book, top.items("steps"), depth=0, counter=itertools.count(1))
        except _TooManySteps:
            book.faults.clear()
            top.fault("steps", f"is past the limit of {MAX_STEPS:,} steps", "Split it.")
    return book


def _read_yaml(book: Runbook, path: str) -> yaml.Node | None:
    """The file's top node, or None with a fault."""
    try:
        book.source = files.read_within_limit(path)
        text = files.decode_source(book, book.source, "runbook")
        if text is None:
            return None
        node = yaml_fields.compose(text)
    except yaml_limits.Malformed as error:
        book.fault(error.line, f"This is not valid YAML: {error.message}.", "Check the quotes and the indentation.")
        return None
    except Invalid as error:
        book.fault(1, f"The runbook is past a limit: {error.message}.", "Make it smaller, with fewer aliases.")
        return None
    if node is None:
        book.fault(1, "The file is empty.", "A runbook has a name, a description and steps.")
    return node


def _read_head(book: Runbook, top: Record) -> None:
    """Read everything but the steps."""
    book.name = top.text("name", may_be_blank=False).strip()
    if book.name and not (_NAME.fullmatch(book.name) and len(book.name) <= _MAX_NAME_CHARS):
        words = re.findall(r"[a-z0-9]+", book.name.lower())
        better = "-".join(words)[:_MAX_NAME_CHARS].strip("-") or "my-runbook"
        problem = f"needs a name of at most {_MAX_NAME_CHARS} lower-case letters, digits and single hyphens"
        top.fault("name", problem, f"Try `{better}`.")

    book.description = top.text("description", may_be_blank=False).strip()
    if len(book.description) > _MAX_DESCRIPTION_CHARS:
        problem = f"has a description of over {_MAX_DESCRIPTION_CHARS:,} characters"
        top.fault("description", problem, "Shorten it; a skill allows no more.")

    for record in top.records("input_params", "A parameter", _PARAMETER_KEYS):
        book.parameters.append(_read_parameter(book, record))
    for record in top.records("error_handling", "An entry of `error_handling`", ("scenario", "handling")):
        record.require("scenario", "handling")
        book.error_handling.append((record.text("scenario"), record.text("handling")))


def _read_parameter(book: Runbook, record: Record) -> Parameter:
    record.require("name", "type")
    name = record.text("name", may_be_blank=False)
    if name and not _ID.fullmatch(name):
        record.fault("name", f"has the name {name[:60]!r}", "Use letters, digits, `_` and `-`.")
    if any(other.name == name for other in book.parameters):
        record.fault("name", f"is declared twice as `{name}`", "Keep one.")
    kind = record.text("type")
    if "type" in record and kind not in _PARAMETER_TYPES:
        _report_unknown_type(record, kind, _PARAMETER_TYPES)
    default = record.text("default") if "default" in record else None
    required = record.flag("required", default=default is None)
    return Parameter(name, kind, required, record.text("description").strip(), default)


def _read_steps(book: Runbook, nodes: list[yaml.Node], depth: int, counter: Iterator[int]) -> list[Step]:
    """Read a list of steps that is inside `depth` loops. `counter` numbers the steps of the whole runbook."""
    steps = []
    for node in nodes:
        if next(counter) > MAX_STEPS:
            raise _TooManySteps
        record = Record(book, node, _step_label(node), _STEP_KEYS)
        if not record.is_mapping:
            continue
        step = _read_step(book, record)
        if step.type == model.LOOP:
            if depth >= MAX_LOOP_DEPTH:
                record.fault("body", f"nests loops past the limit of {MAX_LOOP_DEPTH}", "Flatten it.")
            else:
                step.body = _read_steps(book, record.items("body"), depth + 1, counter)
        steps.append(step)
    return steps


def _step_label(node: yaml.Node) -> str:
    """What faults call a step. It is needed before the step's fields are read."""
    if isinstance(node, yaml.MappingNode):
        ids = [value.value for key, value in node.value if key.value == "id"]
        if ids and isinstance(ids[0], str):
            return f"Step `{clean(ids[0])[:_MAX_NAME_CHARS]}`"
    return "A step"


def _read_step(book: Runbook, record: Record) -> Step:
    """Read one step, without the body that it has if it is a loop."""
    record.require("id", "depends_on")
    stated_type = record.text("type") or model.INLINE
    step = Step(
        id=record.text("id", may_be_blank=False),
        type=_step_type(record, stated_type),
        lines=record.lines,
        depends_on=list(dict.fromkeys(record.texts("depends_on"))),
        description=record.text("description").strip(),
        prompt=_filled_text(record, "prompt"),
        prompt_file=_filled_text(record, "prompt_file"),
        command=_filled_text(record, "command"),
        condition=_filled_text(record, "condition"),
        fan_out=_read_fan_out(record, is_on_by_default=stated_type == "parallel"),
        checkpoint=record.text("checkpoint").strip(),
        goal=_filled_text(record, "goal"),
        max_iterations=record.count("max_iterations", Step.max_iterations),
    )
    if step.id and not _ID.fullmatch(step.id):
        suggestion = "Use up to 64 letters, digits, `_` and `-`."
        record.fault("id", "has an id that cannot be part of a file's name", suggestion)
    _check_keys_for_type(book, record, step, needs_prompt=stated_type not in _TYPES_WITHOUT_PROMPT)

    if step.prompt_file:
        _read_prompt_file(book, step)
    files.include_scripts(book, f"{step.command} {step.checkpoint}")
    for port in record.records("input", f"An input of `{step.id}`", ("file", "schema", "from_step")):
        step.inputs.append(_read_port(book, port))
    for port in record.records("output", f"An output of `{step.id}`", ("file", "schema")):
        port.require("file")
        step.outputs.append(_read_port(book, port))
    step.check = _read_quality_check(record, step.id)
    return step


def _filled_text(record: Record, key: str) -> str:
    """A field that may be absent, but not blank."""
    return record.text(key, may_be_blank=False).strip("\n")


def _step_type(record: Record, stated: str) -> str:
    """The type that a step really has. An unknown one is reported, and kept."""
    if stated in _README_TYPES:
        if stated == "parallel":
            record.require("parallel")
        return model.SCRIPT if "command" in record else _README_TYPES[stated]
    if stated not in _STEP_TYPES:
        _report_unknown_type(record, stated, _STEP_TYPES)
    return stated


def _report_unknown_type(record: Record, stated: str, known: tuple[str, ...]) -> None:
    suggestion = yaml_fields.did_you_mean(stated, known, f"Use {', '.join(known)}.")
    record.fault("type", f"has the unknown type {stated[:60]!r}", suggestion)


def _check_keys_for_type(book: Runbook, record: Record, step: Step, *, needs_prompt: bool) -> None:
    """Check that a step has the keys that its type needs, and none that belong to another type."""
    for key in _KEYS_NOT_TAKEN.get(step.type, ()):
        if key in record:
            record.fault(key, f"is of type {step.type}, which takes no `{key}`", "Remove it, or change the `type`.")

    prompts = [key for key in ("prompt", "prompt_file") if key in record]
    if step.type == model.SCRIPT:
        record.require("command")
    elif step.type == model.LOOP:
        _check_loop(book, record, step)
    elif len(prompts) > 1:
        record.fault("prompt_file", "has both `prompt` and `prompt_file`", "Keep one.")
    elif not prompts and needs_prompt and step.type in _STEP_TYPES:
        record.fault("", "has neither `prompt` nor `prompt_file`", "Add one.")


def _check_loop(book: Runbook, record: Record, step: Step) -> None:
    record.require("goal", "body")
    if "body" in record and record.nodes["body"].value == []:
        record.fault("body", "has an empty `body`", "Give the loop a step.")
    if step.max_iterations > _MANY_ROUNDS:
        message = f"{record.what} may run {step.max_iterations} rounds."
        suggestion = f"Most loops need under {_MANY_ROUNDS}."
        book.fault(step.line("max_iterations"), message, suggestion, severity=model.WARNING)


def _read_prompt_file(book: Runbook, step: Step) -> None:
    data = files.include_file(book, step.prompt_file, step.line("prompt_file"), "prompt file")
    if not data:
        return
    text = files.decode_source(
        book, data, "prompt file", file=files.shown_path(book, files.normal_path(step.prompt_file))
    )
    if text is not None:
        step.prompt = clean(text).strip("\n")


def _read_port(book: Runbook, record: Record) -> Port:
    file = record.text("file", may_be_blank=False)
    _check_stays_inside(record, "file")
    schema = record.text("schema", may_be_blank=False)
    if schema and files.include_file(book, schema, record.lines["schema"], "schema") is not None:
        schema = files.normal_path(schema)
    return Port(files.normal_path(file) if file else "", schema, record.text("from_step"), record.line)


def _read_fan_out(step_record: Record, *, is_on_by_default: bool) -> FanOut | None:
    record = step_record.record("parallel", ("enabled", "max_instances", "item_key"))
    if record is None:
        return None
    fan_out = FanOut(record.count("max_instances", 1), record.text("item_key").strip())
    if not record.flag("enabled", is_on_by_default):
        return None
    if not fan_out.item_key:
        record.fault("item_key", "is enabled with no `item_key`", "Name the property that tells the items apart.")
    return fan_out


def _read_quality_check(step_record: Record, step_id: str) -> QualityCheck | None:
    record = step_record.record("quality_check", ("blocking", "review_prompt", "rules", "output_file"))
    if record is None:
        return None
    check = QualityCheck(
        blocking=record.flag("blocking", False),
        review_prompt=record.text("review_prompt").strip(),
        rules=record.texts("rules"),
        output_file=record.text("output_file") or f"quality_report_{step_id}.json",
    )
    _check_stays_inside(record, "output_file")
    if not check.review_prompt and not check.rules:
        record.fault("", "has neither `review_prompt` nor `rules`", "Say what to check.")
    return check


def _check_stays_inside(record: Record, key: str) -> None:
    path = record.nodes[key].value if key in record else None
    if isinstance(path, str) and files.leaves_folder(path):
        problem = f"names {clean(path)[:80]}, which is outside the run's folder"
        record.fault(key, problem, "Use a relative path with no `..`.")
