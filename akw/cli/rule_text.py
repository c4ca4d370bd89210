"""A rule and its past matches, as lines for a person."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from akw.rules.past_calls import Preview


def lines(label: str, rule: "Preview | None") -> list[str]:
    if rule is None:
        return []
    heading = f"{label} ({rule.action}): it {rule.triggers.describe()}."
    return [heading, rule.summary, *(f"  {example}" for example in rule.examples)]
