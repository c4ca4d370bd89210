"""From a runbook's file to its model, with every fault in its shape."""

import os
import re
from collections.abc import Iterator

import yaml

from akw.base import files
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.markdown import yaml_limits
from akw.runbook import model, yaml_fields
from akw.runbook.files import leaves_folder, normal, read_file, take, take_scripts
from akw.runbook.model import FanOut, Parameter, Port, QualityCheck, Runbook, Step
from akw.runbook.yaml_fields import Record

MAX_STEPS = 10_000
MAX_LOOP_DEPTH = 3

_TOP = ("name", "description", "steps", "input_params", "error_handling")
_STEP = (
    *("id", "type", "depends_on", "description", "prompt", "prompt_file", "command", "input", "output", "condition"),
    *("parallel", "checkpoint", "quality_check", "goal", "max_iterations", "body"),
)
_TYPES = (model.INLINE, model.AGENT, model.SCRIPT, model.LOOP)
# agent-runbook's README calls these types, though they are fields. Each has the field that it then needs.
_README_TYPES = {"parallel": "parallel", "branch": "", "checkpoint": "", "quality_check": ""}
_ID = re.compile(r"\w[\w-]{0,63}")


def read(path: str) -> Runbook:
    book = Runbook(clean(path), os.path.dirname(os.path.abspath(path)))
    try:
        book.source = read_file(path)
        node = yaml_fields.compose(files.decode(book.source).text)
    except yaml_limits.Malformed as error:
        book.fault(error.line, f"This is not valid YAML: {error.message}.", "Check the quotes and the indentation.")
    except Invalid as error:
        book.fault(1, f"The runbook is past a limit: {error.message}.", "Make it smaller, with fewer aliases.")
    else:
        if node is None:
            book.fault(1, "The file is empty.", "A runbook has a name, a description and steps.")
        else:
            _top(book, Record(book, node, "The runbook", _TOP))
    return book


def _top(book: Runbook, top: Record) -> None:
    top.require("name", "description", "steps")
    book.name, book.description = (top.text(key, may_be_blank=False).strip() for key in ("name", "description"))
    if book.name and not (re.fullmatch(r"[a-z0-9]+(?:-[a-z0-9]+)*", book.name) and len(book.name) <= 64):
        better = "-".join(re.findall(r"[a-z0-9]+", book.name.lower()))[:64].strip("-") or "my-runbook"
        top.fault(
            "name", "needs a name of at most 64 lower-case letters, digits and single hyphens", f"Try `{better}`."
        )
    if len(book.description) > 1024:
        top.fault("description", "has a description of over 1,024 characters", "Shorten it; a skill allows no more.")
    for each in top.records("input_params", "A parameter", ("name", "type", "required", "description", "default")):
        book.parameters.append(_parameter(book, each))
    for each in top.records("error_handling", "An entry of `error_handling`", ("scenario", "handling")):
        each.require("scenario", "handling")
        book.error_handling.append((each.text("scenario"), each.text("handling")))
    budget = iter(range(MAX_STEPS))
    try:
        book.steps = _steps(book, top.items("steps"), 0, budget)
    except StopIteration:
        book.faults.clear()
        top.fault("steps", f"is past the limit of {MAX_STEPS:,} steps", "Split it.")


def _parameter(book: Runbook, held: Record) -> Parameter:
    held.require("name", "type")
    name, kind = held.text("name", may_be_blank=False), held.text("type")
    if name and not _ID.fullmatch(name):
        held.fault("name", f"has the name {name[:60]!r}", "Use letters, digits, `_` and `-`.")
    if any(other.name == name for other in book.parameters):
        held.fault("name", f"is declared twice as `{name}`", "Keep one.")
    if "type" in held and kind not in (kinds := ("string", "number", "boolean", "integer")):
        held.fault(
            "type", f"has the unknown type {kind[:60]!r}", yaml_fields.nearest(kind, kinds, f"Use {', '.join(kinds)}.")
        )
    default = held.text("default") if "default" in held else None
    return Parameter(name, kind, held.flag("required", default is None), held.text("description").strip(), default)


def _steps(book: Runbook, nodes: list[yaml.Node], depth: int, budget: Iterator[int]) -> list[Step]:
    steps = []
    for node in nodes:
        next(budget)
        names = (
            [value.value for key, value in node.value if key.value == "id"]
            if isinstance(node, yaml.MappingNode)
            else []
        )
        what = f"Step `{clean(names[0])[:64]}`" if names and isinstance(names[0], str) else "A step"
        if (held := Record(book, node, what, _STEP)).is_mapping:
            steps.append(step := _step(book, held))
            if step.type == model.LOOP and depth >= MAX_LOOP_DEPTH:
                held.fault("body", f"nests loops past the limit of {MAX_LOOP_DEPTH}", "Flatten it.")
            elif step.type == model.LOOP:
                step.body = _steps(book, held.items("body"), depth + 1, budget)
    return steps


