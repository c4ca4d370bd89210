"""`akw rules`: list the rules, or try a command against them."""

import click

from akw.base import clock
from akw.base.text import count
from akw.cli import output
from akw.cli.options import in_other_projects, is_ready, json_option, pass_space
from akw.install import rule_hooks
from akw.rules.list import ALLOW, Decision, Rule, list_rules, try_command
from akw.rules.triggers import BLOCK, NOTE, PAUSE
from akw.workspace import Workspace

_OUTCOMES = {
    ALLOW: "No rule acts on this command.",
    NOTE: "It runs, and the agent gets a note beside the result.",
    PAUSE: "It is refused the first time in a session, and runs on a retry.",
    BLOCK: "It is refused.",
}
_MAKE_ONE = 'Make one:\n  akw remember "Use pnpm" --when-command "npm install" --action block'


@click.command("rules")
@click.option("--try", "line", metavar="COMMAND", help="Say what the rules would do with this command. It is not run.")
@click.option("--project", default="", help="This project's rules, by name or id.  [default: this folder's]")
@click.option("--all-projects", is_flag=True, help="Every project's rules.")
@json_option
@pass_space
def command(space: Workspace, line: str | None, project: str, all_projects: bool, as_json: bool) -> None:
    """List the rules that act on tool calls, and how often each has.

    \b
    Examples:
      akw rules
      akw rules --try "cd web && npm install left-pad"
    """
    if sum([line is not None, bool(project), all_projects]) > 1:
        raise click.UsageError("Give only one of --try, --project and --all-projects.")
    if not is_ready(space, as_json, [] if line is None else Decision(line, ALLOW)):
        return
    for remark in rule_hooks.remarks(space.locations):
        output.remark(remark)
    if line is None:
        rules = list_rules(space, project=project, all_projects=all_projects)
        output.emit(rules, as_json, "\n\n".join(map(_as_text, rules)) or _why_none(space))
        return
    decision = try_command(space, line)
    blocks = [f"{output.bold(decision.action)}: {_OUTCOMES[decision.action]}"]
    output.emit(decision, as_json, "\n\n".join([*blocks, *map(_as_text, decision.rules + decision.passed_over)]))


def _why_none(space: Workspace) -> str:
    if list_rules(space, all_projects=True):
        return f"No rule holds here. {in_other_projects('rules')}"
    return f"There are no rules. {_MAKE_ONE}"


def _as_text(rule: Rule) -> str:
    fired = "never fired"
    if rule.last_fired:
        fired = f"fired {count(rule.fired, 'time')}, last {clock.local_minute(rule.last_fired)}"
    reach = rule.project or ("global" if rule.is_global else "no project")
    lines = [f"[{rule.action}] {output.bold(rule.title)}"]
    if rule.triggers:
        lines.append(f"  It {rule.triggers.describe()}.")
    if rule.inactive:
        lines.append(output.style(f"  Not in force: {rule.inactive}", fg="yellow"))
    lines.append(output.dim(f"  {reach} · {fired} · {rule.path}"))
    return "\n".join(lines)
