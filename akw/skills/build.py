"""`akw skill create` and `akw skill rebuild`: building a skill from curated pages."""

from dataclasses import dataclass

from akw.base.errors import Conflict, Invalid, NotFound, Refused
from akw.base.text import clean
from akw.markdown.page import Page, parse_page
from akw.pages.find import find_page
from akw.search import refresh, trust
from akw.skills import catalogue, sources, words
from akw.vault import filenames, personal, skill_page, tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

DEFAULT_DOMAIN = "general"

_DRAFTS = tiers.FOLDER_OF["skill_draft"]


@dataclass(frozen=True)
class Built:
    """A skill that was written."""

    name: str
    path: str
    sources: list[str]
    draft: bool
    personal: bool


def create(
    space: Workspace, name: str, given: list[str], description: str, *, domain: str = "", force: bool = False
) -> Built:
    """Build a skill from the pages that `given` names. An agent's is a draft. `force` replaces one of that name."""
    space.require_initialised()
    _check_names(name, domain)
    if not given:
        raise Invalid("A skill needs a page to be built from.", hint="Give one with --from.")
    description = " ".join(space.vault.redacted(clean(description)).split())
    with space.vault.change(f"Built the skill {name}"):
        path = _place(space, name, domain, force=force)
        tracer = _tracer(space)
        pages = [_current_page(space, tracer, each) for each in given]
        return _write(space, path, pages, description)


def rebuild(space: Workspace, name: str, *, force: bool = False) -> Built:
    """Build a skill or a skill draft again, from its sources as they are now. `force` gives up edits made by hand."""
    space.require_initialised()
    with space.vault.change(f"Rebuilt the skill {clean(name)}"):
        skill = space.vault.read(_find(space, name))
        if tiers.is_curated(skill.path):
            space.actor.require_curator("rebuild an approved skill")
        listed = sources.listed_in(skill)
        if not listed:
            raise Invalid(f"{skill.path} was not built from pages.", hint="Edit it, or compile its runbook again.")
        if not force and skill_page.metadata_of(skill).get(sources.BODY_HASH) != sources.hash_of(skill.body):
            raise Conflict(
                f"{skill.path} was edited after it was built, so nothing was written.",
                hint="Move the change into one of its sources, then add --force.",
            )
        pages = _pages_in_place_of(space, listed)
        if not pages:
            raise Invalid(
                f"No source of {skill.path} is current any more.",
                hint="Remove it with `akw memory rm`, or give it other pages with `akw skill create --force`.",
            )
        return _write(space, skill.path, pages, skill.get("description"))


def _check_names(name: str, domain: str) -> None:
    if not skill_page.is_name(name):
        better = filenames.slug(name, skill_page.MAX_NAME_CHARS) or "my-skill"
        raise Invalid(f"{skill_page.NAME_RULE} {clean(name)[:100]!r} is not.", hint=f"Try {better}.")
    if domain and filenames.slug(domain) != domain:
        raise Invalid(f"{clean(domain)!r} is not a domain.", hint="Use lower-case words with hyphens.")


def _paths_named(space: Workspace, folder: str, name: str) -> list[str]:
    """The skills below a folder that have this name or path."""
    ending = f"/{name.strip('/').removesuffix('/' + skill_page.FILE)}/{skill_page.FILE}"
    paths = scan(space.vault.root, folder).stamps
    return sorted(path for path in paths if f"/{path}".endswith(ending) and not filenames.is_conflict_copy(path))


def _find(space: Workspace, name: str) -> str:
    """The path of the approved skill of this name, or else of the draft."""
    try:
        return catalogue.find(space, catalogue.SKILL, name).path
    except NotFound:
        drafts = _paths_named(space, _DRAFTS, name)
        if len(drafts) != 1:
            raise
        return drafts[0]


def _place(space: Workspace, name: str, domain: str, *, force: bool) -> str:
    """Where a skill of this name is written. Hosts know skills by name alone, so no domain may have a second."""
    approved = [item.path for item in catalogue.every(space, catalogue.SKILL) if item.slug == name]
    own = approved if space.actor.is_curator else _paths_named(space, _DRAFTS, name)
    taken = approved or own
    if taken and not force:
        raise Conflict(
            f"There is a skill named {name} already: {taken[0]}",
            hint="Choose another name, or replace it with --force. `akw skill rebuild` refreshes one built from pages.",
        )
    if approved:
        space.actor.require_curator("replace an approved skill")
    if space.actor.is_curator:
        folder = f"{tiers.SKILLS}/{domain or DEFAULT_DOMAIN}"
    else:
        folder = f"{_DRAFTS}/{domain}" if domain else _DRAFTS
    path = f"{folder}/{name}/{skill_page.FILE}"
    if own and path not in own:
        if domain or len(own) > 1:
            raise Conflict(f"The skill to replace is elsewhere: {', '.join(own)}", hint="Give its domain.")
        return own[0]
    _check_folder(space, path)
    return path


