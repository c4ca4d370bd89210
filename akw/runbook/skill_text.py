"""Writing a sound runbook as the text of a `SKILL.md`."""

import json
import re
import shlex
from collections.abc import Iterator

from akw.markdown import escape
from akw.runbook import files, model, translations
from akw.runbook.model import Parameter, Port, QualityCheck, Runbook, Step
from akw.runbook.translations import Phrase

_TOP_STEP_LEVEL = 3
_MAX_HEADING_LEVEL = 6


def skill(book: Runbook, language: str) -> str:
    """The whole page. akw's own sentences are in `language`, and the author's stay as they are."""
    return "\n\n".join([_frontmatter(book), *_Writer(book, language).blocks()]) + "\n"


def _frontmatter(book: Runbook) -> str:
    # A hyphen beside a letter shows that YAML cannot take the name for a number, a date or a word such as `no`.
    is_plain_text = re.search(r"[a-z]-|-[a-z]", book.name)
    name = book.name if is_plain_text else f'"{book.name}"'
    description = json.dumps(" ".join(book.description.split()), ensure_ascii=False)
    description = description.replace("---", "--\\u002d")  # Some readers end the frontmatter at any three dashes.
    return f'---\nname: {name}\ndescription: {description}\nmetadata:\n  source-hash: "{files.source_hash(book)}"\n---'


