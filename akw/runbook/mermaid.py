"""Drawing a sound runbook as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from akw.runbook import model
from akw.runbook.model import Runbook, Step

_INDENT = "    "
_BRACKETS = {model.AGENT: ("([", "])"), model.SCRIPT: ("[[", "]]")}
_MAX_LABEL_CHARS = 120


def flowchart(book: Runbook) -> str:
    return "\n".join(["flowchart TD", *_indented(_lines(book.steps, "s"))])


def _lines(steps: list[Step], prefix: str) -> Iterator[str]:
    """The nodes and arrows of these steps. Nodes are numbered, since an id such as `end` is a word of Mermaid's."""
    exits = {}  # By step, the node from which arrows lead on.
    for number, step in enumerate(model.in_order(steps), 1):
        node = f"{prefix}{number}"
        check_node = f"{node}q"
        exits[step.id] = check_node if step.has_blocking_check else node

        yield from _node(step, node)
        if step.check:
            arrow = "-->" if step.check.blocking else "-.->"
            label = _label(f"check {step.id}")
            yield f"{node} {arrow} {check_node}{{{label}}}"
        arrow = f"-->|{_label(step.condition)}|" if step.condition else "-->"
        for needed in step.depends_on:
            yield f"{exits[needed]} {arrow} {node}"


def _node(step: Step, node: str) -> Iterator[str]:
    if step.body:
        label = _label(f"{step.id}: up to {step.max_iterations} rounds")
        yield f"subgraph {node}[{label}]"
        yield from _indented(_lines(step.body, f"{node}_"))
        yield "end"
    else:
        opening, closing = _BRACKETS.get(step.type, ("[", "]"))
        text = f"{step.id} × each {step.fan_out.item_key}" if step.fan_out else step.id
        yield f"{node}{opening}{_label(text)}{closing}"


def _indented(lines: Iterator[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _label(text: str) -> str:
    """Text as a quoted label of one line, with Mermaid's special characters written as codes."""
    line = " ".join(text.split())[:_MAX_LABEL_CHARS]
    escaped = re.sub(r'["#<>&`|%]', lambda match: f"#{ord(match[0])};", line)
    return f'"{escaped}"'
