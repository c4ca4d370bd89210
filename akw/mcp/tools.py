"""The tools. Their definitions go to the model with every request, so each word in them must earn its place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from akw.base.errors import Invalid
from akw.base.text import clip
from akw.blackboard import board
from akw.briefing.session_start import brief
from akw.capture import groups
from akw.pages import edit
from akw.review import proposal_page
from akw.review.propose import Request, propose_claim
from akw.search.search import DEFAULT_LIMIT, SearchFilter, search_pages
from akw.skills import SKILL, described, every, matching, show
from akw.vault import tiers
from akw.work import handoff_text, ledger_page, plan_page, task_page
from akw.work.handoff import DEFAULT_TOKENS, gather
from akw.work.ledger import Statement, add
from akw.work.tasks import Changes, create, update
from akw.workspace import Workspace

Json = dict[str, Any]
Run = Callable[..., Json]

TEXT, WHOLE, FLAG, LIST = ({"type": kind} for kind in ("string", "integer", "boolean", "array"))
_READ_BYTES = 40_000


@dataclass(frozen=True)
class Tool:
    run: Run
    schema: Json
    result: Json
    is_read_only: bool


TOOLS: dict[str, Tool] = {}


def _tool(result: Json, *required: str, read_only: bool = False, **properties: Json) -> Callable[[Run], Run]:
    def register(run: Run) -> Run:
        schema = {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})
        TOOLS[run.__name__] = Tool(run, schema, {"type": "object", "properties": result}, read_only)
        return run

    return register


@_tool({"hits": LIST}, "query", read_only=True, query=TEXT, tier=TEXT, project=TEXT, limit=WHOLE)
def search(space: Workspace, query: str, tier: str = "", project: str = "", limit: int = DEFAULT_LIMIT) -> Json:
    """Search knowledge and past sessions before asking the user. Only curated hits are guidance."""
    hits = search_pages(space, query, SearchFilter(tiers.searched(tier), project=project), limit=min(max(limit, 1), 50))
    return {"hits": [hit.as_json(without=("matched", "why")) for hit in hits]}


@_tool({"content": TEXT}, "path", read_only=True, path=TEXT, lines=TEXT)
def read(space: Workspace, path: str, lines: str | None = None) -> Json:
    """Read a page, or part of it: PATH#heading, PATH#^turn-3, or lines "10-40"."""
    found = edit.read_page(space, path, lines)
    if (content := clip(found.content, _READ_BYTES)) != found.content:
        space.remarks.append(f"Cut at line {found.first_line + content.count(chr(10))}. Read on with `lines`.")
    return vars(found) | {"content": content}


@_tool({"text": TEXT}, read_only=True)
def context(space: Workspace) -> Json:
    """This project's briefing."""
    return {"text": brief(space).text}


@_tool(
    {"outcome": TEXT, "path": TEXT, "evidence": TEXT},
    "claim",
    claim=TEXT,
    kind={"enum": list(proposal_page.KINDS)},
    quote=TEXT,
    files={"type": "array", "items": TEXT},
    supersedes=TEXT,
    is_global=FLAG,
)
def propose(space: Workspace, claim: str, **more: Any) -> Json:
    """Propose one lasting claim for a person to approve. Quote the speaker's exact words."""
    return vars(propose_claim(space, Request(claim, **more)))


@_tool({"path": TEXT}, "path", "title", "content", path=TEXT, title=TEXT, content=TEXT)
def create_draft(space: Workspace, path: str, title: str, content: str) -> Json:
    """Save a note, at a path like 1_drafts/2_notes/idea.md."""
    return {"path": edit.create_page(space, path, title, content, tags=[])}


@_tool({"path": TEXT}, "content", content=TEXT)
def summary(space: Workspace, content: str) -> Json:
    """Sum up this session when a piece of work ends."""
    if groups.summarise(space, content) is None:
        space.remarks.append("This session is not being recorded, so nothing was stored.")
    drafts = space.own_drafts()
    return {"path": drafts[0] if drafts else ""}


@_tool({"skills": LIST}, read_only=True, query=TEXT, name=TEXT)
def skills(space: Workspace, query: str = "", name: str = "") -> Json:
    """Find skills by query, or read one by name."""
    if name:
        return {"skills": [show(space, SKILL, name)]}
    wanted = [hit.path for hit in matching(space, SKILL, query)]
    items = {item.path: item for item in every(space, SKILL)}
    chosen = [items[path] for path in (wanted if query else items) if path in items]
    return {"skills": described(space, chosen)}


@_tool({"tasks": LIST}, read_only=True, plan=TEXT, ready=FLAG)
def tasks(space: Workspace, plan: str | None = None, ready: bool = False) -> Json:
    """List a plan's tasks, or those ready to claim."""
    return {"tasks": [task.row() for task in task_page.of_project(space, plan, only_ready=ready)]}


@_tool({"id": TEXT, "status": TEXT}, id=TEXT, plan=TEXT, title=TEXT, status={"enum": list(task_page.NEXT)}, notes=TEXT)
def update_task(space: Workspace, id: str = "", plan: str | None = None, **changes: Any) -> Json:
    """Change a task; in_progress claims it. With no id, create one."""
    wanted = Changes(**changes)
    return (update(space, id, wanted) if id else create(space, plan, wanted)).row()


@_tool({"items": LIST}, plan=TEXT, type={"enum": list(ledger_page.TYPES)}, content=TEXT, rationale=TEXT)
def ledger(space: Workspace, plan: str | None = None, type: str = "", content: str = "", rationale: str = "") -> Json:
    """List a plan's ledger. With type and content, add a provisional item."""
    if content:
        return {"items": [add(space, plan, Statement(type, content, rationale)).row()]}
    return {"items": [item.row() for item in ledger_page.load(plan_page.find(space, plan)).listed(type)]}


@_tool({"text": TEXT}, read_only=True, plan=TEXT, budget=WHOLE)
def handoff(space: Workspace, plan: str | None = None, budget: int = DEFAULT_TOKENS) -> Json:
    """Where a plan stands. Read it before resuming."""
    return {"text": gather(plan_page.find(space, plan)).within(budget, handoff_text.as_markdown)}


@_tool({"text": TEXT}, section={"enum": list(board.SECTIONS)}, text=TEXT, replace=FLAG)
def blackboard(space: Workspace, section: str = "", text: str | None = None, replace: bool = False) -> Json:
    """Show the map of this codebase. With section and text, add findings that cite paths."""
    if text is not None and not section:
        raise Invalid("The text has no section.", hint="Give one.")
    current = board.show(space) if text is None else board.write(space, section, text, replace=replace)
    return {"text": current.markdown()}
