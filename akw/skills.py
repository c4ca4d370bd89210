"""Skills and personas: finding them by domain, and showing one."""

from dataclasses import dataclass, replace

from akw.base.errors import Invalid, NotFound
from akw.base.text import clean
from akw.markdown.page import load_pages
from akw.search.hit import Hit
from akw.search.search import SearchFilter, search_pages
from akw.vault import tiers
from akw.vault.scan import every_file, scan
from akw.workspace import Workspace

SKILL, AGENT = "skill", "agent"
BUNDLE_FOLDERS = ("resources", "references", "scripts", "tests", "assets")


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
    folder = tiers.FOLDER_OF[kind]
    items = []
    for path in sorted(scan(space.locations.vault, folder).stamps):
        name = path.removeprefix(folder + "/").removesuffix("SKILL.md" if kind == SKILL else ".md").strip("/")
        if tiers.tier_of(path) == kind and name:
            domain, _, slug = name.rpartition("/")
            items.append(Item(kind, path, domain or None, slug))
    return items


def described(space: Workspace, items: list[Item]) -> list[Described]:
    names = {item.path: item.name for item in items}
    return [Described(names[each.path], each.path, each.summary) for each in load_pages(space.locations.vault, names)]


def find(space: Workspace, kind: str, name: str) -> Item:
    """By `domain/slug`, by path, or by slug alone where only one has it."""
    items, wanted = every(space, kind), name.strip("/")
    exact = [item for item in items if wanted in (item.name, item.path, item.source, f"{item.name}/SKILL.md")]
    matching = exact or [item for item in items if item.slug == wanted]
    if len(matching) > 1:
        raise Invalid(
            f"Several have the name {wanted}: {', '.join(item.name for item in matching)}.", hint="Give the domain."
        )
    if not matching:
        raise NotFound(f"{kind.capitalize()} not found: {clean(name)}", hint=f"Look for it with `akw {kind} search`.")
    return matching[0]


def show(space: Workspace, kind: str, name: str) -> dict[str, object]:
    item = find(space, kind, name)
    held = space.vault.read(item.path)
    shown: dict[str, object] = {"path": item.path, "domain": item.domain, "slug": item.slug, "title": held.title}
    shown |= {"content": held.text, "description": held.summary}
    if kind == SKILL:
        shown |= {folder: _bundle_files(space, f"{item.source}/{folder}") for folder in BUNDLE_FOLDERS}
    return shown


def matching(space: Workspace, kind: str, words: str, *, domain: str | None = None, limit: int = 10) -> list[Hit]:
    """A skill is also found by the pages in its `references/` and `resources/`."""
    under = f"{tiers.FOLDER_OF[kind]}/{domain.strip('/')}/" if domain else ""
    among = (SKILL, tiers.SKILL_RESOURCE) if kind == SKILL else (AGENT,)
    hits: dict[str, Hit] = {}
    items = every(space, kind)
    for hit in search_pages(space, words, SearchFilter(among, under), limit=limit * 5):
        if hit.tier == kind:
            hits.setdefault(hit.path, hit)
        elif owner := next((item for item in items if hit.path.startswith(item.source + "/")), None):
            held = space.vault.read(owner.path)
            snippet = f"{hit.path.removeprefix(owner.source + '/')}: {hit.snippet}"
            own = replace(
                hit, path=owner.path, title=held.title, summary=held.summary, tier=kind, snippet=snippet, line=1
            )
            hits.setdefault(owner.path, own)
    return list(hits.values())[: limit or None]


def _bundle_files(space: Workspace, folder: str) -> list[str]:
    return sorted(path for path in every_file(space.locations.vault, folder) if "/__pycache__/" not in path)
