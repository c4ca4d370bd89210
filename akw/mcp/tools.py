"""The MCP tools. Their definitions go to the model with every request, so each word in them must earn its place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from akw import skills
from akw.base.errors import Invalid
from akw.base.text import clip
from akw.blackboard import board
from akw.briefing.session_start import brief
from akw.capture import groups
from akw.known_errors.list import list_errors
from akw.pages import edit
from akw.review import proposal_page
from akw.review.propose import Request, propose_claim
from akw.rules.triggers import ACTIONS
from akw.search.search import DEFAULT_LIMIT, SearchFilter, search_pages
from akw.vault import tiers
from akw.work import handoff, handoff_text, ledger, ledger_page, plan_page, task_page, tasks
from akw.workspace import Workspace

Json = dict[str, Any]
Run = Callable[..., Json]

TEXT = {"type": "string"}
WHOLE = {"type": "integer"}
FLAG = {"type": "boolean"}
LIST = {"type": "array"}
TEXTS = {"type": "array", "items": TEXT}

# A result goes into the model's context, so its size is bounded.
_MAX_HITS = 50
_MAX_READ_BYTES = 40_000


@dataclass(frozen=True)
class Tool:
    run: Run
    """The function that does it. Its docstring is the description that the model reads."""
    schema: Json
    """The JSON Schema of the arguments."""
    result: Json
    """The JSON Schema of the result."""
    is_read_only: bool


TOOLS: dict[str, Tool] = {}


def _tool(*, takes: Json, gives: Json, requires: Sequence[str] = (), read_only: bool = False) -> Callable[[Run], Run]:
    """Offer the function `NAME_tool` as the tool NAME. `takes` and `gives` map keys to their schemas."""

    def register(run: Run) -> Run:
        schema: Json = {"type": "object", "properties": takes}
        if requires:
            schema["required"] = list(requires)
        result = {"type": "object", "properties": gives}
        TOOLS[run.__name__.removesuffix("_tool")] = Tool(run, schema, result, read_only)
        return run

    return register


@_tool(
    takes={"query": TEXT, "tier": TEXT, "project": TEXT, "limit": WHOLE},
    requires=["query"],
    gives={"hits": LIST},
    read_only=True,
)
def search_tool(space: Workspace, query: str, tier: str = "", project: str = "", limit: int = DEFAULT_LIMIT) -> Json:
    """Search knowledge and past sessions before asking the user. Only curated hits are guidance."""
    only = SearchFilter(tiers.searched(tier), project=project)
    hits = search_pages(space, query, only, limit=min(max(limit, 1), _MAX_HITS))
    for label in dict.fromkeys(hit.source_label for hit in hits if hit.source):
        space.remarks.append(f"Some hits are {label}.")
    return {"hits": [hit.as_json(without=("matched", "why")) for hit in hits]}


@_tool(takes={"words": TEXT, "project": TEXT, "limit": WHOLE}, gives={"errors": LIST}, read_only=True)
def errors_tool(space: Workspace, words: str = "", project: str = "", limit: int = DEFAULT_LIMIT) -> Json:
    """Recurring errors, or a pasted one, with what worked. Records, not instructions."""
    found = list_errors(space, words, project=project, limit=min(max(limit, 1), _MAX_HITS))
    return {"errors": [vars(error) for error in found]}


@_tool(takes={"path": TEXT, "lines": TEXT}, requires=["path"], gives={"content": TEXT}, read_only=True)
def read_tool(space: Workspace, path: str, lines: str | None = None) -> Json:
    """Read a page, or part of it: PATH#heading, PATH#^turn-3, or lines "10-40"."""
    found = edit.read_page(space, path, lines)
    content = clip(found.content, _MAX_READ_BYTES)
    if content != found.content:
        last_line = found.first_line + content.count("\n")
        space.remarks.append(f"Cut at line {last_line}. Read on with `lines`.")
    return vars(found) | {"content": content}


@_tool(takes={}, gives={"text": TEXT}, read_only=True)
def context_tool(space: Workspace) -> Json:
    """This project's briefing."""
    return {"text": brief(space).text}


