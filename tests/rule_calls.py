"""Rules' pages, and tool calls sent through the hook's own code in this process."""

import json

from failures import answer

NPM = "2_knowledges/preferences/pnpm.md"
WORDS = "The lock file is pnpm's, so npm breaks the build."


def write_rule(home, path=NPM, words=WORDS, **properties):
    values = {"project": "shop", "when_command": "npm install", "action": "block"} | properties
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items() if value is not None)
    return home.write(path, f"---\n{lines}---\n# Use pnpm\n\n{words}\n")


class Caller:
    """A session of Claude Code that calls tools."""

    def __init__(self, home, session_id="one", folder=None):
        self.home, self.id, self.folder = home, session_id, folder

    def send(self, name, **fields):
        return answer(self.home, "claude", self.id, name, self.folder, **fields)

    def prompt(self):
        return self.send("UserPromptSubmit", prompt="ok")

    def before(self, command="npm install", tool="Bash", agent_id=None, **arguments):
        """Why the call is refused, or ""."""
        said = self.send("PreToolUse", tool_name=tool, tool_input=arguments or {"command": command}, agent_id=agent_id)
        if not said:
            return ""
        assert said["hookSpecificOutput"]["permissionDecision"] == "deny"
        return said["hookSpecificOutput"]["permissionDecisionReason"]

    def after(self, command="npm install", tool="Bash", event="PostToolUse", **arguments):
        """What the model is told beside the result."""
        said = self.send(event, tool_name=tool, tool_input=arguments or {"command": command})
        return said["hookSpecificOutput"]["additionalContext"] if said else ""