def _check_folder(space: Workspace, path: str) -> None:
    """Raise unless a skill at this path would be taken for one, with a folder of its own."""
    folder = path.removesuffix(f"/{skill_page.FILE}")
    is_inside_one = space.vault.exists(f"{folder.rpartition('/')[0]}/{skill_page.FILE}")
    others = [each for each in scan(space.vault.root, folder).stamps if each != path]
    holds_one = any(each.endswith(f"/{skill_page.FILE}") for each in others)
    if is_inside_one or holds_one or tiers.tier_of(path) not in ("skill", "skill_draft"):
        raise Invalid(f"{folder} cannot be a skill's own folder.", hint="Choose another name or domain.")


def _tracer(space: Workspace) -> sources.Tracer:
    with refresh.index_of_disk(space) as index:
        return sources.Tracer(space, set(index.paths), trust.successors_in(index))


def _current_page(space: Workspace, tracer: sources.Tracer, given: str) -> Page:
    """The page that `given` names. Raises unless it is curated, current, and says something."""
    page = space.vault.read(find_page(space, given))
    if not sources.may_be_one(page.path):
        raise Refused(
            f"{page.path} is a draft or a record, and a skill is built only from curated pages.",
            hint="Have the curator promote what it says first.",
        )
    standing = tracer.standing(sources.source_of(page))
    if standing.successor:
        raise Refused(f"{page.path} is superseded.", hint=f"Use {standing.successor} instead.")
    if standing.is_expired:
        raise Refused(f"{page.path} has expired.", hint="Leave it out, or change its `expires`.")
    if not words.of_page(page).strip():
        raise Invalid(f"{page.path} has no words for a skill.", hint="Leave it out.")
    return page


def _pages_in_place_of(space: Workspace, listed: list[sources.Source]) -> list[Page]:
    """The current pages for a skill's sources. Each that is replaced or left out draws a remark."""
    tracer = _tracer(space)
    pages = []
    for source in listed:
        standing = tracer.standing(source)
        if standing.successor:
            space.remarks.append(f"{source.path} is superseded by {standing.successor}.")
            standing = tracer.standing(sources.Source(standing.successor, ""))
        if standing.page and not standing.is_expired:
            pages.append(standing.page)
        else:
            space.remarks.append(f"Left out {source.path}, which {'has expired' if standing.page else 'is gone'}.")
    return pages


def _write(space: Workspace, path: str, pages: list[Page], description: str) -> Built:
    """Write a skill. One that is there already keeps its other properties, and stays personal if it was."""
    pages = list({page.path: page for page in pages}.values())
    if any(page.path == path for page in pages):
        raise Invalid(f"{path} cannot be built from itself.", hint="Leave it out.")
    exists = space.vault.exists(path)
    earlier = space.vault.read(path) if exists else parse_page(path, "")
    sections = [words.as_section(page.title, words.of_page(page)) for page in pages]
    body = "\n\n".join([f"\n# {earlier.stem}", *sections]) + "\n"

    metadata = skill_page.metadata_of(earlier) | {sources.BODY_HASH: sources.hash_of(body)}
    marked = [page.path for page in (*pages, earlier) if personal.is_personal(page)]
    if marked:
        metadata[personal.KEY] = "true"
    metadata = sources.in_metadata(metadata, list(map(sources.source_of, pages)))
    properties: dict[str, object] = {"name": earlier.stem, "description": description}
    properties |= {key: value for key, value in earlier.properties.items() if _is_kept(key)}
    text = skill_page.render(properties | {skill_page.METADATA: metadata}) + body
    skill_page.require_valid(parse_page(path, text), "That would not be a valid skill.", "Correct it, and try again.")

    with space.vault.change(f"Built the skill {earlier.stem}") as change:
        if exists:
            change.replace(path, text)
        else:
            change.create(path, text)
    if marked:
        space.remarks.append(f"The skill is personal, because {marked[0]} is. It stays out of exports and team sync.")
    return Built(earlier.stem, path, [page.path for page in pages], not tiers.is_curated(path), bool(marked))


def _is_kept(key: str) -> bool:
    return key in skill_page.PROPERTIES and key not in ("name", "description", skill_page.METADATA)
