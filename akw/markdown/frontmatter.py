"""A page's properties: finding their block, reading it, and changing it in place.

python-frontmatter reads the block, with every value kept as the text that was written. It takes as long to load as a
hook takes to run, so it is imported only when a block is read. Its own split of a page gives no positions and misses
a block that is never closed, so `locate` finds the block.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base.errors import Invalid
from akw.markdown import yaml_limits

MAX_CHARS = 1_000_000
_MAX_CONTINUED_CHARS = 10_000

Properties = dict[str, object]
"""Values are strings, or lists and maps of them."""

_OPENING = re.compile(r"(?:[ \t]*(?:\r\n|\n|\r)){0,3}---[ \t]*(?:\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)")
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_KEY = re.compile(r"""("[^"]{1,200}"|'[^']{1,200}'|[^\W][^:#\r\n]{0,200}?)[ \t]*:(?:[ \t\xa0]+|(?=[\r\n])|$)""")
_TIGHT_KEY = r"([\w-]+):(?=\S)"
_ITEM = r"\s*-\s+"
_UP_TO_COMMENT = r"""[^#"']*?(?:"[^"]*"|'[^']*')?(?P<comment>[ \t]+#[^\r\n]*)"""
_FLOW_ITEM = r"""(?:"[^"]*"|'[^']*')(?= *(?:,|$))|[^,\s][^,]*"""
_SAFE_PLAIN = r"[^\W\d_][\w ./()+-]*(?<! )|\d{4}-\d\d-\d\d"
_NOT_STRINGS = frozenset("true false yes no on off y n null".split())


@dataclass(frozen=True)
class Block:
    """Where the properties are in a page's text, without their `---` lines, and where the body starts."""

    start: int
    end: int
    body: int
    closed: bool = True


def locate(text: str) -> Block | None:
    """Find a page's properties. A block that is never closed ends at the first line that is not a property."""
    opening = _OPENING.match(text)
    if not opening:
        return None
    start = end = opening.end()
    closing = _CLOSING.search(text, start)
    for match in _LINE.finditer(text, start, closing.start() if closing else len(text)):
        line = match[0]
        if _KEY.match(line) or (end > start and _continues_value(line)):
            end = match.end()
        elif not closing:
            break
        elif line.strip() and line[0] not in "# \t":
            # Either odd YAML, or prose that runs on to a later horizontal rule.
            is_yaml = _is_mapping(text[start : closing.start()]) or re.match(r"[\w-]+:", line)
            starts_paragraph = end == start or re.search(r"\n\r?\n", text[end - 1 : match.start()])
            if starts_paragraph and not is_yaml:
                closing = None
            break
    if closing:
        return Block(start, closing.start(), closing.end())
    return Block(start, end, end, closed=False) if end > start else None


def read(block: str) -> tuple[Properties, str]:
    """The properties in a block, and what is wrong with its YAML, if anything. Raises past the limits."""
    if len(block) > MAX_CHARS:
        raise Invalid(f"it is longer than {MAX_CHARS:,} characters")
    try:
        value = _load(block)
    except yaml_limits.Malformed as error:
        return _recover(block), error.message
    if isinstance(value, dict):
        return value, ""
    return _recover(block), "it is not a list of keys and values" if value else ""


def render(properties: Mapping[str, object]) -> str:
    """Write a whole block, with its `---` lines. Properties that are None are left out."""
    return f"---\n{_render_all(properties)}---\n"


def set_properties(text: str, changes: Mapping[str, object], newline: str = "\n") -> str:
    """A page's text with these properties set, or removed where the value is None. Nothing else changes."""
    block = locate(text)
    if block is None:
        if all(value is None for value in changes.values()):
            return text
        return render(changes).replace("\n", newline) + text
    old = text[block.start : block.end]
    lines = _LINE.findall(_with_line_end(old, newline))
    for key, value in changes.items():
        _set_property(lines, key, value, newline)
    edited = "".join(lines)
    _check_edit(old, edited, changes)
    closing = "" if block.closed else "---" + newline
    return text[: block.start] + edited + closing + text[block.end :]


def with_body(text: str, body: str, newline: str = "\n") -> str:
    """A page's text with another body. Its properties stay as they were written."""
    block = locate(text)
    head = text[: block.body] if block else ""
    return _with_line_end(head, newline) + body.replace("\n", newline)


def _with_line_end(text: str, newline: str) -> str:
    return text if not text or text.endswith(("\r", "\n")) else text + newline


def _continues_value(line: str) -> bool:
    return line.startswith((" ", "\t", "- ")) and not line.isspace()


