"""Commands that find things: search, context and guide."""

import click

from akw.cli import hits, output
from akw.cli.options import is_ready, json_option, pass_space, tier_option
from akw.search import service
from akw.vault import starter, tiers
from akw.workspace import Workspace


@click.command()
@click.argument("words", nargs=-1, required=True)
@tier_option
@click.option(
    "--limit",
    type=click.IntRange(0, 1_000_000),
    default=service.DEFAULT_LIMIT,
    show_default=True,
    help="Hits to show; 0 is all.",
)
@click.option("--include-current", is_flag=True, help="Also search the calling agent's own live segment.")
@json_option
@pass_space
def search(
    space: Workspace, words: tuple[str, ...], tier: str | None, limit: int, include_current: bool, as_json: bool
) -> None:
    """Search knowledge, drafts and past sessions.

    \b
    Examples:
      akw search why do workers crash after a deploy
      akw search E0502 -t knowledge --json
    """
    among = tiers.named(tier) if tier else tiers.SEARCHED_BY_DEFAULT
    if not is_ready(space, as_json, []):
        return
    found = service.search(
        space,
        " ".join(words),
        among=among,
        limit=limit,
        include_current=include_current,
        progress=output.indexing_progress,
    )
    output.emit(found, as_json, hits.as_text(found))


@click.command()
@json_option
@pass_space
def context(space: Workspace, as_json: bool) -> None:
    """Print the briefing that a session in this folder gets.

    \b
    Example:
      akw context
    """
    from akw.briefing.session import brief

    briefing = brief(space)
    output.emit(briefing, as_json, briefing.text)


@click.command()
@pass_space
def guide(space: Workspace) -> None:
    """Print the guide that tells an agent how to use akw.

    \b
    Example:
      akw guide
    """
    output.markdown(starter.guide(space.locations.vault))
