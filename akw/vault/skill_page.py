"""A `SKILL.md` as the Agent Skills specification has it: what makes one valid, and how akw writes one."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.markdown.page import Page

FILE = "SKILL.md"
METADATA = "metadata"
PROPERTIES = ("name", "description", "license", "compatibility", "allowed-tools", METADATA)
MAX_NAME_CHARS = 64
NAME_RULE = f"A skill's `name` is at most {MAX_NAME_CHARS} lower-case letters, digits and single hyphens."

_MAX_CHARS = {"description": 1024, "compatibility": 500}
_NAME = r"[^\W_]+(?:-[^\W_]+)*"
_PLAIN = r"[a-z][a-z0-9-]*"
_NOT_STRINGS = ("true", "false", "yes", "no", "on", "off", "y", "n", "null")
# Some readers end the properties at any three dashes, and YAML allows these other characters only as escapes.
_TO_ESCAPE = "(?<=--)-|[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"


class Fault(NamedTuple):
    """One way in which a skill breaks the specification, and the property that it is in."""

    key: str
    message: str


def is_name(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARS and name == name.lower() and re.fullmatch(_NAME, name) is not None


def faults(page: Page) -> list[Fault]:
    """Every way in which a skill breaks the specification."""
    found = [*_name_faults(page), *_value_faults(page.properties)]
    if page.fault:
        found.insert(0, Fault("", f"The properties are not valid YAML: {page.fault}."))
    for key in page.properties:
        if key not in PROPERTIES:
            found.append(Fault(key, f"A skill cannot have the property `{key}`. Move it under `metadata`."))
    return found


def require_valid(page: Page, refusal: str, hint: str) -> None:
    """Raise `Invalid` if a skill has faults. Its message is the sentence `refusal`, and then each of them."""
    if found := faults(page):
        raise Invalid(clean(" ".join([refusal, *(fault.message for fault in found)])), hint=hint)


def metadata_of(page: Page) -> dict[str, str]:
    """The entries of a skill's `metadata` that are text."""
    metadata = page.properties.get(METADATA)
    if not isinstance(metadata, dict):
        return {}
    return {key: value for key, value in metadata.items() if isinstance(value, str)}


def render(properties: Mapping[str, object]) -> str:
    """Write a skill's properties, with their `---` lines, in the narrow YAML that every host reads."""
    lines = []
    for key, value in properties.items():
        if isinstance(value, dict):
            entries = [f"  {_scalar(name)}: {_scalar(entry)}" for name, entry in value.items()]
        elif isinstance(value, list):
            entries = [f"  - {_scalar(entry)}" for entry in value]
        else:
            lines.append(f"{_scalar(key)}: {_scalar(value)}")
            continue
        if entries:
            lines += [f"{_scalar(key)}:", *entries]
    return "\n".join(["---", *lines, "---\n"])


def _scalar(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(_PLAIN, value) and "--" not in value and value not in _NOT_STRINGS:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return re.sub(_TO_ESCAPE, lambda match: f"\\u{ord(match[0]):04x}", quoted)


def _name_faults(page: Page) -> Iterator[Fault]:
    written = page.properties.get("name")
    name = unicodedata.normalize("NFKC", written.strip()) if isinstance(written, str) else ""
    if not name:
        yield Fault("name", "A skill needs a `name`.")
    elif not is_name(name):
        yield Fault("name", f"{NAME_RULE} {name[:100]!r} is not.")
    elif name != unicodedata.normalize("NFKC", page.stem):
        yield Fault("name", f"The `name` {name!r} is not that of its folder, {page.stem!r}.")


def _value_faults(properties: Mapping[str, object]) -> Iterator[Fault]:
    description = properties.get("description", "")
    if isinstance(description, str) and description.strip() in ("", "~", "null"):
        yield Fault("description", "A skill needs a `description`, which says what it does and when to use it.")
    for key in ("description", "license", "compatibility", "allowed-tools"):
        value = properties.get(key, "")
        if key == "allowed-tools" and isinstance(value, list) and all(isinstance(tool, str) for tool in value):
            continue
        if not isinstance(value, str):
            yield Fault(key, f"A skill's `{key}` is one text. Put it in quotes.")
        elif key in _MAX_CHARS and len(value) > _MAX_CHARS[key]:
            yield Fault(key, f"A skill's `{key}` has at most {_MAX_CHARS[key]:,} characters, not {len(value):,}.")
    metadata = properties.get(METADATA) or {}
    if not isinstance(metadata, dict) or not all(isinstance(value, str) for value in metadata.values()):
        yield Fault(METADATA, "A skill's `metadata` gives one text for each key, and no list or map.")
