"""The claims that were merged into curated pages.

The merged draft, which is kept in the archive, tells which section is the claim and which project it was for.
"""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

from akw.markdown import links
from akw.markdown.page import Page, load_pages, load_texts, parse_page
from akw.vault import claim_text, sections, tiers
from akw.vault.sections import Section


class Merged(NamedTuple):
    draft: Page
    page: Page
    """The page that took it in, in its newest wording."""
    section: Section

    @property
    def as_page(self) -> str:
        """The section as the body of a page of its own."""
        lines = self.page.prose.split("\n")[self.section.start : self.section.end]
        return "\n".join(lines).strip("\n").removeprefix("#").replace("\n### Evidence\n", "\n## Evidence\n") + "\n"


def by_page(root: str, paths: Collection[str]) -> dict[str, list[Merged]]:
    """The merged claims, by the path of the page that has them now. That page may have been renamed by hand."""
    drafts = list(load_pages(root, sorted(path for path in paths if path.startswith(tiers.MERGED + "/"))))
    if not drafts:
        return {}
    curated = sorted(filter(tiers.is_curated, paths))
    resolver = links.Resolver(curated)
    named = {draft.path: links.target_of(draft.get("merged_into")) for draft in drafts}
    targets = {path: resolver.resolve(name, path) or "" for path, name in named.items() if name}
    pages = {page.path: page for page in load_pages(root, set(filter(None, targets.values())))}
    texts: dict[str, str] = {}
    found = defaultdict(list)
    for draft in drafts:
        if draft.path not in targets:
            continue
        page = pages.get(targets[draft.path])
        if page is None:
            texts = texts or dict(load_texts(root, curated))
            page = _renamed(draft, texts)
        if page and (claim := _find(draft, page)):
            found[page.path].append(claim)
    return found


def without_others(page: Page, claims: list[Merged], holds: Callable[[Page], bool]) -> Page:
    """A page of no project without the claims whose drafts do not hold here. Each line keeps its number."""
    if page.get_list("project") or page.get("project_id") or page.is_global or page.is_true("pinned"):
        return page
    lines = page.body.split("\n")
    for claim in claims:
        if not holds(claim.draft):
            lines[claim.section.start : claim.section.end] = [""] * (claim.section.end - claim.section.start)
    return replace(page, text=page.text[: page.body_start] + "\n".join(lines))


def _renamed(draft: Page, texts: dict[str, str]) -> Page | None:
    """The page that has the draft's hash, or else its heading and its claim."""
    hashes = claim_text.heading_hashes(draft.prose)[:1]
    opening = "#" + "\n".join(draft.prose.strip("\n").split("\n")[:3])
    for path, text in texts.items():
        if any(each in text for each in hashes) or f"\n{opening}" in text:
            return parse_page(path, text)
    return None


def _find(draft: Page, page: Page) -> Merged | None:
    """The last section that has the draft's title, or else its claim, or else a rewording of that."""
    claim = claim_text.first_claim(draft)
    written = [each for each in reversed(sections.of(page.body)) if each.level == 2]
    candidates = [each for each in written if each.title == draft.title]
    candidates += [each for each in written if claim and each.paragraph == claim]
    candidates = candidates or [each for each in written if claim_text.is_rewording(claim, each.paragraph)]
    if not candidates:
        return None
    meant = claim_text.as_meant(page)
    section = next((each for each in sections.of(meant.body) if each.start == candidates[0].start), candidates[0])
    return Merged(draft, meant, section)
