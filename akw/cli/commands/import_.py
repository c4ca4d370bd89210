"""`akw import`: bring in past conversations from the hosts' own history."""

import click

from akw import hosts
from akw.base.text import count
from akw.cli import findings_text, output
from akw.cli.options import DAY, dry_run_option, json_option, pass_space
from akw.importer import run
from akw.workspace import Workspace

_NAMED_PER_REASON = 5


@click.command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path())
@click.option("--host", type=click.Choice(hosts.names_with(hosts.HISTORY)), help="Only this host's sessions.")
@click.option("--since", type=DAY, help="Only turns from this day on.")
@click.option("-p", "--project", default="", help="Only this project, by name or folder. A FILE.md goes to it.")
@dry_run_option
@json_option
@pass_space
def command(
    space: Workspace,
    paths: tuple[str, ...],
    host: str | None,
    since: str | None,
    project: str,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Import past conversations from your agents' own history.

    With no path it finds each host's history. It is safe to repeat and to interrupt, and changes no source. After new
    sessions it shows what they hold: errors that come back, things that you said, and a search to try.

    Claude Code's auto-memory becomes proposals for `akw review`, and so does each item of a CLAUDE.md or AGENTS.md
    that you name. They stay on this machine until you accept them.

    \b
    Examples:
      akw import
      akw import CLAUDE.md ~/.claude/CLAUDE.md
      akw import ~/backup/claude-projects --since 2026-01-01 --dry-run
    """
    done = run.run(
        space,
        list(paths),
        host=host,
        since=since or "",
        project=project,
        dry_run=dry_run,
        progress=output.import_progress,
    )
    space.remarks += [f"Skipped in {each.path}: {each.reason}." for each in done.skipped]
    space.remarks += _without_turns(done.files_without_turns)
    lines = _report(done, dry_run=dry_run) if done.files else []
    if done.memory_files:
        lines.append(_memory_report(done))
    if done.sessions and not (dry_run or as_json):
        from akw.importer import findings

        found = findings.gather(space)
        lines += ["", *findings_text.lines(found, room=findings_text.SCREEN - len(lines) - 2)]
        lines.append(findings_text.next_step(found))
        output.flush_remarks(click.get_current_context())  # The next step is to come last.
    output.emit(done, as_json, lines or "No history was found.")


def _report(done: run.Imported, *, dry_run: bool) -> list[str]:
    verb = "[dry-run] would import" if dry_run else "Imported"
    amounts = f"{count(done.sessions, 'new session')} and {count(done.turns, 'turn')}"
    if done.by_host:
        by_host = ", ".join(f"{number:,} from {hosts.named(name).label}" for name, number in done.by_host.items())
        amounts += f" ({by_host})"
    details = (
        f"{count(done.files, 'file')} found, {done.unchanged_files:,} unchanged; "
        f"{count(done.updated_sessions, 'session')} updated, {done.left_out:,} left out on purpose."
    )
    lines = [f"{verb} {amounts}."]
    if done.repaired_sessions:
        verb = "[dry-run] would repair" if dry_run else "Repaired"
        lines.append(f"{verb} {count(done.repaired_sessions, 'session')} that an earlier release recorded.")
    return [*lines, output.dim(details)]


def _memory_report(done: run.Imported) -> str:
    files = count(done.memory_files, "memory file")
    if not done.proposals:
        return f"Nothing is new in {files}."
    proposals = count(done.proposals, "proposal")
    if done.dry_run:
        return f"[dry-run] would make {proposals} from {files}."
    return f"Made {proposals} from {files}. Decide with `akw review`."


def _without_turns(files: list[run.Skipped]) -> list[str]:
    """Name the first few files for each reason, so that a rare one is not lost among hundreds of empty sessions."""
    by_reason: dict[str, list[str]] = {}
    for file in files:
        by_reason.setdefault(file.reason, []).append(file.path)
    lines = []
    for reason, paths in by_reason.items():
        lines += [f"No turn in {path}: {reason}." for path in paths[:_NAMED_PER_REASON]]
        if more := len(paths[_NAMED_PER_REASON:]):
            lines.append(f"The same goes for {count(more, 'more file')}. With --json, an import lists all of them.")
    return lines
