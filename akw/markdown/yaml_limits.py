"""Reading YAML that anyone may have written, within limits."""

from typing import Any

from akw.base.errors import Invalid

MAX_DEPTH = 64
MAX_VALUES = 1_000_000
MAX_CHARS = 16_000_000

_TOO_DEEP = f"it nests more than {MAX_DEPTH} levels deep"


class Malformed(Invalid):
    """The text is not YAML. `line` counts from 1."""

    def __init__(self, problem: str, line: int) -> None:
        super().__init__(problem)
        self.line = line


def text_loader() -> Any:
    """The YAML loader that makes every scalar a string, in C where PyYAML was built with it."""
    import yaml

    return getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def may_be_past_limits(text: str) -> bool:
    """A quick test that spares most blocks `check_limits`. Only an alias multiplies, and each level needs a mark."""
    marks = sum(map(text.count, ("\n", "\r", "[", "{", "?", "- ", "-\t")))
    return "*" in text or marks > MAX_DEPTH // 2 or not text.replace("\n", "").isprintable()


def check_limits(text: str) -> None:
    """Raise unless the document is small enough once its aliases are expanded. Nothing is expanded to find out."""
    import yaml

    anchored: dict[str, tuple[int, int, int]] = {}  # By anchor: the values, characters and depth that an alias adds.
    opened: list[tuple[str | None, int, int]] = []  # Each open collection's anchor, and the counts at its start.
    deepest = [0]  # The greatest depth so far in the document, and in each open collection.
    values = chars = 0
    try:
        for event in yaml.parse(text, text_loader()):
            if isinstance(event, yaml.ScalarEvent):
                values += 1
                chars += len(event.value)
                anchored[event.anchor or ""] = (1, len(event.value), 0)
            elif isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, values, chars))
                anchored[event.anchor or ""] = (0, 0, MAX_DEPTH)  # An alias to it from inside would never end.
                deepest.append(len(opened))
                values += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, values_before, chars_before = opened.pop()
                depth = deepest.pop()
                anchored[anchor or ""] = (values - values_before, chars - chars_before, depth - len(opened))
                deepest[-1] = max(deepest[-1], depth)
            elif isinstance(event, yaml.AliasEvent):
                more_values, more_chars, depth = anchored.get(event.anchor or "", (0, 0, 0))
                values += more_values
                chars += more_chars
                deepest[-1] = max(deepest[-1], len(opened) + depth)
            if deepest[-1] > MAX_DEPTH:
                raise Invalid(_TOO_DEEP)
            if values > MAX_VALUES or chars > MAX_CHARS:
                raise Invalid(f"it expands to more than {MAX_VALUES:,} values or {MAX_CHARS:,} characters")
    except (yaml.YAMLError, UnicodeError) as error:
        if "nesting depth" in str(error):  # libyaml reads ahead, and so can reach its own limit first.
            raise Invalid(_TOO_DEEP) from None
        raise malformed(error) from None


def malformed(error: Exception) -> Malformed:
    """Turn PyYAML's error into ours, with the problem and its line."""
    mark = getattr(error, "problem_mark", None)
    problem = getattr(error, "problem", None) or str(error).partition("\n")[0]
    return Malformed(problem, mark.line + 1 if mark else 1)
