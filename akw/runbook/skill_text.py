"""A sound runbook as a `SKILL.md`."""

import json
import re
import shlex
from collections.abc import Iterator

from akw.markdown import escape
from akw.runbook import files, model, translations
from akw.runbook.model import Runbook, Step
from akw.runbook.translations import Phrase


def skill(book: Runbook, language: str) -> str:
    # Some readers end the frontmatter at any three dashes.
    description = json.dumps(" ".join(book.description.split()), ensure_ascii=False).replace("---", "--\\u002d")
    head = (
        f'---\nname: "{book.name}"\ndescription: {description}\nmetadata:\n'
        f'  source-hash: "{files.source_hash(book)}"\n---'
    )
    head = head.replace(f'"{book.name}"', book.name, 1) if re.search(r"[a-z]-|-[a-z]", book.name) else head
    return "\n\n".join([head, *_Writer(book, language).parts()]) + "\n"


def checkpoint_file(step: Step) -> str:
    """The author's value is only a label unless it names a JSONL file."""
    is_file = step.checkpoint.endswith(".jsonl") and not files.leaves_folder(step.checkpoint)
    return step.checkpoint if is_file else f"{step.id}_checkpoint.jsonl"


class _Writer:
    def __init__(self, book: Runbook, language: str) -> None:
        self._book, self._language = book, language

    def parts(self) -> Iterator[str]:
        book = self._book
        yield from (f"# {book.name}", escape.block(book.description))
        if book.parameters:
            rows = [
                [f"`{each.name}`", each.type, self._say(translations.YES if each.required else translations.NO)]
                + [
                    escape.line(text or "").replace("\\|", "|").replace("|", "\\|")
                    for text in (each.default, each.description)
                ]
                for each in book.parameters
            ]
            table = [
                self._say(translations.PARAMETER_COLUMNS),
                "|---" * 5 + "|",
                *(f"| {' | '.join(row)} |" for row in rows),
            ]
            yield from (f"## {self._say(translations.PARAMETERS)}", "\n".join(table), self._say(translations.FILL_IN))
        yield from (
            f"## {self._say(translations.RUNNING)}",
            *map(self._say, (translations.WITH_AKW, translations.WITHOUT_AKW, translations.PATHS)),
        )
        yield f"## {self._say(translations.FLOW)}"
        yield from self._steps(book.steps, "")
        if book.error_handling:
            yield f"## {self._say(translations.ERRORS)}"
            yield "\n".join(f"- **{escape.line(when)}**: {escape.line(what)}" for when, what in book.error_handling)

    def _say(self, phrase: Phrase, *values: object) -> str:
        text: str = getattr(phrase, self._language)
        return text.format(*values)

    def _steps(self, steps: list[Step], prefix: str) -> Iterator[str]:
        ordered = model.in_order(steps)
        numbers = {step.id: f"{prefix}{at}" for at, step in enumerate(ordered, 1)}
        groups, branches = {group[0].id: group for group in model.parallel_groups(ordered)}, model.branches(ordered)
        for step in ordered:
            if step.id in groups:
                yield self._say(
                    translations.TOGETHER, ", ".join(f"{numbers[each.id]} (`{each.id}`)" for each in groups[step.id])
                )
            hashes = "#" * (3 + prefix.count("."))
            yield f"{hashes} {self._say(translations.STEP, numbers[step.id], step.id)}"
            yield from filter(None, self._step(step))
            yield from self._steps(step.body, f"{numbers[step.id]}.")
            yield from self._check(step, (hashes + "#")[:6])
            if step.id in branches:
                judged = ", ".join(escape.code_span(port.file) for port in step.outputs) or self._say(
                    translations.ITS_RESULT
                )
                yield self._say(translations.BRANCH, judged)
                yield "\n".join(f"- {escape.code_span(each.condition)} → `{each.id}`" for each in branches[step.id])

    def _step(self, step: Step) -> Iterator[str]:
        yield step.description and escape.block(step.description)
        if step.depends_on:
            yield self._say(translations.AFTER, ", ".join(f"`{each}`" for each in step.depends_on))
        if step.condition:
            yield self._say(translations.CONDITION, escape.code_span(step.condition))
        yield "\n".join(
            self._say(translations.INPUT, escape.code_span(port.file), f"`{port.from_step}`") for port in step.inputs
        )
        if step.type == model.LOOP:
            yield self._say(
                translations.LOOP, step.max_iterations, escape.line(step.goal), f"`{step.id}_history.jsonl`"
            )
        elif step.prompt_file:
            yield (
                f"{self._say(translations.DO[step.type])} "
                f"{self._say(translations.PROMPT_FILE, escape.code_span(files.normal(step.prompt_file)))}"
            )
        elif step.command or step.prompt:
            yield from (
                self._say(translations.DO[step.type]),
                _fenced(step.command or step.prompt, "sh" if step.command else "text"),
            )
        if step.fan_out:
            yield self._say(translations.FAN_OUT, escape.code_span(step.fan_out.item_key), step.fan_out.max_instances)
        if step.checkpoint or step.fan_out:
            yield from (self._say(translations.CHECKPOINT), _fenced(_checkpoint_commands(step), "sh"))
        yield "\n".join(map(self._output, step.outputs))

    def _output(self, port: model.Port) -> str:
        line = self._say(translations.OUTPUT, escape.code_span(port.file))
        command = shlex.join(["python3", "scripts/validate_schema.py", port.file, port.schema])
        return self._say(translations.VALIDATE, line, escape.code_span(command)) if port.schema else line

    def _check(self, step: Step, hashes: str) -> Iterator[str]:
        if check := step.check:
            yield f"{hashes} {self._say(translations.SUPERVISOR, step.id)}"
            yield self._say(translations.SUPERVISE, escape.code_span(check.output_file))
            yield _fenced(
                "\n".join(filter(None, [check.review_prompt, *(f"- {rule}" for rule in check.rules)])), "text"
            )
            yield self._say(translations.BLOCKING if check.blocking else translations.ALONGSIDE)


def _checkpoint_commands(step: Step) -> str:
    start = f"python3 scripts/checkpoint.py {shlex.quote(checkpoint_file(step))}"
    if step.fan_out and step.inputs:
        listing = f"pending {shlex.join([step.inputs[0].file, step.fan_out.item_key])}"
    else:
        listing = "list"
    return f"{start} {listing}\n{start} done KEY"


def _fenced(text: str, language: str) -> str:
    """The author's words exactly, unable to end their own block."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"
