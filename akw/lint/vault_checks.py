"""`akw lint`: checking every page, and then finding the faults that lie between pages."""

import functools
from collections.abc import Callable, Iterator, Mapping

from akw.base import parallel
from akw.base.errors import Invalid, NotFound
from akw.base.text import clean
from akw.current_project import project_meant
from akw.lint import duplicates, page_checks, rule_checks, skill_checks
from akw.lint.page_checks import ERROR, WARNING, Checked, Finding, Knowledge
from akw.markdown import links, sections
from akw.markdown.page import Unreadable, load_page
from akw.search import trust
from akw.vault import filenames, tiers, unshared
from akw.vault.exclusions import Exclusions
from akw.vault.neighbours import Neighbours
from akw.vault.scan import READ_ENDINGS, every_file, scan
from akw.work import ledger_page, plan_page, task_page
from akw.work.fields import Broken
from akw.workspace import Workspace

_PAGES_KEPT = 64  # Parsed pages that are kept at hand, for links to their headings.


def lint(space: Workspace) -> list[Finding]:
    """Every fault in the vault, in order of file and line."""
    space.require_initialised()
    root = space.locations.vault
    scanned = scan(root, endings=READ_ENDINGS)
    page_paths = sorted(scanned.stamps)
    file_paths = list(every_file(root))
    exclusions = Exclusions(root)
    excluded = exclusions.among({*file_paths, *scanned.skipped})
    results = parallel.over_files(functools.partial(page_checks.check, root), page_paths)
    pages = [page for page in results if page is not None]
    knowledge = [page.knowledge for page in pages if page.knowledge]
    superseded = trust.successors(root, [page.entry for page in knowledge], page_paths)
    current = [page for page in knowledge if page.entry.path not in superseded and page.entry.path not in excluded]
    rule_paths = [page.path for page in pages if page.is_about_a_rule and page.path not in excluded]

    findings = {finding for page in pages for finding in page.findings}
    findings.update(
        _skipped_files(scanned.skipped),
        _conflict_copies(file_paths),
        _stale_bundles(root, file_paths),
        skill_checks.findings(space, page_paths, superseded),
        _link_faults(root, pages, file_paths, unshared.kept_elsewhere(space.locations)),
        _out_of_date(space, current),
        duplicates.findings(current),
        duplicates.contradictions(root, [page for page in current if _is_in_use(page)], page_paths),
        _broken_plans(space),
        _mistyped_projects(space, current),
        rule_checks.findings(space, [path for path in rule_paths if path not in superseded]),
    )
    space.remarks.extend(exclusions.faults)
    wanted = [each for each in findings if each.path not in excluded or _matters_in_a_template(each, exclusions)]
    return sorted(map(_printable, wanted))


def _matters_in_a_template(finding: Finding, exclusions: Exclusions) -> bool:
    return finding.rule in page_checks.TEXT_RULES and exclusions.is_template(finding.path)


def _is_in_use(page: Knowledge) -> bool:
    return not trust.is_expired(page.entry) and not filenames.is_conflict_copy(page.entry.path)


def _printable(finding: Finding) -> Finding:
    return Finding(clean(finding.path), finding.line, finding.severity, finding.rule, clean(finding.message))


def _skipped_files(reasons: Mapping[str, str]) -> Iterator[Finding]:
    for path, reason in reasons.items():
        yield Finding(path, 1, WARNING, "unreadable", f"Skipped: {reason}.")


def _conflict_copies(file_paths: list[str]) -> Iterator[Finding]:
    for path in filter(filenames.is_conflict_copy, file_paths):
        is_in_review = path.startswith(tiers.CONFLICTS + "/")
        advice = "Settle it in `akw review`." if is_in_review else "Merge it into the original, and delete it."
        yield Finding(path, 1, ERROR, "conflict", f"A sync left this copy. {advice}")


def _stale_bundles(root: str, file_paths: list[str]) -> Iterator[Finding]:
    """The skills that were compiled from a runbook, and no longer match it."""
    bundles = [path for path in file_paths if path.endswith("/bundle.json") and not path.startswith(tiers.ARCHIVE)]
    if not bundles:
        return
    from akw.runbook.compile import staleness  # It is slow to load, and most vaults have no bundle.

    for path in bundles:
        folder = path.removesuffix("/bundle.json")
        if reason := staleness(root, folder):
            yield Finding(f"{folder}/SKILL.md", 1, WARNING, "stale-bundle", reason)


