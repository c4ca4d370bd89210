"""`akw skill`: build skills, find them, and link them into each host."""

import click

from akw import skills
from akw.base.text import count
from akw.cli import output
from akw.cli.options import complete_path, curator_option, json_option, pass_space
from akw.cli.skill_commands import command_group
from akw.skills import build
from akw.workspace import Workspace

command = command_group(skills.SKILL, "skill", "engineering/safe-migrations")
command.help = "Build and find skills, and make them available to your agents."


class _ManyPages(click.Command):
    """A command whose `--from` takes every word up to the next option, as a shell's `*.md` gives them."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        for word in args:
            follows_a_page = spelt_out[-2:-1] == ["--from"] or "".join(spelt_out[-1:]).startswith("--from=")
            if follows_a_page and not word.startswith("-"):
                spelt_out.append("--from")
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


@command.command("create", cls=_ManyPages)
@click.argument("name")
@click.option(
    "--from",
    "pages",
    required=True,
    multiple=True,
    metavar="PAGE...",
    shell_complete=complete_path,
    help="The curated pages, in order.",
)
@click.option("--description", required=True, help="What it does, and when an agent should use it.")
@click.option("-d", "--domain", default="", help=f"Its folder among the skills, if not {build.DEFAULT_DOMAIN}.")
@click.option("--force", is_flag=True, help="Replace the skill that has this name.")
@curator_option
@json_option
@pass_space
def create_command(
    space: Workspace, name: str, pages: tuple[str, ...], description: str, domain: str, force: bool, as_json: bool
) -> None:
    """Build a skill from curated pages. An agent's is a draft.

    \b
    Example:
      akw skill create deploy --from drain-the-queue tag-the-release --description "Use when deploying."
    """
    built = build.create(space, name, list(pages), description, domain=domain, force=force)
    next_step = "It is a draft, and waits in `akw review`."
    if not built.draft:
        next_step = f"Give it to your agents with `akw skill link {built.name}`."
    output.emit(built, as_json, [_summary(built), next_step])


@command.command("rebuild")
@click.argument("name")
@click.option("--force", is_flag=True, help="Overwrite what was edited by hand.")
@curator_option
@json_option
@pass_space
def rebuild_command(space: Workspace, name: str, force: bool, as_json: bool) -> None:
    """Build a skill again from its sources, as they are now. An agent may rebuild only a draft.

    \b
    Example:
      akw skill rebuild deploy
    """
    built = build.rebuild(space, name, force=force)
    output.emit(built, as_json, _summary(built))


def _summary(built: build.Built) -> str:
    return f"Built {built.name} from {count(len(built.sources), 'page')}: {built.path}"
