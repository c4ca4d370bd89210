"""What the rules of the parser know about the text that they render."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from markdown_it.utils import EnvType
from markupsafe import Markup

from akw.markdown.links import Resolver
from akw.vault.neighbours import Neighbours


@dataclass(frozen=True)
class Context:
    source: str
    """The path of the page, from which its links are resolved."""
    resolver: Resolver
    neighbours: Neighbours | None = None
    is_conversation: bool = False
    """Whether the text is a recorded conversation, whose speakers did not mean Obsidian's syntax."""
    embed: Callable[[str, str], Markup | None] | None = None
    """Renders the page at a path, or the part that an anchor names. Where it gives None, a link stands in."""
    embed_number: int = 0
    """Which of a page's embeds the text is, or 0 for the page itself. Only the page itself has ids to link to."""
    lines: Sequence[int] = ()
    """For each line of the text, its number in the file, if the HTML is to say so."""


def context_of(env: EnvType) -> Context:
    context: Context = env["context"]
    return context
