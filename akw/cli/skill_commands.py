"""The subcommands that `akw skill` and `akw agent` share."""

import click

from akw import skills
from akw.cli import hits, output
from akw.cli.options import Verbs, curator_option, dry_run_option, is_ready, json_option, pass_space
from akw.install import skill_links
from akw.workspace import Workspace


def command_group(kind: str, noun: str, example: str) -> click.Group:
    """Make the group `akw KIND`. Its help calls an item a `noun`, and uses the item `example` in its examples."""

    def help_with_example(text: str, arguments: str) -> str:
        return f"{text}\n\n\b\nExample:\n  akw {kind} {arguments}"

    group = Verbs(kind, help=f"Find {noun}s, and make them available to your agents.")

    @group.command("list", help=help_with_example(f"List {noun}s.", "list"))
    @json_option
    @pass_space
    def list_items(space: Workspace, as_json: bool) -> None:
        found = skills.described(space, skills.every(space, kind))
        lines = output.table([(each.name, each.description) for each in found])
        output.emit(found, as_json, lines or f"There is no {noun}.")

    @group.command(help=help_with_example(f"Search {noun}s.", "search review a change --domain engineering"))
    @click.argument("words", nargs=-1, required=True)
    @click.option("-d", "--domain", help="Only this domain.")
    @click.option(
        "--limit", type=click.IntRange(0, 10**5), default=10, show_default=True, help="Hits to show; 0 is all."
    )
    @json_option
    @pass_space
    def search(space: Workspace, words: tuple[str, ...], domain: str | None, limit: int, as_json: bool) -> None:
        if is_ready(space, as_json, []):
            found = skills.matching(space, kind, " ".join(words), domain=domain, limit=limit)
            output.emit([hit.as_json() for hit in found], as_json, hits.for_one_screen(found, space.remarks))

    @group.command(help=help_with_example(f"Print a {noun}, by DOMAIN/SLUG, slug or path.", f"show {example}"))
    @click.argument("name")
    @json_option
    @pass_space
    def show(space: Workspace, name: str, as_json: bool) -> None:
        shown = skills.show(space, kind, name)
        if as_json:
            output.emit(shown, True)
        else:
            _print_item(shown)

    @group.command(
        help=help_with_example(
            f"Link {noun}s into each host's folder; with no name, all. The curator's.", f"link {example}"
        )
    )
    @click.argument("names", nargs=-1)
    @dry_run_option
    @curator_option
    @json_option
    @pass_space
    def link(space: Workspace, names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
        links = skill_links.link(space, kind, list(names), dry_run=dry_run)
        _report(links, as_json, dry_run=dry_run, if_none=f"There is no {noun} to link.")

    @group.command(help=help_with_example("Remove those links; with no name, all. The curator's.", f"unlink {example}"))
    @click.argument("names", nargs=-1)
    @dry_run_option
    @curator_option
    @json_option
    @pass_space
    def unlink(space: Workspace, names: tuple[str, ...], dry_run: bool, as_json: bool) -> None:
        links = skill_links.unlink(space, kind, list(names), dry_run=dry_run)
        _report(links, as_json, dry_run=dry_run, if_none="Nothing was linked.")

    return group


def _print_item(shown: dict[str, object]) -> None:
    """Print a skill or a persona: its name, its page, and the files that come with it."""
    name = "/".join(str(shown[key]) for key in ("domain", "slug") if shown[key])
    output.say(output.bold(f"# {name}") + "\n")
    output.markdown(str(shown["content"]))
    for folder in skills.BUNDLE_FOLDERS:
        paths = shown.get(folder)
        if isinstance(paths, list) and paths:
            listed = [f"- {path}" for path in paths]
            output.say("\n".join([output.bold(f"## {folder}/"), *listed, ""]))


def _report(links: list[skill_links.Link], as_json: bool, *, dry_run: bool, if_none: str) -> None:
    """Print what became of each link, and exit 1 if any was refused."""
    refused = [each for each in links if each.state == skill_links.REFUSED]
    prefix = "[dry-run] " if dry_run else ""
    lines = [f"{prefix}{each.state:9} {each.name}  {output.dim(each.link)}" for each in links if each not in refused]
    output.emit(links, as_json, lines if links else if_none)
    for each in refused:
        output.remark(f"Error: {each.link} already exists and is not akw's link to {each.name}, so it was left alone.")
    if refused:
        output.remark("Rename one of the two, then link again.")
        raise click.exceptions.Exit(1)
