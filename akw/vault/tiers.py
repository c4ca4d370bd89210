"""The vault's folders, and the tier that each gives its pages."""

from akw.base.errors import Invalid
from akw.base.source import is_in_source
from akw.vault import filenames

SESSIONS = "1_drafts/sessions"
PROPOSALS = "1_drafts/2_knowledges"
ARCHIVE = "1_drafts/_archived"
REJECTIONS = f"{ARCHIVE}/rejected"
MERGED = f"{ARCHIVE}/merged"
CONFLICTS = "1_drafts/reviews/conflicts"
PROJECTS = "0_configs/projects"
KNOWLEDGE = "2_knowledges"
SKILLS = "3_intelligences/skills"
AGENTS = "3_intelligences/agents"
WORK = "work"
CURATED_FOLDERS = (KNOWLEDGE, AGENTS, SKILLS)
TOP_FOLDERS = ("0_configs", "1_drafts", KNOWLEDGE, "3_intelligences", WORK)

FOLDERS = (
    "0_configs/rules",
    "0_configs/templates",
    SESSIONS,
    PROPOSALS,
    "1_drafts/2_notes",
    "1_drafts/2_researches",
    "1_drafts/3_skills",
    "1_drafts/reviews",
    ARCHIVE,
    *(f"{KNOWLEDGE}/{name}" for name in ("entities", "concepts", "patterns", "preferences")),
    SKILLS,
    AGENTS,
    WORK,
)

FOLDER_OF = {
    "knowledge": KNOWLEDGE,
    "session_draft": SESSIONS,
    "knowledge_draft": PROPOSALS,
    "note_draft": "1_drafts/2_notes",
    "research_draft": "1_drafts/2_researches",
    "skill_draft": "1_drafts/3_skills",
    "work": WORK,
    "session_archived": ARCHIVE,
    "skill": SKILLS,
    "agent": AGENTS,
}
ALL = tuple(FOLDER_OF)
"""The tiers of the vault."""
SOURCE = "source"
"""The tier of every note in a source, whatever its folders are called."""
SEARCHED_BY_DEFAULT = (*(tier for tier in ALL if tier not in ("session_archived", "skill", "agent")), SOURCE)
SESSION_TIERS = ("session_draft", "session_archived")
CURATED = ("knowledge", "skill", "agent")
REVIEWED = ("knowledge_draft", "skill_draft")
"""The drafts that wait in the inbox."""
REJECTED = "rejected"
"""Indexed only so that a claim that was turned down is known again."""
SKILL_RESOURCE = "skill_resource"
"""Indexed only so that a skill is found by the pages that it brings."""

INSTRUCTIONS = ("README.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")
"""The pages at the top of the vault that explain it. They are not indexed."""

_COMMONEST = (f"{KNOWLEDGE}/", f"{SESSIONS}/")
_AUDIT_TIERS = {"0_configs": "config", KNOWLEDGE: "knowledge", SKILLS: "skill", AGENTS: "agent", WORK: "work"}


def tier_of(path: str) -> str | None:
    """A page's tier, or None for a page that is not indexed. A page outside the tiers' folders is a note."""
    if path.startswith(_COMMONEST) and "/_archived/" not in path:  # This is asked of every page in a vault.
        return "knowledge" if path.startswith(KNOWLEDGE) else "session_draft"
    if is_in_source(path):
        return SOURCE
    if path.startswith(ARCHIVE + "/"):
        if path.startswith(REJECTIONS + "/"):
            return REJECTED
        is_at_top = path.count("/") == 2
        return "session_archived" if is_at_top or path.startswith(ARCHIVE + "/sessions") else None
    if path.startswith(("0_configs/", "1_drafts/reviews/")) or "/_archived/" in path or path in INSTRUCTIONS:
        return None
    if path.startswith(WORK + "/") and "/ledger/log/" in path:
        return None
    if path.startswith(SKILLS + "/"):
        if "/references/" in path or "/resources/" in path:
            return SKILL_RESOURCE
        return "skill" if path.endswith("/SKILL.md") else None
    for tier, folder in FOLDER_OF.items():
        if path.startswith(folder + "/"):
            return tier
    return "note_draft"


def is_curated(path: str) -> bool:
    """Whether a person put a page where it is. A sync's conflict copy in a curated folder is not such a page."""
    return tier_of(path) in CURATED and not filenames.is_conflict_copy(path)


def is_session(path: str) -> bool:
    """Whether a page is a conversation's draft: live, archived, or a sync's copy of one."""
    return tier_of(path.removeprefix(CONFLICTS + "/")) in SESSION_TIERS


def audit_tier(path: str) -> str:
    """The coarser tier that history records."""
    for folder, tier in _AUDIT_TIERS.items():
        if path.startswith(folder + "/"):
            return tier
    return "draft"


def searched(name: str | None) -> tuple[str, ...]:
    """The tiers that a search covers: those that `name` stands for, or the default ones."""
    if not name:
        return SEARCHED_BY_DEFAULT
    found = named(name)
    return (*ALL, SOURCE) if found == ALL else found


def named(name: str) -> tuple[str, ...]:
    """The tiers that a label or a folder name stands for. The archive is not part of the folder above it."""
    wanted = name.strip("/").lower()
    if wanted in ALL or wanted == SOURCE:
        return (wanted,)
    if wanted == "all":
        return ALL
    found = [tier for tier, folder in FOLDER_OF.items() if f"{folder}/".startswith(wanted + "/")]
    if not found:
        raise Invalid(
            f"There is no tier {name!r}.",
            hint=f"The tiers are {', '.join(ALL)}, {SOURCE} and all. "
            "A folder also works: 1_drafts, 1_drafts/sessions, 2_knowledges, 3_intelligences.",
        )
    return tuple(tier for tier in found if tier != "session_archived" or len(found) == 1)
