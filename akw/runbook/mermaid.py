"""A sound runbook as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from akw.runbook import model
from akw.runbook.model import Runbook, Step


def flowchart(book: Runbook) -> str:
    return "\n".join(["flowchart TD", *_nodes(book.steps, "s", "    ")])


def _nodes(steps: list[Step], prefix: str, indent: str) -> Iterator[str]:
    """Nodes get names of their own, since an id such as `end` is a word of Mermaid's."""
    ordered = model.in_order(steps)
    names = {step.id: f"{prefix}{at}" for at, step in enumerate(ordered, 1)}
    exits = {step.id: names[step.id] + ("q" if step.check and step.check.blocking else "") for step in ordered}
    for step in ordered:
        name = names[step.id]
        if step.body:
            yield f"{indent}subgraph {name}[{_label(f'{step.id}: up to {step.max_iterations} rounds')}]"
            yield from _nodes(step.body, f"{name}_", indent + "    ")
            yield f"{indent}end"
        else:
            opening, closing = {model.AGENT: ("([", "])"), model.SCRIPT: ("[[", "]]")}.get(step.type, ("[", "]"))
            many = f" × each {step.fan_out.item_key}" if step.fan_out else ""
            yield f"{indent}{name}{opening}{_label(step.id + many)}{closing}"
        if step.check:
            yield f"{indent}{name} {'-->' if step.check.blocking else '-.->'} {name}q{{{_label(f'check {step.id}')}}}"
        arrow = f"-->|{_label(step.condition)}|" if step.condition else "-->"
        yield from (f"{indent}{exits[each]} {arrow} {name}" for each in step.depends_on)


def _label(text: str) -> str:
    return '"' + re.sub(r'["#<>&`|%]', lambda match: f"#{ord(match[0])};", " ".join(text.split())[:120]) + '"'
