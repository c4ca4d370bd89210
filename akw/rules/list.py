"""`akw rules`: the rules that there are, and what they would do with a call."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field, replace

from akw.current_project import Scope, project_given, project_here
from akw.hosts.tool_use import ToolUse
from akw.index.entry import Entry, entry_of
from akw.index.filter import PageFilter
from akw.journal import firings, projects
from akw.markdown.page import Page, load_pages
from akw.rules import refresh, rule_page
from akw.rules.match import Subject
from akw.rules.triggers import ACTIONS, NOTE, Triggers
from akw.search import trust
from akw.vault import claim_text, tiers
from akw.vault.exclusions import Exclusions
from akw.vault.scan import scan
from akw.workspace import Workspace

ALLOW = "allow"
"""The decision on a call that no rule acts on. The host's own permissions still apply."""


@dataclass(frozen=True)
class Rule:
    """A curated page that has triggers."""

    path: str
    title: str
    action: str
    when_command: list[str]
    when_path: list[str]
    when_text: list[str]
    project: str | None
    is_global: bool
    fired: int
    """How often it has refused a call or added a note, on this machine."""
    last_fired: str | None
    inactive: str | None
    """Why it does not act, or None if it does."""

    @property
    def triggers(self) -> Triggers:
        return Triggers(self.when_command, self.when_path, self.when_text, self.action)


@dataclass(frozen=True)
class Decision:
    """What would happen to a command in a new session."""

    command: str
    action: str
    """The strictest action of `rules`, or `ALLOW`."""
    rules: list[Rule] = field(default_factory=list)
    """The rules that match and act, the strictest first."""
    passed_over: list[Rule] = field(default_factory=list)
    """The pages that match and do not act here."""


def list_rules(space: Workspace, *, project: str = "", all_projects: bool = False, indexed: bool = False) -> list[Rule]:
    """A project's rules and the global ones, or every project's. Those that act come first, by strictness.

    With `indexed` the index finds their pages, which is quicker for a caller that has it open.
    """
    scope = None
    if not all_projects:
        scope = project_given(space, project) if project else project_here(space)
    every = _every(space, indexed=indexed)
    rules = [rule for rule, entry in every if tiers.is_curated(rule.path) and _may_hold(space, entry, scope)]
    return sorted(rules, key=_order)


def try_command(space: Workspace, command: str) -> Decision:
    """Decide on a command as the hook would in this folder, and run nothing."""
    scope = project_here(space)
    subject = Subject(ToolUse(space.folder, command=command), space.folder)
    acting, passed_over = [], []
    for rule, entry in _every(space):
        if not subject.matches(rule.triggers, is_global=rule.is_global):
            continue
        if not rule.inactive and not _may_hold(space, entry, scope):
            rule = replace(rule, inactive=f"It is a rule of {rule.project}.")
        if rule.inactive:
            passed_over.append(rule)
        else:
            acting.append(rule)
    acting.sort(key=_order)
    return Decision(command, acting[0].action if acting else ALLOW, acting, passed_over)


def _every(space: Workspace, *, indexed: bool = False) -> list[tuple[Rule, Entry]]:
    """Every curated page and waiting proposal that has triggers."""
    root = space.locations.vault
    paths, likely = _from_index(space) if indexed else _from_disk(root)
    telling = [path for path in likely if refresh.may_act(root, path)]
    pages = [claim_text.as_meant(page) for page in load_pages(root, telling)]
    entries = [entry_of(page, time.time()) for page in pages]
    successors = trust.successors(space.locations.vault, entries, paths)
    return [
        (_rule(space, page, entry, successors.get(page.path)), entry)
        for page, entry in zip(pages, entries, strict=True)
        if rule_page.triggers_of(page) or rule_page.faults(page)
    ]


def _from_disk(root: str) -> tuple[Collection[str], list[str]]:
    """The paths that a link may lead to, and in order those that may be rules or replace one."""
    paths = [path for folder in (*tiers.CURATED_FOLDERS, tiers.PROPOSALS) for path in scan(root, folder).stamps]
    return paths, sorted(paths)


def _from_index(space: Workspace) -> tuple[Collection[str], list[str]]:
    """As `_from_disk`, but far fewer pages may be rules."""
    from akw.index import page_lists
    from akw.search.refresh import index_of_disk

    kinds = (PageFilter(property_start="when"), PageFilter(in_succession=True))
    with index_of_disk(space) as index:
        likely = page_lists.by_path(
            index, ["path"], PageFilter(tiers=[*tiers.CURATED, "knowledge_draft"], any_of=kinds)
        )
        return index.paths, [path for (path,) in likely]


def _rule(space: Workspace, page: Page, entry: Entry, successor: str | None) -> Rule:
    triggers = rule_page.triggers_of(page)
    fired, last_fired = firings.of_rule(space.reader, page.path)
    return Rule(
        path=page.path,
        title=entry.title,
        action=triggers.action,
        when_command=triggers.commands,
        when_path=triggers.paths,
        when_text=triggers.texts,
        project=entry.project or entry.project_id or None,
        is_global=entry.pinned and not _names(entry),
        fired=fired,
        last_fired=last_fired,
        inactive=_why_inactive(space, page, entry, successor),
    )


def _why_inactive(space: Workspace, page: Page, entry: Entry, successor: str | None) -> str | None:
    if trust.level_of(entry) != trust.CURATED:
        return "Nobody has approved it."
    if setting := Exclusions(space.locations.vault).among([page.path]).get(page.path):
        return f"Obsidian excludes it, by {setting}."
    if faults := rule_page.faults(page):
        return " ".join(faults)
    if successor:
        return f"It is superseded by {successor}."
    if trust.is_expired(entry):
        return "It has expired."
    if not (_names(entry) or entry.pinned):
        return rule_page.NO_REACH
    if not space.settings.rules:
        return f'"rules" is false in {space.settings.path}.'
    return None


def _may_hold(space: Workspace, entry: Entry, scope: Scope | None) -> bool:
    """Whether a page is this project's, or names none."""
    names = _names(entry)
    if scope is None or not names:
        return True
    if len(entry.projects) < 2 and entry.project_id and projects.named(space.reader, entry.project_id):
        return scope.holds(entry.project_id)  # Another project may have this one's name.
    return scope.holds(*names)


def _names(entry: Entry) -> list[str]:
    return [name for name in (*entry.projects, entry.project_id) if name]


def _order(rule: Rule) -> tuple[bool, int, str]:
    strictness = ACTIONS.index(rule.action if rule.action in ACTIONS else NOTE)
    return rule.inactive is not None, -strictness, rule.path
