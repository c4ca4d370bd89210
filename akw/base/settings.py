"""The optional `config.json`. `docs/settings.md` lists its keys."""

import re

from akw.base import files, json_files
from akw.base.errors import Invalid
from akw.base.source import Source, from_setting

BRIEFING_BYTES = range(2_000, 9_901)
_BLACKBOARD_TOKENS = range(10, 200_001)


class Settings:
    """The settings in force. A fault never stops capture: it is listed in `faults`, and a safe value applies."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.faults: list[str] = []
        self._values = self._load()
        self._known: list[str] = []
        self.ignore = self._names("ignore")
        for key in self._values.keys() - {"ignore"}:  # A misspelt key must not start recording either.
            if key.strip().lower().startswith("ignor"):
                self.ignore += _strings(self._values[key])
        self.briefing_bytes = self._number("briefing_bytes", 6_000, BRIEFING_BYTES)
        self.recall = self._switch("recall", default=True)
        self.nudge = self._switch("nudge", default=True)
        self.rules = self._switch("rules", default=True)
        self.errors = self._switch("errors", default=True) and not self._may_refuse_errors()
        self.semantic_model = self._text("semantic_model")
        self.blackboard_tokens = self._number("blackboard_tokens", 4_000, _BLACKBOARD_TOKENS)
        self.blackboard_section_tokens = self._number("blackboard_section_tokens", 600, _BLACKBOARD_TOKENS)
        self.provider = self._text("provider")
        self.model = self._text("model")
        self.person = self._text("person")
        self.machine = self._text("machine")
        self.sources = self._sources()
        self.faults += [f"has an unknown key, {key!r}" for key in self._values if key not in self._known]

    def check(self) -> None:
        """Raise if the file has a fault."""
        if self.faults:
            raise Invalid(
                f"The settings file {self.path} {'; it '.join(self.faults)}.",
                hint=f"Correct it. Its keys are {', '.join(self._known)}.",
            )

    def _load(self) -> dict[str, object]:
        decoded = files.decode(files.read_bytes(self.path) or b"")
        if not decoded.is_valid:
            self.faults.append("is not UTF-8")
        text = decoded.text
        if not text.strip():
            return {}
        try:
            values = json_files.loads_strictly(text)
        except ValueError as error:
            self.faults.append(f"is not valid JSON ({error})")
        else:
            if isinstance(values, dict):
                return values
            self.faults.append("does not hold a JSON object")
        # A typo must not switch capture back on for an opted-out project, so every quoted string counts as one.
        guessed: dict[str, object] = {"ignore": re.findall(r"""["']([^"'\n]+)["']""", text)}
        if "error" in text.replace("\0", "").lower():  # UTF-16 has a zero beside each letter.
            guessed["errors"] = False
        return guessed

    def _may_refuse_errors(self) -> bool:
        """Whether `errors`, however it is spelt, is anything but true. A fault must not start storing output."""
        return any(key.strip().lower().startswith("error") and value is not True for key, value in self._values.items())

    def _names(self, key: str) -> list[str]:
        self._known.append(key)
        value = self._values.get(key, [])
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) for item in items):
            self.faults.append(f"needs a list of strings for {key!r}")
        return _strings(value)

    def _sources(self) -> list[Source]:
        self._known.append("sources")
        value = self._values.get("sources", [])
        by_name: dict[str, Source] = {}
        for number, entry in enumerate(value if isinstance(value, list) else [value], 1):
            source = from_setting(entry)
            if source is None or source.name in by_name:
                needs = "a name of its own and an absolute path, and no other trust than curated or record"
                self.faults.append(f"needs, for source {number}, {needs}")
            else:
                by_name[source.name] = source
        return list(by_name.values())

    def _switch(self, key: str, *, default: bool) -> bool:
        self._known.append(key)
        value = self._values.get(key, default)
        if isinstance(value, bool):
            return value
        self.faults.append(f"needs true or false for {key!r}")
        return default

    def _text(self, key: str) -> str:
        self._known.append(key)
        value = self._values.get(key) or ""
        if isinstance(value, str):
            return value.strip()
        self.faults.append(f"needs a string for {key!r}")
        return ""

    def _number(self, key: str, default: int, allowed: range) -> int:
        self._known.append(key)
        value = self._values.get(key, default)
        if isinstance(value, int) and value in allowed:
            return value
        self.faults.append(f"needs a whole number from {allowed[0]} to {allowed[-1]} for {key!r}")
        return default


def _strings(value: object) -> list[str]:
    """The strings that are not blank in a list, or in a single value."""
    items = value if isinstance(value, list) else [value]
    return [item.strip() for item in items if isinstance(item, str) and item.strip()]