class _Writer:
    """Yields the page's blocks, such as headings, paragraphs and lists, in one language."""

    def __init__(self, book: Runbook, language: str) -> None:
        self._book = book
        self._language = language

    def blocks(self) -> Iterator[str]:
        book = self._book
        yield f"# {book.name}"
        yield escape.block(book.description)
        if book.parameters:
            yield f"## {self._say(translations.PARAMETERS)}"
            yield self._parameter_table(book.parameters)
            yield self._say(translations.FILL_IN)
        yield f"## {self._say(translations.RUNNING)}"
        yield self._say(translations.WITH_AKW)
        yield self._say(translations.WITHOUT_AKW)
        yield self._say(translations.PATHS)
        yield f"## {self._say(translations.FLOW)}"
        yield from self._steps(book.steps, "")
        if book.error_handling:
            yield f"## {self._say(translations.ERRORS)}"
            yield "\n".join(f"- **{escape.line(when)}**: {escape.line(what)}" for when, what in book.error_handling)

    def _say(self, phrase: Phrase, *values: object) -> str:
        text: str = getattr(phrase, self._language)
        return text.format(*values)

    def _parameter_table(self, parameters: list[Parameter]) -> str:
        lines = [self._say(translations.PARAMETER_COLUMNS), "|---|---|---|---|---|"]
        for each in parameters:
            required = self._say(translations.YES if each.required else translations.NO)
            cells = [f"`{each.name}`", each.type, required, _cell(each.default or ""), _cell(each.description)]
            lines.append(f"| {' | '.join(cells)} |")
        return "\n".join(lines)

    def _steps(self, steps: list[Step], prefix: str) -> Iterator[str]:
        """The sections of the top steps, or of a loop's body. `prefix` starts their numbers, as in "2."."""
        ordered = model.in_order(steps)
        numbers = {step.id: f"{prefix}{number}" for number, step in enumerate(ordered, 1)}
        groups_by_first = {group[0].id: group for group in model.parallel_groups(ordered)}
        branches = model.branches(ordered)
        level = _TOP_STEP_LEVEL + prefix.count(".")
        for step in ordered:
            if step.id in groups_by_first:
                together = ", ".join(f"{numbers[each.id]} (`{each.id}`)" for each in groups_by_first[step.id])
                yield self._say(translations.TOGETHER, together)
            yield _heading(level, self._say(translations.STEP, numbers[step.id], step.id))
            yield from filter(None, self._step(step))
            yield from self._steps(step.body, f"{numbers[step.id]}.")
            if step.check:
                yield _heading(level + 1, self._say(translations.SUPERVISOR, step.id))
                yield from self._quality_check(step.check)
            if step.id in branches:
                yield from self._branch(step, branches[step.id])

    def _step(self, step: Step) -> Iterator[str]:
        if step.description:
            yield escape.block(step.description)
        if step.depends_on:
            yield self._say(translations.AFTER, ", ".join(f"`{each}`" for each in step.depends_on))
        if step.condition:
            yield self._say(translations.CONDITION, escape.code_span(step.condition))
        if step.inputs:
            yield "\n".join(map(self._input, step.inputs))
        yield from self._work(step)
        if step.fan_out:
            yield self._say(translations.FAN_OUT, escape.code_span(step.fan_out.item_key), step.fan_out.max_instances)
        if step.tracks_items:
            yield self._say(translations.CHECKPOINT)
            yield _fenced(_checkpoint_commands(step), "sh")
        if step.outputs:
            yield "\n".join(map(self._output, step.outputs))

    def _work(self, step: Step) -> Iterator[str]:
        """Who does the step, and what they do."""
        if step.type == model.LOOP:
            history = f"`{step.id}_history.jsonl`"
            yield self._say(translations.LOOP, step.max_iterations, escape.line(step.goal), history)
            return
        who = self._say(translations.DO[step.type])
        if step.prompt_file:
            file = escape.code_span(files.normal_path(step.prompt_file))
            yield f"{who} {self._say(translations.PROMPT_FILE, file)}"
        elif step.command:
            yield who
            yield _fenced(step.command, "sh")
        elif step.prompt:
            yield who
            yield _fenced(step.prompt, "text")

    def _input(self, port: Port) -> str:
        return self._say(translations.INPUT, escape.code_span(port.file), f"`{port.from_step}`")

    def _output(self, port: Port) -> str:
        line = self._say(translations.OUTPUT, escape.code_span(port.file))
        if not port.schema:
            return line
        command = shlex.join(["python3", "scripts/validate_schema.py", port.file, port.schema])
        return self._say(translations.VALIDATE, line, escape.code_span(command))

    def _quality_check(self, check: QualityCheck) -> Iterator[str]:
        yield self._say(translations.SUPERVISE, escape.code_span(check.output_file))
        lines = [check.review_prompt] if check.review_prompt else []
        lines += [f"- {rule}" for rule in check.rules]
        yield _fenced("\n".join(lines), "text")
        yield self._say(translations.BLOCKING if check.blocking else translations.ALONGSIDE)

    def _branch(self, step: Step, choices: list[Step]) -> Iterator[str]:
        outputs = ", ".join(escape.code_span(port.file) for port in step.outputs)
        yield self._say(translations.BRANCH, outputs or self._say(translations.ITS_RESULT))
        yield "\n".join(f"- {escape.code_span(choice.condition)} → `{choice.id}`" for choice in choices)


def _heading(level: int, text: str) -> str:
    return f"{'#' * min(level, _MAX_HEADING_LEVEL)} {text}"


def _cell(text: str) -> str:
    """Text for a table's cell, with each `|` escaped exactly once."""
    return escape.line(text).replace("\\|", "|").replace("|", "\\|")


def _checkpoint_commands(step: Step) -> str:
    script = f"python3 scripts/checkpoint.py {shlex.quote(_checkpoint_file(step))}"
    if step.fan_out and step.inputs:
        listing = shlex.join(["pending", step.inputs[0].file, step.fan_out.item_key])
    else:
        listing = "list"
    return f"{script} {listing}\n{script} done KEY"


def _checkpoint_file(step: Step) -> str:
    """The file that records a step's finished items. Its `checkpoint` is only a label unless it names a JSONL file."""
    is_file = step.checkpoint.endswith(".jsonl") and not files.leaves_folder(step.checkpoint)
    return step.checkpoint if is_file else f"{step.id}_checkpoint.jsonl"


def _fenced(text: str, language: str) -> str:
    """A code block of the author's exact words. Its fence is longer than any in them, so they cannot end it."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"
