"""Checking a runbook by the rules that span steps: the graph, the contracts between steps, and placeholders."""

import os
from collections import Counter
from typing import NamedTuple

from akw.base import graph
from akw.base.errors import Invalid
from akw.runbook import files, model, parse, placeholders, schema_compat
from akw.runbook.model import WARNING, Port, Runbook, Step
from akw.runbook.schemas import Schemas
from akw.runbook.yaml_fields import did_you_mean

_MAX_ERRORS_LISTED = 50
_MAX_CYCLES = 10
_MAX_GAPS = 20
_MAX_FILES_LISTED = 8


class _Product(NamedTuple):
    """An output, and the step that writes it."""

    producer: Step
    output: Port


def check(path: str) -> tuple[Runbook, Schemas]:
    """Read and check a runbook's file, or the one in a folder. Its faults are sorted by file and line."""
    if os.path.isdir(path):
        path = os.path.join(path, files.RUNBOOK_FILE)
    book = parse.read(path)
    schemas = Schemas(book)
    for step in model.walk(book.steps):
        for port in (*step.inputs, *step.outputs):
            schemas.load(port.schema)
        _check_placeholders(book, step)
    _Level(book, schemas, book.steps, outer=[]).check()
    book.faults = sorted(set(book.faults))
    return book, schemas


def sound(path: str) -> tuple[Runbook, Schemas]:
    """Read a runbook that is to be used. Raises `Invalid`, with a list of its errors, if it has any."""
    book, schemas = check(path)
    if errors := book.errors[:_MAX_ERRORS_LISTED]:
        listed = "".join(f"\n{error.file}:{error.line}: {error.message} {error.suggestion}" for error in errors)
        raise Invalid(f"The runbook has errors, so nothing was written.{listed}", hint="`akw runbook check` shows all.")
    return book, schemas


