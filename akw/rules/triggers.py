"""When a rule acts, and how."""

NOTE = "note"
PAUSE = "pause"
BLOCK = "block"
ACTIONS = (NOTE, PAUSE, BLOCK)
"""From the mildest to the strictest."""
VERBS = {NOTE: "adds a note to", PAUSE: "pauses", BLOCK: "blocks"}


class Triggers:
    """A call matches if, for each kind of trigger that is given, it matches one of the values."""

    __slots__ = ("action", "commands", "paths", "texts")

    def __init__(self, commands: list[str], paths: list[str], texts: list[str], action: str = NOTE) -> None:
        self.commands = commands
        self.paths = paths
        self.texts = texts
        self.action = action

    def __bool__(self) -> bool:
        return bool(self.commands or self.paths or self.texts)

    def as_list(self) -> list[object]:
        """The arguments that make these triggers again."""
        return [self.commands, self.paths, self.texts, self.action]

    def describe(self) -> str:
        """What the rule does, such as "blocks running `npm install`"."""
        commands, paths, texts = (
            " or ".join(f"`{value}`" for value in values) for values in (self.commands, self.paths, self.texts)
        )
        written = " ".join(filter(None, [texts and f"the text {texts}", paths and f"to {paths}"]))
        if commands and written:
            call = f"running {commands}, but only where the same line writes {written}"
        else:
            call = f"running {commands}" if commands else f"writing {written}"
        return f"{VERBS.get(self.action, 'matches')} {call}"
