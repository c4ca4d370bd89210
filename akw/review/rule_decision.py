"""What a decision on a draft does to rules. None starts, ends or spreads without the curator's being told."""

from akw.base.errors import Conflict
from akw.markdown.page import Page, load_pages
from akw.review import reach, skill_draft
from akw.rules import rule_page
from akw.rules.triggers import Triggers
from akw.vault.exclusions import Exclusions
from akw.workspace import Workspace


def check(page: Page, target: str) -> None:
    """Raise if a page that is about to be curated, at `target`, has a rule that would not act."""
    if faults := rule_page.faults(page):
        raise Conflict(f"Its rule could not act. {' '.join(faults)}", hint="Edit the draft first.")
    if rule_page.triggers_of(page) and skill_draft.is_skill(target):
        raise Conflict("It has a rule, which a skill cannot hold.", hint="Remove its triggers, or make it knowledge.")
    if rule_page.triggers_of(page) and not reach.of_page(page).is_briefed:
        raise Conflict(
            "Its rule could not act, since it names no project.", hint="Promote it with --project or --global."
        )


def check_carried(space: Workspace, paths: list[str]) -> None:
    """Raise if a page that only moves along with a draft is a rule. Review does not show such a page."""
    for page in load_pages(space.locations.vault, [path for path in paths if path.lower().endswith(".md")]):
        if triggers := rule_page.triggers_of(page):
            raise Conflict(
                f"{page.path} would go with it, and is a rule that {triggers.describe()}.",
                hint="Remove its triggers, and propose the rule by itself.",
            )


def in_force(page: Page) -> list[str]:
    """A sentence on a curated page's rule and where it acts, if it has one."""
    triggers = rule_page.triggers_of(page)
    return [f"In {reach.of_page(page)}, it {triggers.describe()}."] if triggers else []


def warn_if_excluded(space: Workspace, path: str) -> None:
    """Add a remark if Obsidian's settings keep a curated page from having any effect."""
    if setting := Exclusions(space.locations.vault).among([path]).get(path):
        space.remarks.append(
            f"{path} is not in force: Obsidian excludes it, by {setting}. "
            "Until you change that setting, the page is not guidance and cannot act as a rule."
        )


def ended(old: Page, new: Triggers) -> list[str]:
    """A sentence on the rule of a page that is replaced, unless its replacement has the same."""
    triggers = rule_page.triggers_of(old)
    if not triggers or rule_page.are_same(triggers, new):
        return []
    return [f"That ends the rule of {old.path}, which {triggers.describe()}."]


def merged(space: Workspace, draft: Page, target: Page, *, force: bool) -> Triggers | None:
    """The rule that a page has once a draft is merged into it, or None if its own stays.

    Raises if one page cannot hold both as they were meant. With `force`, the draft's is left out, and that is said.
    """
    ours = rule_page.triggers_of(draft)
    theirs = rule_page.triggers_of(target)
    if not ours or rule_page.are_same(ours, theirs):
        return None
    claim = reach.of_page(draft)
    held = reach.of_page(target)
    joined = _joined(theirs, ours) if theirs else ours
    if not (held.is_briefed and claim.covers(space, held)):
        problem = f"The rule is for {claim}, and {target.path} holds in {held}."
    elif not joined or rule_page.faults(target):
        problem = f"{target.path} has a rule of its own, and one page cannot hold both."
    else:
        check(draft, target.path)
        return joined
    if not force:
        raise Conflict(
            problem, hint="Accept it by itself, or merge it without its rule: `akw promote --into … --force`."
        )
    space.remarks.append(f"{problem} So its rule, which {ours.describe()}, was left out.")
    return None


def _joined(one: Triggers, other: Triggers) -> Triggers | None:
    """One rule that matches just what either does. There is one only if they differ in one kind's values."""
    pairs = [(one.commands, other.commands), (one.paths, other.paths), (one.texts, other.texts)]
    differing = [(ours, theirs) for ours, theirs in pairs if set(ours) != set(theirs)]
    if one.action != other.action or len(differing) != 1 or not all(differing[0]):
        return None
    commands, paths, texts = (list(dict.fromkeys(ours + theirs)) for ours, theirs in pairs)
    return Triggers(commands, paths, texts, one.action)