class _Level:
    """Checks the top steps, or one loop's body. `outer` are the steps that are done before that loop starts."""

    def __init__(self, book: Runbook, schemas: Schemas, steps: list[Step], outer: list[Step]) -> None:
        self._book = book
        self._schemas = schemas
        self._steps = steps
        self._outer = outer
        self._by_id: dict[str, Step] = {}
        for step in steps:
            if step.id:
                self._by_id.setdefault(step.id, step)
        self._known_gaps: dict[tuple[str, str], list[str]] = {}

    def check(self) -> None:
        self._check_ids()
        self._check_dependencies()
        self._check_cycles()
        self._check_outputs()
        if self._steps is self._book.steps:
            self._check_connected()
        for step in self._steps:
            for port in step.inputs:
                self._check_input(step, port)
            if step.body:
                _Level(self._book, self._schemas, step.body, self._earlier(step)).check()

    def _check_ids(self) -> None:
        for step in self._steps:
            first = self._by_id.get(step.id, step)
            if first is not step:
                message = f"The id `{step.id}` is a duplicate of that at line {first.line()}."
                self._book.fault(step.line("id"), message, "Rename one.")

    def _check_dependencies(self) -> None:
        for step in self._steps:
            for needed in step.depends_on:
                if needed not in self._by_id:
                    message = f"Step `{step.id}` depends on `{needed}`, which is no step here."
                    otherwise = "Name a step beside it. In a loop, that is one of the same body."
                    self._book.fault(step.line("depends_on"), message, did_you_mean(needed, self._by_id, otherwise))

    def _check_cycles(self) -> None:
        uses = Counter(step.id for step in self._steps)
        edges = {}
        for step in self._by_id.values():
            # Such a step may mean its namesake rather than itself, and the duplicate id is reported already.
            needs_namesake = step.id in step.depends_on and uses[step.id] > 1
            if not needs_namesake:
                edges[step.id] = list(step.depends_on)
        for _ in range(_MAX_CYCLES):
            ring = graph.cycle(edges)
            if not ring:
                break
            line = self._by_id[ring[0]].line("depends_on")
            message = f"These steps depend on one another in a cycle: {' → '.join(ring)}."
            self._book.fault(line, message, "Remove one dependency, or use a loop step.")
            edges[ring[0]].remove(ring[1])  # Break this cycle, to find the next.

    def _check_outputs(self) -> None:
        writers: dict[str, Step] = {}
        for step in self._steps:
            for port in step.outputs:
                first = writers.setdefault(port.file, step)
                if first is not step:
                    message = f"Steps `{first.id}` and `{step.id}` both write {port.file}."
                    self._book.fault(port.line, message, "Give each its own file.", severity=WARNING)

    def _check_connected(self) -> None:
        if len(self._steps) < 2:
            return
        needed = {step_id for step in self._steps for step_id in step.depends_on}
        for step in self._steps:
            if not step.depends_on and step.id not in needed:
                message = f"Step `{step.id}` is connected to no other."
                self._book.fault(step.line(), message, "Give it a place with `depends_on`.", severity=WARNING)

    def _check_input(self, step: Step, port: Port) -> None:
        """Find the output that an input reads, check their schemas, and fill in what the input leaves out."""
        if port.schema and not self._schemas.load(port.schema):
            return
        product = self._product_for(step, port)
        if product is None:
            return
        producer, output = product
        port.file = output.file
        port.from_step = port.from_step or producer.id
        if not port.schema or port.schema == output.schema:
            port.schema = output.schema
        elif not output.schema:
            message = f"Step `{step.id}` needs {output.file} to meet a schema, and `{producer.id}` gives it none."
            self._book.fault(port.line, message, f"Add `schema: {port.schema}` to that output.")
        elif self._schemas.load(output.schema):
            for gap in self._gaps(output.schema, port.schema)[:_MAX_GAPS]:
                message = f"What `{producer.id}` writes to {output.file} does not satisfy `{step.id}`: {gap}."
                self._book.fault(port.line, message, f"Tighten {output.schema}, or loosen {port.schema}.")

    def _gaps(self, produced: str, wanted: str) -> list[str]:
        pair = (produced, wanted)
        if pair not in self._known_gaps:
            self._known_gaps[pair] = schema_compat.gaps(self._schemas.located(produced), self._schemas.located(wanted))
        return self._known_gaps[pair]

    def _product_for(self, step: Step, port: Port) -> _Product | None:
        """The one output that an input means, or None with a fault."""
        sources = self._sources(step, port)
        if sources is None:
            return None
        products = [_Product(producer, output) for producer in model.walk(sources) for output in producer.outputs]
        matching = _matching(products, port)
        if len({product.output.file for product in matching}) == 1:
            return matching[0]

        names = [product.output.file for product in products]
        if matching:
            problem = "has an input that could be any of several files"
            suggestion = f"Add `file:` with one of {', '.join(names[:_MAX_FILES_LISTED])}."
        else:
            nobody = f"`{port.from_step}` does not" if port.from_step else "no earlier step does"
            problem = f"needs {port.file or 'its input'} to be produced, and {nobody}"
            suggestion = did_you_mean(port.file, names, "Declare it as an `output` of a step that this one depends on.")
        self._input_fault(step, port, problem, suggestion)
        return None

    def _sources(self, step: Step, port: Port) -> list[Step] | None:
        """The steps that an input may come from, or None with a fault if it names an unknown one."""
        source = port.from_step
        if not source:
            return self._earlier(step)
        if source in self._by_id:
            if source not in step.depends_on:
                problem = f"reads from `{source}`, which is not in its `depends_on`"
                self._input_fault(step, port, problem, "Add it there.")
            return [self._by_id[source]]
        if outside := [each for each in self._outer if each.id == source]:
            return outside
        suggestion = did_you_mean(source, self._by_id, "Name a step that runs before it.")
        self._input_fault(step, port, f"reads from `{source}`, which is no earlier step", suggestion)
        return None

    def _earlier(self, step: Step) -> list[Step]:
        """All the steps that are done before this one, nearest first."""
        queue = [step]
        seen = {step.id}
        for each in queue:  # The queue grows as it is read.
            new = [step_id for step_id in each.depends_on if step_id in self._by_id and step_id not in seen]
            seen.update(new)
            queue += [self._by_id[step_id] for step_id in new]
        return queue[1:] + self._outer

    def _input_fault(self, step: Step, port: Port, problem: str, suggestion: str) -> None:
        self._book.fault(port.line, f"Step `{step.id}` {problem}.", suggestion)


def _matching(products: list[_Product], port: Port) -> list[_Product]:
    """The outputs that an input could mean: by its file, else by its schema, else all of the step that it names."""
    if port.file:
        return [product for product in products if product.output.file == port.file]
    same_schema = [product for product in products if port.schema and product.output.schema == port.schema]
    if same_schema:
        return same_schema
    return products if port.from_step else []


def _check_placeholders(book: Runbook, step: Step) -> None:
    declared = {parameter.name: parameter for parameter in book.parameters}
    may_be_unset = {name for name, each in declared.items() if not each.required and each.default is None}
    known = set(declared)
    if step.fan_out:
        known |= {"item", step.fan_out.item_key}

    for key, text in _fillable_texts(step).items():
        for name in placeholders.names_in(text):
            if name not in known:
                message = f"Step `{step.id}` uses the placeholder {{{name}}}, which is not declared."
                otherwise = f"Declare it in `input_params`, or write `{{ {name} }}` if it is only text."
                book.fault(step.line(key), message, did_you_mean(name, known, otherwise))
            elif key == "command" and name in may_be_unset:
                message = f"Step `{step.id}` gets an empty word for {{{name}}} if that is not given."
                book.fault(step.line(key), message, "Give the parameter a `default`.", severity=WARNING)


def _fillable_texts(step: Step) -> dict[str, str]:
    """The texts of a step in which placeholders are filled, by the key that they are written under."""
    prompt_key = "prompt_file" if step.prompt_file else "prompt"
    texts = {
        prompt_key: step.prompt,
        "command": step.command,
        "condition": step.condition,
        "goal": step.goal,
        "output": " ".join(port.file for port in step.outputs),
    }
    if step.check:
        texts["quality_check"] = " ".join([step.check.review_prompt, *step.check.rules])
    return texts
