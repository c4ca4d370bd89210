"""Making a valid skill of a draft that is promoted into the skills folder, or refusing to."""

import re

from akw.base.errors import Invalid
from akw.markdown import frontmatter
from akw.markdown.page import Page, parse_page
from akw.skills import words
from akw.vault import personal, skill_page, tiers
from akw.vault.store import Change
from akw.workspace import Workspace

# What review, `akw memory create` and Obsidian put on any draft. Another property may mean something to a host, so it
# is not dropped from a skill unasked.
OF_ANY_DRAFT = (
    *("status", "reason", "rejected_at", "title", "summary", "tags", "aliases", "cssclasses"),
    *("date", "created", "updated", personal.KEY),
)
_BEYOND_STRICT_YAML = r"(?m)---|^ *(?:[^\s:]+:|-)? *[\[{&*!]"


def is_skill(path: str) -> bool:
    return tiers.tier_of(path) == "skill"


def is_written_as_one(draft: Page) -> bool:
    """Whether a draft is meant as a skill, as opposed to a note or a proposal."""
    return tiers.tier_of(draft.path) == "skill_draft" or draft.path.endswith(f"/{skill_page.FILE}")


def check(draft: Page, target: str, superseded: str | None) -> None:
    """Raise if promoting a draft to `target` would make a skill that is not valid, or leave one so."""
    if superseded and is_skill(superseded):
        raise Invalid(
            f"{superseded} is a skill, and a skill cannot be marked as superseded.",
            hint="Remove it with `akw memory rm`, then promote without --supersedes.",
        )
    if not is_skill(target):
        return
    refusal = f"{draft.path} would not be a valid skill."
    if tiers.is_session(draft.path):
        raise Invalid(f"{refusal} It is a conversation.", hint="Use `akw skill create` on curated pages.")
    # A draft whose YAML is at fault is judged as it is, since its values were only guessed.
    text = draft.text if draft.fault else as_skill(draft, target, draft.text, "\n")
    skill_page.require_valid(parse_page(target, text), refusal, "Edit the draft, then promote it again.")


def check_merge(target: str) -> None:
    """Raise if the page that a draft is to be merged into is a skill."""
    if is_skill(target):
        raise Invalid(
            f"{target} is a skill, which cannot hold a draft's evidence and properties.",
            hint="Promote the draft as a page of its own. Then edit the skill, or use `akw skill create --force`.",
        )


def finish(space: Workspace, change: Change, draft: Page, target: str) -> None:
    """If a draft has been moved to a skill's place, make it that skill. Hosts read UTF-8 with no byte-order mark."""
    if is_skill(target):
        decoded = space.vault.read_to_edit(target)
        change.replace(target, as_skill(draft, target, decoded.text, decoded.newline))


def as_skill(draft: Page, target: str, text: str, newline: str) -> str:
    """A draft's text as the skill at `target`. It takes its folder's name, and loses what only a draft has."""
    page = parse_page(target, text)
    properties = _properties(page, keep_unknown=is_written_as_one(draft))
    if not is_written_as_one(draft):
        return f"{skill_page.render(properties)}\n{words.of_page(page)}\n".replace("\n", newline)
    block = frontmatter.locate(text)
    if block and text.startswith("---") and not re.search(_BEYOND_STRICT_YAML, text[block.start : block.end]):
        dropped = dict.fromkeys(key for key in page.properties if key not in properties)
        if properties.keys() <= page.properties.keys() and all(page.properties[k] == v for k, v in properties.items()):
            return frontmatter.set_properties(text, dropped, newline)  # This keeps the author's layout and comments.
    return (skill_page.render(properties) + page.body).replace("\n", newline)


def _properties(page: Page, *, keep_unknown: bool) -> dict[str, object]:
    properties: dict[str, object] = {"name": "", "description": ""}
    for key, value in page.properties.items():
        if key in skill_page.PROPERTIES or (keep_unknown and key.lower() not in OF_ANY_DRAFT):
            properties[key] = value
    properties["name"] = page.stem
    properties["description"] = properties["description"] or page.get("summary")
    metadata = properties.get(skill_page.METADATA) or {}
    if personal.is_personal(page) and isinstance(metadata, dict):
        properties[skill_page.METADATA] = metadata | {personal.KEY: "true"}
    return properties