def _link_faults(root: str, pages: list[Checked], file_paths: list[str], kept_elsewhere: set[str]) -> Iterator[Finding]:
    """The links that lead nowhere, and the curated pages that no link joins to another.

    `kept_elsewhere` has the key of each link whose target another machine has, and does not share.
    """
    neighbours = Neighbours(root)
    resolver = neighbours.resolver_among(file_paths)
    has_anchor = _anchor_finder(root)

    def is_elsewhere(target: str, source: str) -> bool:
        keys = {unshared.key_of(target), unshared.key_of(links.within_vault(target))}
        return bool(keys & kept_elsewhere or neighbours.resolve(target, source))

    connected: set[str] = set()
    for page in pages:
        for link in page.links:
            target = resolver.resolve(link.target, page.path)
            if target is None and is_elsewhere(link.target, page.path):
                connected.add(page.path)
                continue
            if target is None:
                # The session may be on a machine with release 0.3.0, which does not say what it keeps.
                severity = WARNING if tiers.is_session(links.within_vault(link.target)) else ERROR
                yield Finding(page.path, link.line, severity, "broken-link", f"Nothing is named {link.target}.")
                continue
            if link.anchor and target.endswith(".md") and not has_anchor(target, link.anchor):
                yield Finding(page.path, link.line, ERROR, "broken-link", f"{target} has no #{link.anchor}.")
            if target != page.path:
                connected.update((page.path, target))
    for page in pages:
        if page.knowledge and page.knowledge.entry.tier == "knowledge" and page.path not in connected:
            yield Finding(page.path, 1, WARNING, "orphan", "No page links to it, and it links to none.")


def _anchor_finder(root: str) -> Callable[[str, str], bool]:
    """A test of whether a page has a heading or block, which remembers its answers."""
    load = functools.lru_cache(_PAGES_KEPT)(functools.partial(load_page, root))

    @functools.cache
    def has_anchor(path: str, anchor: str) -> bool:
        try:
            sections.anchored(load(path), anchor, loosely=False)
        except (NotFound, Unreadable, FileNotFoundError):
            return False
        return True

    return has_anchor


def _out_of_date(space: Workspace, pages: list[Knowledge]) -> Iterator[Finding]:
    """The pages that have expired, or that cite a file which has changed."""
    for page in pages:
        path = page.entry.path
        for file in trust.changed_files(space, page.entry):
            yield Finding(path, page.cites_line, WARNING, "stale-citation", f"{file} has changed since.")
        if trust.is_expired(page.entry):
            yield Finding(path, 1, WARNING, "expired", "It has expired, and is no longer given to agents.")


def _broken_plans(space: Workspace) -> Iterator[Finding]:
    """The faults in each plan's tasks and ledger, stray notes among them."""
    root = space.locations.vault
    faults: list[Invalid] = []
    for folder in plan_page.folders(space, everywhere=True):
        try:
            plan = plan_page.load(root, folder)
        except Invalid as error:
            faults.append(error)
            continue
        task_page.of_plan(plan, faults)
        ledger_page.load(plan, faults)
    for fault in faults:
        if isinstance(fault, Broken):  # A page's own check reports that it cannot be read.
            line = page_checks.line_of(load_page(root, fault.path), fault.field)
            yield Finding(fault.path, line, ERROR, "plan", fault.message.removeprefix(f"{fault.path}: "))


def _mistyped_projects(space: Workspace, pages: list[Knowledge]) -> Iterator[Finding]:
    """The project names that are a slip away from a known one. A name that is like none may be a teammate's project."""
    meant_by = functools.cache(functools.partial(project_meant, space))
    for page in pages:
        if page.entry.project_id:
            continue
        for name in page.entry.projects:
            if meant := meant_by(name):
                message = f"No project is named {name}, so no briefing has this page. Did you mean {meant}?"
                yield Finding(page.entry.path, 1, WARNING, "unknown-project", message)