def _set_property(lines: list[str], key: str, value: object, newline: str) -> None:
    """Change a block's lines in place. Of a key that is there twice, only the last stays, with its comment."""
    rendered = "" if value is None else _render(key, value)
    spans = _spans(lines, key)
    if not spans:
        if rendered:
            lines.append(rendered.replace("\n", newline))
        return
    first, end = spans.pop()
    if commented := re.match(_UP_TO_COMMENT, lines[first]):
        rendered = rendered.replace("\n", f"{commented['comment']}\n", 1)
    lines[first:end] = [rendered.replace("\n", newline)] if rendered else []
    for first, end in reversed(spans):
        del lines[first:end]


def _check_edit(old: str, edited: str, changes: Mapping[str, object]) -> None:
    """Raise unless the edited block reads as the old one with just these changes."""
    old_values, _ = read(old)
    new_values, _ = read(_render_all(changes))
    removed = {key for key, value in changes.items() if value is None}
    expected = {key: value for key, value in (old_values | new_values).items() if key not in removed}
    found, _ = read(edited)
    if found != expected:
        raise Invalid(
            f"The property {', '.join(changes)} cannot be changed without disturbing the others.",
            hint="Write the page's properties one to a line, then try again.",
        )


def _is_mapping(block: str) -> bool:
    """Whether a block is YAML keys and values. One past the limits counts, so that reading it reports that."""
    try:
        return len(block) <= MAX_CHARS and isinstance(_load(block), dict)
    except yaml_limits.Malformed:
        return False
    except Invalid:
        return True


def _load(block: str) -> object:
    """The YAML's value. The base loader makes every scalar a string, so `007` and `no` stay what they look like."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    if yaml_limits.may_be_past_limits(block):
        yaml_limits.check_limits(block)
    try:
        return YAMLHandler().load(block, Loader=yaml_limits.text_loader())
    except (yaml.YAMLError, UnicodeError) as error:
        raise yaml_limits.malformed(error) from None


def _recover(block: str) -> Properties:
    """What a person meant by a block that YAML refuses, such as `summary: Fix: this`, read one line at a time."""
    values: Properties = {}
    key = beside_key = ""
    for line in re.split(r"[\r\n]+", block):
        if not line.strip() or line.startswith("#"):
            continue
        earlier = values.get(key)
        item = re.match(_ITEM, line)
        if match := _KEY.match(line) or re.match(_TIGHT_KEY, line):
            key = match[1].strip("\"'")
            beside_key = line[match.end() :].strip()
            values[key] = _recover_value(beside_key)
        elif item and isinstance(earlier, list):
            earlier.append(_unquoted(line[item.end() :]))
        elif item and key and not beside_key:
            values[key] = [_unquoted(line[item.end() :])]
        elif line[0] in " \t" and isinstance(earlier, str) and len(earlier) < _MAX_CONTINUED_CHARS:
            values[key] = f"{earlier.strip('|>-')} {line.strip()}".strip()
    return values


def _recover_value(text: str) -> str | list[str]:
    """A `[list]` of text, or else one text. `[[A link]]` is no list."""
    if not text.startswith("[") or not text.endswith("]") or text.startswith("[["):
        return _unquoted(text)
    return [_unquoted(item) for item in re.findall(_FLOW_ITEM, text[1:-1])]


def _unquoted(text: str) -> str:
    """The text inside its quotes, if it has any. Escapes are read as JSON's, unless they are not, as in a path."""
    text = text.strip()
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return text
    if text[0] == "'":
        return text[1:-1].replace("''", "'")
    try:
        return str(json.loads(text))
    except ValueError:
        return text[1:-1]


def _render_all(properties: Mapping[str, object]) -> str:
    return "".join(_render(key, value) for key, value in properties.items() if value is not None)


def _render(key: str, value: object) -> str:
    name = key if re.fullmatch(r"\w[\w -]*(?<! )", key) else _render_scalar(key)
    if isinstance(value, list | tuple) and value:
        return f"{name}:\n" + "".join(f"  - {_render_scalar(item)}\n" for item in value)
    return f"{name}: {_render_scalar(value)}\n"


def _render_scalar(value: object) -> str:
    """Write a value plainly where every YAML reader would take it as this string, else as JSON, which is YAML too."""
    if isinstance(value, str) and re.fullmatch(_SAFE_PLAIN, value) and value.lower() not in _NOT_STRINGS:
        return value
    text = json.dumps(value, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def _spans(lines: list[str], key: str) -> list[tuple[int, int]]:
    """The first line of each property named `key`, and the line after its value."""
    spans = []
    for first, line in enumerate(lines):
        match = _KEY.match(line)
        if match and match[1].strip("\"'") == key:
            spans.append((first, _value_end(lines, first)))
    return spans


def _value_end(lines: list[str], first: int) -> int:
    """The line after a property's value. Comments and blank lines before the next key are not part of it."""
    end = first + 1
    for number in range(first + 1, len(lines)):
        if _KEY.match(lines[number]):
            break
        if lines[number].strip() and not lines[number].startswith("#"):
            end = number + 1
    return end
