"""Skills and personas: listing, searching and showing them."""

from dataclasses import dataclass, replace

from akw.base.errors import Invalid, NotFound
from akw.base.text import clean
from akw.markdown.page import load_pages
from akw.search.hit import Hit
from akw.search.search import SearchFilter, search_pages
from akw.vault import filenames, tiers
from akw.vault.exclusions import Exclusions
from akw.vault.scan import every_file, scan
from akw.workspace import Workspace

# The two kinds, named as their tiers are. An agent's page is called a persona.
SKILL = "skill"
AGENT = "agent"

BUNDLE_FOLDERS = ("resources", "references", "scripts", "tests", "assets")

_HITS_PER_RESULT = 5  # Several hits may belong to one skill, so a search asks for more than it returns.


@dataclass(frozen=True)
class Item:
    """A skill or a persona."""

    kind: str
    path: str
    domain: str | None
    slug: str

    @property
    def name(self) -> str:
        return f"{self.domain}/{self.slug}" if self.domain else self.slug

    @property
    def source(self) -> str:
        """What a host is given: a skill's folder, or a persona's page."""
        return self.path.removesuffix("/SKILL.md") if self.kind == SKILL else self.path


@dataclass(frozen=True)
class Described:
    name: str
    path: str
    description: str


def every(space: Workspace, kind: str) -> list[Item]:
    """Every skill, or every persona, in order of path."""
    folder = tiers.FOLDER_OF[kind]
    ending = "SKILL.md" if kind == SKILL else ".md"
    items = []
    for path in sorted(scan(space.locations.vault, folder).stamps):
        name = path.removeprefix(folder + "/").removesuffix(ending).strip("/")
        if tiers.tier_of(path) == kind and tiers.is_curated(path) and name:
            domain, _, slug = name.rpartition("/")
            items.append(Item(kind, path, domain or None, slug))
    return items


def described(space: Workspace, items: list[Item]) -> list[Described]:
    """Each item with the description on its page. One whose page is excluded or cannot be read is left out."""
    excluded = Exclusions(space.locations.vault).among([item.path for item in items])
    names = {item.path: item.name for item in items if item.path not in excluded}
    return [Described(names[page.path], page.path, page.summary) for page in load_pages(space.locations.vault, names)]


def find(space: Workspace, kind: str, name: str) -> Item:
    """The skill or persona with this `domain/slug` or path. A slug is enough where only one has it."""
    items = every(space, kind)
    wanted = name.strip("/")
    exact = [item for item in items if wanted in (item.name, item.path, item.source, f"{item.name}/SKILL.md")]
    found = exact or [item for item in items if item.slug == wanted]
    if len(found) > 1:
        names = ", ".join(item.name for item in found)
        raise Invalid(f"Several have the name {wanted}: {names}.", hint="Give the domain.")
    if not found:
        hint = f"Look for it with `akw {kind} search`. A draft is found only once it is accepted in `akw review`."
        raise NotFound(f"{kind.capitalize()} not found: {clean(name)}", hint=hint)
    return found[0]


def show(space: Workspace, kind: str, name: str) -> dict[str, object]:
    """A skill or persona in full. A skill also lists the files in each of its folders."""
    item = find(space, kind, name)
    page = space.vault.read(item.path)
    shown: dict[str, object] = {
        "path": item.path,
        "domain": item.domain,
        "slug": item.slug,
        "title": page.title,
        "content": page.text,
        "description": page.summary,
    }
    if kind == SKILL:
        for folder in BUNDLE_FOLDERS:
            shown[folder] = _bundle_files(space, f"{item.source}/{folder}")
    return shown


def matching(space: Workspace, kind: str, words: str, *, domain: str | None = None, limit: int = 10) -> list[Hit]:
    """Search the skills or the personas. A skill is also found by the pages in its `references/` and `resources/`."""
    folder = f"{tiers.FOLDER_OF[kind]}/{domain.strip('/')}/" if domain else ""
    among = (SKILL, tiers.SKILL_RESOURCE) if kind == SKILL else (AGENT,)
    items = every(space, kind)
    best_by_path: dict[str, Hit] = {}
    for hit in search_pages(space, words, SearchFilter(among, folder), limit=limit * _HITS_PER_RESULT):
        if filenames.is_conflict_copy(hit.path):
            continue
        if hit.tier == kind:
            best_by_path.setdefault(hit.path, hit)
            continue
        skill = _owner_of(hit.path, items)
        if skill and skill.path not in best_by_path:
            best_by_path[skill.path] = _as_hit_on(space, skill, hit)
    return list(best_by_path.values())[: limit or None]


def _owner_of(path: str, items: list[Item]) -> Item | None:
    """The skill whose folder holds this page."""
    for item in items:
        if path.startswith(item.source + "/"):
            return item
    return None


def _as_hit_on(space: Workspace, skill: Item, hit: Hit) -> Hit:
    """Turn a hit on one of a skill's pages into a hit on the skill. Its snippet names that page."""
    page = space.vault.read(skill.path)
    snippet = f"{hit.path.removeprefix(skill.source + '/')}: {hit.snippet}"
    return replace(
        hit, path=skill.path, title=page.title, summary=page.summary, tier=skill.kind, snippet=snippet, line=1
    )


def _bundle_files(space: Workspace, folder: str) -> list[str]:
    return sorted(path for path in every_file(space.locations.vault, folder) if "/__pycache__/" not in path)