def _step(book: Runbook, held: Record) -> Step:
    held.require("id", "depends_on")
    stated = held.text("type") or model.INLINE
    step = Step(held.text("id", may_be_blank=False), stated, held.lines, list(dict.fromkeys(held.texts("depends_on"))))
    if step.id and not _ID.fullmatch(step.id):
        held.fault("id", "has an id that cannot be part of a file's name", "Use up to 64 letters, digits, `_` and `-`.")
    step.description, step.checkpoint = held.text("description").strip(), held.text("checkpoint").strip()
    for key in ("prompt", "prompt_file", "command", "condition", "goal"):
        setattr(step, key, held.text(key, may_be_blank=False).strip("\n"))
    step.max_iterations = held.count("max_iterations", step.max_iterations)
    if stated in _README_TYPES:
        held.require(*filter(None, [_README_TYPES[stated]]))
        is_delegated = stated in ("parallel", "quality_check")
        step.type = model.SCRIPT if "command" in held else model.AGENT if is_delegated else model.INLINE
    elif stated not in _TYPES:
        held.fault(
            "type",
            f"has the unknown type {stated[:60]!r}",
            yaml_fields.nearest(stated, _TYPES, f"Use {', '.join(_TYPES)}."),
        )
    _check_needs(book, held, step, is_optional=stated in _README_TYPES and stated != "parallel")
    if step.prompt_file and (data := take(book, step.prompt_file, step.line("prompt_file"), "prompt file")):
        step.prompt = clean(files.decode(data).text).strip("\n")
    take_scripts(book, f"{step.command} {step.checkpoint}")
    step.inputs = [
        _port(book, each) for each in held.records("input", f"An input of `{step.id}`", ("file", "schema", "from_step"))
    ]
    for each in held.records("output", f"An output of `{step.id}`", ("file", "schema")):
        each.require("file")
        step.outputs.append(_port(book, each))
    step.fan_out = _fan_out(held.record("parallel", ("enabled", "max_instances", "item_key")), stated == "parallel")
    step.check = _check(step, held.record("quality_check", ("blocking", "review_prompt", "rules", "output_file")))
    return step


def _check_needs(book: Runbook, held: Record, step: Step, *, is_optional: bool) -> None:
    given = [key for key in ("prompt", "prompt_file") if key in held]
    foreign = {
        model.SCRIPT: ("prompt", "prompt_file", "goal", "body", "max_iterations"),
        model.LOOP: ("prompt", "prompt_file", "command", "parallel"),
    }.get(step.type, ("command", "goal", "body", "max_iterations") if step.type in _TYPES else ())
    for key in foreign:
        if key in held:
            held.fault(key, f"is of type {step.type}, which takes no `{key}`", "Remove it, or change the `type`.")
    if step.type == model.SCRIPT:
        held.require("command")
    elif step.type == model.LOOP:
        held.require("goal", "body")
        if "body" in held and held.nodes["body"].value == []:
            held.fault("body", "has an empty `body`", "Give the loop a step.")
        if step.max_iterations > 50:
            message = f"{held.what} may run {step.max_iterations} rounds."
            book.fault(step.line("max_iterations"), message, "Most loops need under 50.", severity=model.WARNING)
    elif len(given) > 1:
        held.fault("prompt_file", "has both `prompt` and `prompt_file`", "Keep one.")
    elif not given and not is_optional and step.type in _TYPES:
        held.fault("", "has neither `prompt` nor `prompt_file`", "Add one.")


def _port(book: Runbook, held: Record) -> Port:
    port = Port(
        held.text("file", may_be_blank=False),
        held.text("schema", may_be_blank=False),
        held.text("from_step"),
        held.line,
    )
    _check_stays_inside(held, "file")
    if port.schema and take(book, port.schema, held.lines["schema"], "schema") is not None:
        port.schema = normal(port.schema)
    port.file = port.file and normal(port.file)
    return port


def _fan_out(held: Record | None, default: bool) -> FanOut | None:
    if held is None:
        return None
    found = FanOut(held.count("max_instances", 1), held.text("item_key").strip())
    if not held.flag("enabled", default):
        return None
    if not found.item_key:
        held.fault("item_key", "is enabled with no `item_key`", "Name the property that tells the items apart.")
    return found


def _check(step: Step, held: Record | None) -> QualityCheck | None:
    if held is None:
        return None
    report = held.text("output_file") or f"quality_report_{step.id}.json"
    found = QualityCheck(held.flag("blocking", False), held.text("review_prompt").strip(), held.texts("rules"), report)
    _check_stays_inside(held, "output_file")
    if not found.review_prompt and not found.rules:
        held.fault("", "has neither `review_prompt` nor `rules`", "Say what to check.")
    return found


def _check_stays_inside(held: Record, key: str) -> None:
    if key in held and isinstance(path := held.nodes[key].value, str) and leaves_folder(path):
        held.fault(
            key, f"names {clean(path)[:80]}, which is outside the run's folder", "Use a relative path with no `..`."
        )