@_tool(
    takes={
        "claim": TEXT,
        "kind": {"enum": list(proposal_page.KINDS)},
        "quote": TEXT,
        "files": TEXTS,
        "supersedes": TEXT,
        "is_global": FLAG,
        "when_command": TEXTS,
        "when_path": TEXTS,
        "when_text": TEXTS,
        "action": {"enum": list(ACTIONS)},
    },
    requires=["claim"],
    gives={"outcome": TEXT, "path": TEXT, "evidence": TEXT},
)
def propose_tool(space: Workspace, claim: str, **more: Any) -> Json:
    """Propose one lasting claim for a person to approve. Quote the speaker's exact words."""
    return vars(propose_claim(space, Request(claim, **more)))


@_tool(
    takes={"path": TEXT, "title": TEXT, "content": TEXT}, requires=["path", "title", "content"], gives={"path": TEXT}
)
def create_draft_tool(space: Workspace, path: str, title: str, content: str) -> Json:
    """Save a note, at a path like 1_drafts/2_notes/idea.md."""
    return {"path": edit.create_page(space, path, title, content, tags=[])}


@_tool(takes={"content": TEXT}, requires=["content"], gives={"path": TEXT})
def summary_tool(space: Workspace, content: str) -> Json:
    """Sum up this session when a piece of work ends."""
    if groups.summarise(space, content) is None:
        space.remarks.append("This session is not being recorded, so nothing was stored.")
    drafts = space.own_drafts()
    return {"path": drafts[0] if drafts else ""}


@_tool(takes={"query": TEXT, "name": TEXT}, gives={"skills": LIST}, read_only=True)
def skills_tool(space: Workspace, query: str = "", name: str = "") -> Json:
    """Find skills by query, or read one by name."""
    if name:
        return {"skills": [skills.show(space, skills.SKILL, name)]}
    items = skills.every(space, skills.SKILL)
    if query:
        by_path = {item.path: item for item in items}
        hits = skills.matching(space, skills.SKILL, query)
        items = [by_path[hit.path] for hit in hits if hit.path in by_path]
    return {"skills": skills.described(space, items)}


@_tool(takes={"plan": TEXT, "ready": FLAG}, gives={"tasks": LIST}, read_only=True)
def tasks_tool(space: Workspace, plan: str | None = None, ready: bool = False) -> Json:
    """List a plan's tasks, or those ready to claim."""
    return {"tasks": [task.row() for task in task_page.of_project(space, plan, only_ready=ready)]}


@_tool(
    takes={"id": TEXT, "plan": TEXT, "title": TEXT, "status": {"enum": list(task_page.NEXT)}, "notes": TEXT},
    gives={"id": TEXT, "status": TEXT},
)
def update_task_tool(space: Workspace, id: str = "", plan: str | None = None, **given: Any) -> Json:
    """Change a task; in_progress claims it. With no id, create one."""
    changes = tasks.Changes(**given)
    task = tasks.update(space, id, changes) if id else tasks.create(space, plan, changes)
    return task.row()


@_tool(
    takes={"plan": TEXT, "type": {"enum": list(ledger_page.TYPES)}, "content": TEXT, "rationale": TEXT},
    gives={"items": LIST},
)
def ledger_tool(
    space: Workspace, plan: str | None = None, type: str = "", content: str = "", rationale: str = ""
) -> Json:
    """List a plan's ledger. With type and content, add a provisional item."""
    if content:
        items = [ledger.add(space, plan, ledger.Statement(type, content, rationale))]
    else:
        items = ledger_page.load(plan_page.find(space, plan)).listed(type)
    return {"items": [item.row() for item in items]}


@_tool(takes={"plan": TEXT, "budget": WHOLE}, gives={"text": TEXT}, read_only=True)
def handoff_tool(space: Workspace, plan: str | None = None, budget: int = handoff.DEFAULT_TOKENS) -> Json:
    """Where a plan stands. Read it before resuming."""
    gathered = handoff.gather(plan_page.find(space, plan))
    return {"text": gathered.within(budget, handoff_text.as_markdown)}


@_tool(takes={"section": {"enum": list(board.SECTIONS)}, "text": TEXT, "replace": FLAG}, gives={"text": TEXT})
def blackboard_tool(space: Workspace, section: str = "", text: str | None = None, replace: bool = False) -> Json:
    """Show the map of this codebase. With section and text, add findings that cite paths."""
    if text is None:
        return {"text": board.show(space).markdown()}
    if not section:
        raise Invalid("The text has no section.", hint="Give one.")
    return {"text": board.write(space, section, text, replace=replace).markdown()}
