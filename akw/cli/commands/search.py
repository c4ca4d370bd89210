"""`akw search`: search knowledge, drafts and past sessions."""

import sys
from collections.abc import Callable, Collection
from typing import Any

import click

from akw.base.errors import Unavailable
from akw.base.text import clean, closest
from akw.cli import hits, output
from akw.cli.options import DAY, LAST_DAY, is_ready, json_option, pass_space, tier_option
from akw.search.hit import Hit
from akw.search.search import DEFAULT_LIMIT, SearchFilter, search_pages
from akw.vault import tiers
from akw.workspace import Workspace

_SHORTEST_SLIP = 6  # Characters, with the dashes.


class TakesAnyWords(click.Command):
    """A command that takes whatever is not one of its options as a word of the query, even if it starts with a dash."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        own: list[str] = []
        words: list[str] = []
        rest = iter(args)
        for argument in rest:
            name = argument.partition("=")[0] if argument.startswith("--") else argument
            if argument == "--":
                words += rest
            elif name not in takes_value:
                words.append(argument)
                _remark_if_mistyped(name, takes_value)
            elif takes_value[name] and name == argument:
                value = next(rest, None)
                if value is None:
                    return super().parse_args(ctx, [*own, argument])  # Click reports the missing value.
                own += [argument, value]
            else:
                own.append(argument)
        return super().parse_args(ctx, [*own, "--", *words])


def _remark_if_mistyped(word: str, option_names: Collection[str]) -> None:
    """Point out a word of the query that looks like a slip for one of the options."""
    if not word.startswith("--") or len(word) < _SHORTEST_SLIP:
        return
    if meant := closest(word, option_names):
        output.remark(f"{clean(word)} is searched for as a word. Did you mean {meant}?")


@click.command("search", cls=TakesAnyWords)
@click.argument("words", nargs=-1)
@tier_option
@click.option("--project", default="", help="Only this project's pages.")
@click.option("--since", type=DAY, help="Only pages dated this day or later: 2026-05-04, 2026-05, 30d, yesterday.")
@click.option("--until", type=LAST_DAY, help="Only pages dated this day or earlier.")
@click.option("--agent", default="", help="Only sessions of this agent, such as claude or codex.")
@click.option("--file", default="", metavar="PATH", help="Only sessions that changed this file.")
@click.option(
    "--limit",
    type=click.IntRange(0, 1_000_000),
    default=DEFAULT_LIMIT,
    show_default=True,
    help="Hits to show; 0 is all.",
)
@click.option("--include-current", is_flag=True, help="Also search the calling agent's own live segment.")
@click.option("--keyword", is_flag=True, help="Rank by keywords alone, even if `akw embed` was run.")
@click.option("--explain", is_flag=True, help="Show why each hit ranked.")
@click.option("--open", "open_top", is_flag=True, help="Open the top hit in Obsidian.")
@click.option("--batch", is_flag=True, help="Read one query a line from stdin, and print one JSON array a line.")
@json_option
@pass_space
def command(
    space: Workspace,
    /,
    words: tuple[str, ...],
    tier: str | None,
    open_top: bool,
    batch: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Search knowledge, drafts and past sessions.

    A query may hold "a phrase", -word to leave out, tag:NAME, path:TEXT and [property:value].

    \b
    Examples:
      akw search why do workers crash after a deploy
      akw search '"connection pool" -redis tag:ops' --since 30d
      akw search --file src/pool.py
      akw search E0502 -t knowledge --json
    """
    limits = {name: options.pop(name) or "" for name in ("project", "since", "until", "agent", "file")}
    only = SearchFilter(tiers.searched(tier), **limits)
    if batch and (words or open_top):
        raise click.UsageError("With --batch, queries come from stdin alone, and nothing is opened.")
    if not (batch or words or only.is_a_query):
        raise click.UsageError("Give some words to search for.")

    def find(text: str) -> list[Hit]:
        return search_pages(space, text, only, progress=output.indexing_progress, **options)

    if batch:
        _answer_each_line(find)
    elif is_ready(space, as_json, []):
        found = find(" ".join(words))
        output.emit(hits.as_json(found), as_json, () if as_json else hits.for_one_screen(found, space.remarks))
        if open_top and found:
            _open(space, found[0])


def _answer_each_line(find: Callable[[str], list[Hit]]) -> None:
    """Search for each line of stdin, and print its hits at once, so that a caller can wait for them."""
    for line in sys.stdin.buffer:
        found = find(line.decode("utf-8-sig", "replace"))
        print(output.to_json(hits.as_json(found), indent=None), flush=True)
        output.flush_remarks(click.get_current_context())


def _open(space: Workspace, hit: Hit) -> None:
    """Open a hit in Obsidian, at its turn if it has one."""
    from akw.pages.source_note import obsidian_address
    from akw.vault import session_page

    anchor = session_page.block_id(hit.turn) if hit.turn else ""
    address = obsidian_address(space, hit.path, anchor)
    output.remark(f"Opening {address}")
    if not output.launch(address):
        raise Unavailable(
            "Nothing on this machine opens obsidian:// links.", hint="Install Obsidian, and open the vault once."
        )
