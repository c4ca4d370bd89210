"""`akw propose`: put one claim before the curator."""

from typing import Any

import click

from akw.base.text import count, shorten
from akw.cli import output
from akw.cli.options import global_option, json_option, pass_space, personal_option, rule_options, text_or_stdin
from akw.review import proposal_page, propose
from akw.workspace import Workspace


@click.command("propose")
@click.argument("claim")
@click.option("--title", default="", help="By default, the claim's first sentence.")
@click.option("--kind", type=click.Choice(proposal_page.KINDS), default="fact", show_default=True)
@click.option("--quote", default="", help="The exact words that support it. akw looks up who said them.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it depends on. It may be repeated.")
@click.option("--supersedes", default="", metavar="PAGE", help="The curated page that it replaces.")
@click.option("-p", "--project", default="", help="By default, this folder's.")
@global_option
@personal_option
@rule_options
@click.option("--session", default="", metavar="ID", help="The session that it comes from, if not the caller's.")
@json_option
@pass_space
def command(space: Workspace, /, claim: str, as_json: bool, **options: Any) -> None:
    """Propose one claim for the curator to accept as knowledge.

    \b
    Examples:
      akw propose "Drain the queue before a deploy" --kind preference --quote "always drain the queue first"
      akw propose "The generator writes gen/" --when-path "gen/**" --action block
    """
    done = propose.propose_claim(space, propose.Request(text_or_stdin(claim), **options))
    facts = f"evidence: {done.evidence}, seen in {count(done.seen, 'session')}"
    said = {
        propose.CREATED: f"Proposed: {done.path} ({facts})",
        propose.JOINED: f"Already proposed: {done.path} ({facts})",
        propose.CURATED: f"Already curated: {done.path}",
        propose.REJECTED: f"Rejected before: {done.path}\nReason: {done.reason or 'none given'}",
    }
    lines = [said[done.outcome]]
    if done.similar:
        lines.append("Similar, but not the same:")
    for each in done.similar:
        lines.append(f"  {output.tier(each.tier)} {shorten(each.claim, 100)}  {output.dim(each.path)}")
    output.emit(done, as_json, lines)
