"""A persona as one of OpenCode's agents, in the form that versions 1 and 2 both read.

Version 1 does not start if a property has a value that it does not expect, and sends unknown ones to the model's API.
"""

from akw.hosts import personas
from akw.hosts.contract import Persona

_PERMISSIONS = {
    "read": {"Read"},
    "grep": {"Grep"},
    "glob": {"Glob"},
    "edit": {"Edit", "Write"},
    "bash": {"Bash"},
    "webfetch": {"WebFetch"},
    "websearch": {"WebSearch"},
    "task": {"Agent"},
}
_ACTIONS = ("allow", "ask", "deny")
_WITH_PATTERNS = ("read", "grep", "glob", "list", "edit", "bash", "task", "skill", "external_directory")
_OWN_MAIN_AGENTS = ("build", "plan")  # As subagents, they would leave OpenCode with none to talk to.


def render(persona: Persona) -> str:
    usual_mode = "all" if persona.slug in _OWN_MAIN_AGENTS else "subagent"
    properties = {
        "description": persona.description,
        "mode": personas.matching(persona, "mode", "subagent|primary|all") or usual_mode,
        "model": personas.matching(persona, "model", r"[\w.-]+/\S+"),
        "color": personas.matching(persona, "color", "#[0-9a-fA-F]{6}"),
        "temperature": personas.number(persona, "temperature"),
        "steps": personas.whole_number(persona, "steps"),
        "permission": _permission(persona) or None,
    }
    return personas.as_markdown(properties, persona.instructions)


def _permission(persona: Persona) -> dict[str, object]:
    """The page's own `permission`, and a refusal of each withheld tool. A listed tool is not thereby approved."""
    own = persona.properties.get("permission")
    rules = {name: rule for name, rule in own.items() if _is_rule(name, rule)} if isinstance(own, dict) else {}
    withheld = personas.withheld_tools(persona)
    return rules | {name: "deny" for name, tools in _PERMISSIONS.items() if tools <= withheld}


def _is_rule(name: str, rule: object) -> bool:
    if isinstance(rule, dict):
        return name in _WITH_PATTERNS and all(action in _ACTIONS for action in rule.values())
    return rule in _ACTIONS
