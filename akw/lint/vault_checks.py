"""`akw lint`: the faults in a vault, each with its file and line."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator

from akw.base import parallel
from akw.base.errors import NotFound
from akw.base.text import clean
from akw.current_project import project_meant
from akw.lint import page_checks
from akw.lint.page_checks import ERROR, WARNING, Checked, Finding
from akw.markdown import links, sections
from akw.markdown.page import Unreadable, load_page
from akw.review import claims
from akw.search import trust
from akw.vault import filenames, tiers
from akw.vault.scan import every_file, scan
from akw.work import ledger_page, plan_page, task_page
from akw.work.fields import Broken
from akw.workspace import Workspace

_ALIKE = 0.7
_MAX_COMPARED = 30  # Earlier pages that share a key with a page.


def lint(space: Workspace) -> list[Finding]:
    space.require_initialised()
    root, found = space.locations.vault, scan(space.locations.vault)
    paths, every = sorted(found.stamps), list(every_file(root))
    checked = list(filter(None, parallel.over_files(functools.partial(page_checks.check, root), paths)))
    findings = [finding for each in checked for finding in each.findings]
    findings += [Finding(path, 1, WARNING, "unreadable", f"Skipped: {why}.") for path, why in found.skipped.items()]
    findings += [
        Finding(path, 1, ERROR, "conflict", "A sync left this copy. Merge it into the original, and delete it.")
        for path in filter(filenames.is_conflict_copy, every)
    ]
    findings += _stale_bundles(root, every)
    retired = trust.successors([each.entry for each in checked if each.entry], paths)
    live = [each for each in checked if each.entry and each.path not in retired]
    findings += [*_links(root, checked, links.Resolver(every)), *_stale(space, live), *_duplicates(live), *_work(space)]
    findings += _mistyped_projects(space, live)
    return sorted(
        Finding(clean(each.path), each.line, each.severity, each.rule, clean(each.message)) for each in set(findings)
    )


def _links(root: str, checked: list[Checked], resolver: links.Resolver) -> Iterator[Finding]:
    @functools.cache
    def has_anchor(path: str, anchor: str) -> bool:
        try:
            sections.anchored(load(path), anchor, loosely=False)
        except (NotFound, Unreadable, FileNotFoundError):
            return False
        return True

    load, connected = functools.lru_cache(64)(functools.partial(load_page, root)), set()
    for each in checked:
        for link in each.links:
            if (target := resolver.resolve(link.target, each.path)) is None:
                # The session may have stayed on a teammate's machine.
                severity = WARNING if tiers.is_session(link.target) else ERROR
                yield Finding(each.path, link.line, severity, "broken-link", f"Nothing is named {link.target}.")
                continue
            if link.anchor and target.endswith(".md") and not has_anchor(target, link.anchor):
                yield Finding(each.path, link.line, ERROR, "broken-link", f"{target} has no #{link.anchor}.")
            connected |= {each.path, target} if target != each.path else set()
    for each in checked:
        if each.entry and each.entry.tier == "knowledge" and each.path not in connected:
            yield Finding(each.path, 1, WARNING, "orphan", "No page links to it, and it links to none.")


def _stale(space: Workspace, live: list[Checked]) -> Iterator[Finding]:
    for each in live:
        for path in trust.changed_files(space, each.entry) if each.entry else ():
            yield Finding(each.path, each.cites_line, WARNING, "stale-citation", f"{path} has changed since.")
        if each.entry and trust.is_expired(each.entry):
            yield Finding(each.path, 1, WARNING, "expired", "It has expired, and is no longer given to agents.")


def _mistyped_projects(space: Workspace, live: list[Checked]) -> Iterator[Finding]:
    """A name that is like none may be a teammate's project."""
    meant_by = functools.cache(functools.partial(project_meant, space))
    for each in live:
        for name in each.entry.projects if each.entry and not each.entry.project_id else ():
            if meant := meant_by(name):
                message = f"No project is named {name}, so no briefing has this page. Did you mean {meant}?"
                yield Finding(each.path, 1, WARNING, "unknown-project", message)


def _stale_bundles(root: str, every: list[str]) -> Iterator[Finding]:
    for folder in (path.removesuffix("/bundle.json") for path in every if path.endswith("/bundle.json")):
        from akw.runbook.compile import staleness

        if not folder.startswith(tiers.ARCHIVE) and (reason := staleness(root, folder)):
            yield Finding(f"{folder}/SKILL.md", 1, WARNING, "stale-bundle", reason)


def _work(space: Workspace) -> Iterator[Finding]:
    root = space.locations.vault
    for folder, read in itertools.product(
        plan_page.folders(space, everywhere=True), (task_page.of_plan, ledger_page.load)
    ):
        try:
            read(plan_page.load(root, folder))
        except Broken as error:
            line = page_checks.line_of(load_page(root, error.path), error.field)
            yield Finding(error.path, line, ERROR, "plan", error.message.removeprefix(f"{error.path}: "))
        except Unreadable:
            continue  # Reported with the page.


def _duplicates(live: list[Checked]) -> Iterator[Finding]:
    """Only pages that share one of their two rarest words, or their lowest sentence hashes, are compared."""
    terms = {each.path: set(claims.read(each.claim).terms) for each in live}
    uses = Counter(itertools.chain.from_iterable(terms.values()))
    earlier: dict[object, list[Checked]] = defaultdict(list)
    for each in live:
        rarest = sorted((term for term in terms[each.path] if uses[term] > 1), key=lambda term: (uses[term], term))[:2]
        keys = [*rarest, *sorted(each.sentences)[:2]]
        others = {other.path: other for key in keys for other in earlier[key][-_MAX_COMPARED:]}
        if twin := next((other for other in others.values() if _are_twins(each, other, terms)), None):
            yield Finding(each.path, 1, WARNING, "near-duplicate", f"It says much the same as {twin.path}.")
        elif opposite := next((other for other in others.values() if _contradict(each, other, terms)), None):
            yield Finding(each.path, 1, WARNING, "contradiction", f"It may say the opposite of {opposite.path}.")
        for key in keys:
            earlier[key].append(each)


def _contradict(a: Checked, b: Checked, terms: dict[str, set[str]]) -> bool:
    """Only curated pages count: two proposals that disagree are for the review to settle."""
    are_curated = all(each.entry and each.entry.tier == "knowledge" for each in (a, b))
    ours, theirs = terms[a.path], terms[b.path]
    is_near = len(ours & theirs) >= max(0.5 * min(len(ours), len(theirs)), 2)
    return are_curated and is_near and _share_a_scope(a, b) and claims.are_opposed(a.claim, b.claim)


def _share_a_scope(a: Checked, b: Checked) -> bool:
    ours, theirs = (set(each.entry.projects if each.entry else ()) for each in (a, b))
    return not ours or not theirs or not ours.isdisjoint(theirs)


def _are_twins(a: Checked, b: Checked, terms: dict[str, set[str]]) -> bool:
    if not _share_a_scope(a, b):
        return False
    if (shared := len(a.sentences & b.sentences)) > 1 and shared >= _ALIKE * max(len(a.sentences), len(b.sentences)):
        return True
    ours, theirs = terms[a.path], terms[b.path]
    is_near = len(ours & theirs) >= max(0.5 * max(len(ours), len(theirs)), 1)
    return is_near and (
        claims.compare(a.claim, b.claim) == claims.SAME or len(ours & theirs) > 10 * len(ours ^ theirs) > 0
    )
