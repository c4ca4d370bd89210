"""`akw lessons`: list what the user said that may be meant to last."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import in_other_projects, is_ready, json_option, pass_space
from akw.review import inbox, scripted_runs
from akw.review.lessons import DEFAULT_LIMIT, LABEL, Lesson, list_lessons
from akw.vault import session_page
from akw.workspace import Workspace


@click.command("lessons")
@click.option("--project", default="", help="This project's lessons, by name or id.  [default: this folder's]")
@click.option("--all-projects", is_flag=True, help="Every project's lessons.")
@click.option("--limit", type=click.IntRange(0), help="Lessons to list; 0 is all.  [default: 20, or all with --json]")
@json_option
@pass_space
def command(space: Workspace, project: str, all_projects: bool, limit: int | None, as_json: bool) -> None:
    """List what you said that may be meant to last, best first.

    The best five of a project also wait in `akw review`. Those that you have kept or dismissed are left out.

    \b
    Examples:
      akw lessons
      akw lessons --all-projects --limit 50 --json
    """
    if project and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    if not is_ready(space, as_json, []):
        return
    if limit is None:
        limit = 0 if as_json else DEFAULT_LIMIT
    inbox.add_found(space)  # So that the list names those that `akw review` would show now.
    found = list_lessons(space, project=project, all_projects=all_projects, limit=limit)
    blocks = [_as_text(lesson) for lesson in found] or [_why_none(space, project, all_projects)]
    if found and space.actor.is_agent:
        blocks.insert(0, LABEL)
    output.emit(found, as_json, "\n\n".join(blocks))


def _why_none(space: Workspace, project: str, all_projects: bool) -> str:
    lines = ["No lesson is waiting."]
    if not all_projects and list_lessons(space, all_projects=True, limit=1):
        lines = ["No lesson is waiting in this project.", in_other_projects("lessons")]
    if scripted := scripted_runs.count(space, project, all_projects=all_projects):
        runs = "here was a scripted run" if scripted == 1 else "here were scripted runs"
        lines.append(
            f"{count(scripted, 'session')} {runs}, such as `claude -p`. Those give no lessons, "
            "since a program may have written the prompts. To keep something, run `akw remember`."
        )
    return "\n".join(lines)


def _as_text(lesson: Lesson) -> str:
    lines = [f"{output.tier('record')} {count(lesson.seen, 'session')} · {lesson.date} · {lesson.project}"]
    lines.append(f"  > {output.bold(' '.join(lesson.quote.split()))}")
    if lesson.opposite:
        lines.append(f"  Later, perhaps the opposite: {' '.join(lesson.opposite.split())}")
    lines.append(f"  {_standing(lesson)}")
    lines.append(output.dim(f"  {lesson.path}#{session_page.block_id(lesson.turn)}"))
    return "\n".join(lines)


def _standing(lesson: Lesson) -> str:
    if lesson.proposal:
        return "Waits in `akw review`."
    if lesson.is_for_review:
        return "Not in review yet: it moves up as you decide on those that wait."
    return "Not in review: it states no plain rule. It is queued if you say it again in another session."
