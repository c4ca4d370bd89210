"""What lint checks of skills: that they are valid, and that they still say what their sources do."""

from collections.abc import Collection, Iterator, Mapping

from akw.lint.page_checks import ERROR, WARNING, Finding, line_of
from akw.markdown.page import Page, load_pages
from akw.review import skill_draft
from akw.skills import sources
from akw.vault import filenames, personal, skill_page, tiers
from akw.workspace import Workspace


def findings(space: Workspace, paths: Collection[str], successors: Mapping[str, str]) -> Iterator[Finding]:
    """The faults of every skill and skill draft among the vault's pages."""
    tracer = sources.Tracer(space, set(paths), successors)
    for skill in load_pages(space.locations.vault, filter(_is_a_skill, paths)):
        yield from _format_faults(skill)
        for source in sources.listed_in(skill):
            if message := _source_fault(skill, source, tracer.standing(source)):
                yield Finding(skill.path, line_of(skill, skill_page.METADATA), WARNING, "stale-skill", message)


def _is_a_skill(path: str) -> bool:
    if not path.endswith(f"/{skill_page.FILE}") or filenames.is_conflict_copy(path):
        return False
    return tiers.tier_of(path) in ("skill", "skill_draft")


def _format_faults(skill: Page) -> Iterator[Finding]:
    is_draft = not tiers.is_curated(skill.path)
    for fault in skill_page.faults(skill):
        is_checked_in_any_page = not fault.key
        goes_on_promotion = is_draft and fault.key.lower() in skill_draft.OF_ANY_DRAFT
        if is_checked_in_any_page or goes_on_promotion:
            continue
        # Some hosts have properties of their own, so a person may well have meant one.
        severity = ERROR if fault.key in skill_page.PROPERTIES else WARNING
        yield Finding(skill.path, line_of(skill, fault.key), severity, "skill", fault.message)


def _source_fault(skill: Page, source: sources.Source, standing: sources.Standing) -> str:
    """What has become of a source and how to mend that, or "" if the skill is up to date with it."""
    rebuild = f"Run `akw skill rebuild {skill.path.split('/', 2)[2].removesuffix('/' + skill_page.FILE)}`"
    if standing.page is None:
        return f"Its source {source.path} is gone. {rebuild} to leave it out."
    subject = f"Its source {standing.page.path}"
    if standing.successor:
        return f"{subject} is superseded by {standing.successor}. {rebuild} to use that."
    if standing.is_expired:
        return f"{subject} has expired. {rebuild} to leave it out."
    if personal.is_personal(standing.page) and not personal.is_personal(skill):
        return f"{subject} is personal now, and the skill is not. {rebuild} to make it so."
    if standing.has_changed:
        return f"{subject} has changed since the skill was built. {rebuild}."
    return ""
