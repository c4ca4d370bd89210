"""The rules that span steps: the graph, the contracts between steps, and placeholders."""

import os

from akw.base import graph
from akw.base.errors import Invalid
from akw.runbook import files, model, parse, placeholders, schema_compat, yaml_fields
from akw.runbook.model import WARNING, Port, Runbook, Step
from akw.runbook.schemas import Schemas


def check(path: str) -> tuple[Runbook, Schemas]:
    """`path` is the file, or a folder that has one. The faults are in the runbook, in order."""
    book = parse.read(os.path.join(path, files.NAME) if os.path.isdir(path) else path)
    schemas = Schemas(book)
    for step in model.walk(book.steps):
        for port in (*step.inputs, *step.outputs):
            schemas.load(port.schema)
        _check_placeholders(book, step)
    _Level(book, schemas, book.steps, []).check()
    book.faults = sorted(set(book.faults))
    return book, schemas


def sound(path: str) -> tuple[Runbook, Schemas]:
    book, schemas = check(path)
    if book.errors:
        listed = "".join(f"\n{each.file}:{each.line}: {each.message} {each.suggestion}" for each in book.errors[:50])
        raise Invalid(f"The runbook has errors, so nothing was written.{listed}", hint="`akw runbook check` shows all.")
    return book, schemas


class _Level:
    """The top steps, or one loop's body. `outer` are the steps that are done before that loop starts."""

    def __init__(self, book: Runbook, schemas: Schemas, steps: list[Step], outer: list[Step]) -> None:
        self._book, self._schemas, self._steps, self._outer = book, schemas, steps, outer
        self._by_id: dict[str, Step] = {}
        self._compared: dict[tuple[str, str], list[str]] = {}

    def check(self) -> None:
        self._check_graph()
        writers: dict[str, Step] = {}
        for step in self._steps:
            for port in step.inputs:
                self._check_input(step, port)
            for port in step.outputs:
                if (first := writers.setdefault(port.file, step)) is not step:
                    message = f"Steps `{first.id}` and `{step.id}` both write {port.file}."
                    self._book.fault(port.line, message, "Give each its own file.", severity=WARNING)
            if step.body:
                _Level(self._book, self._schemas, step.body, self._earlier(step)).check()

    def _check_graph(self) -> None:
        book, by_id = self._book, self._by_id
        for step in self._steps:
            if step.id and (first := by_id.setdefault(step.id, step)) is not step:
                book.fault(
                    step.line("id"), f"The id `{step.id}` is a duplicate of that at line {first.line()}.", "Rename one."
                )
        needed = {each for step in self._steps for each in step.depends_on}
        for step in self._steps:
            for unknown in (each for each in step.depends_on if each not in by_id):
                advice = yaml_fields.nearest(
                    unknown, by_id, "Name a step beside it. In a loop, that is one of the same body."
                )
                book.fault(
                    step.line("depends_on"), f"Step `{step.id}` depends on `{unknown}`, which is no step here.", advice
                )
            if len(self._steps) > 1 and self._steps is book.steps and not step.depends_on and step.id not in needed:
                message = f"Step `{step.id}` is connected to no other."
                book.fault(step.line(), message, "Give it a place with `depends_on`.", severity=WARNING)
        unique = [step for step in by_id.values() if step.id not in step.depends_on or self._is_only(step)]
        edges = {step.id: list(step.depends_on) for step in unique}
        for _ in range(10):
            if not (ring := graph.cycle(edges)):
                break
            message = f"These steps depend on one another in a cycle: {' → '.join(ring)}."
            book.fault(by_id[ring[0]].line("depends_on"), message, "Remove one dependency, or use a loop step.")
            edges[ring[0]].remove(ring[1])

    def _is_only(self, step: Step) -> bool:
        return sum(other.id == step.id for other in self._steps) == 1

    def _earlier(self, step: Step) -> list[Step]:
        """All that is done before it, nearest first."""
        order, seen = [step], {step.id}
        for each in order:
            new = [name for name in each.depends_on if name in self._by_id and name not in seen]
            seen.update(new)
            order += [self._by_id[name] for name in new]
        return order[1:] + self._outer

    def _check_input(self, step: Step, port: Port) -> None:
        if port.schema and not self._schemas.load(port.schema):
            return
        if not (found := self._producer(step, port)):
            return
        producer, output = found
        port.file, port.from_step = output.file, port.from_step or producer.id
        if not port.schema or port.schema == output.schema:
            port.schema = output.schema
        elif not output.schema:
            message = f"Step `{step.id}` needs {output.file} to meet a schema, and `{producer.id}` gives it none."
            self._book.fault(port.line, message, f"Add `schema: {port.schema}` to that output.")
        elif self._schemas.load(output.schema):
            if (pair := (output.schema, port.schema)) not in self._compared:
                ours, theirs = map(self._schemas.root, pair)
                self._compared[pair] = schema_compat.gaps(
                    (ours.contents, ours.resolver), (theirs.contents, theirs.resolver)
                )
            for gap in self._compared[pair][:20]:
                message = f"What `{producer.id}` writes to {output.file} does not satisfy `{step.id}`: {gap}."
                self._book.fault(port.line, message, f"Tighten {output.schema}, or loosen {port.schema}.")

    def _producer(self, step: Step, port: Port) -> tuple[Step, Port] | None:
        def fault(message: str, suggestion: str) -> None:
            self._book.fault(port.line, f"Step `{step.id}` {message}.", suggestion)

        if not port.from_step:
            candidates = self._earlier(step)
        elif port.from_step in self._by_id:
            candidates = [self._by_id[port.from_step]]
            if port.from_step not in step.depends_on:
                fault(f"reads from `{port.from_step}`, which is not in its `depends_on`", "Add it there.")
        elif not (candidates := [each for each in self._outer if each.id == port.from_step]):
            advice = yaml_fields.nearest(port.from_step, self._by_id, "Name a step that runs before it.")
            fault(f"reads from `{port.from_step}`, which is no earlier step", advice)
            return None
        outputs = [(each, output) for outer in candidates for each in model.walk([outer]) for output in each.outputs]
        if port.file:
            matching = [pair for pair in outputs if pair[1].file == port.file][:1]
        else:
            matching = [pair for pair in outputs if port.schema and pair[1].schema == port.schema]
            matching = matching or (outputs if port.from_step else [])
        if len({output.file for _, output in matching}) == 1:
            return matching[0]
        names = [output.file for _, output in outputs]
        if matching:
            fault("has an input that could be any of several files", f"Add `file:` with one of {', '.join(names[:8])}.")
        else:
            writer = f"`{port.from_step}` does not" if port.from_step else "no earlier step does"
            advice = yaml_fields.nearest(
                port.file, names, "Declare it as an `output` of a step that this one depends on."
            )
            fault(f"needs {port.file or 'its input'} to be produced, and {writer}", advice)
        return None


def _check_placeholders(book: Runbook, step: Step) -> None:
    declared = {each.name: each for each in book.parameters}
    known = {*declared, *(("item", step.fan_out.item_key) if step.fan_out else ())}
    texts = {"prompt_file" if step.prompt_file else "prompt": step.prompt, "command": step.command}
    texts |= {"condition": step.condition, "goal": step.goal}
    texts["output"] = " ".join(port.file for port in step.outputs)
    texts["quality_check"] = " ".join([step.check.review_prompt, *step.check.rules]) if step.check else ""
    for key, text in texts.items():
        for name in placeholders.names_in(text):
            if name not in known:
                advice = yaml_fields.nearest(
                    name, known, f"Declare it in `input_params`, or write `{{ {name} }}` if it is only text."
                )
                book.fault(
                    step.line(key), f"Step `{step.id}` uses the placeholder {{{name}}}, which is not declared.", advice
                )
            elif (
                key == "command" and name in declared and not declared[name].required and declared[name].default is None
            ):
                message = f"Step `{step.id}` gets an empty word for {{{name}}} if that is not given."
                book.fault(step.line(key), message, "Give the parameter a `default`.", severity=WARNING)
