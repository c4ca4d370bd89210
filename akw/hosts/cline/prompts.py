"""The person's words in the texts that Cline sends in the user's role. It wraps them in a tag, and adds much else."""

import re
from typing import NamedTuple

from akw.hosts import speakers
from akw.hosts.event import ATTACHED, PEER, Entry
from akw.hosts.json_lines import Row, mappings
from akw.hosts.payloads import text

# What words are for.
REQUEST = "request"
ANSWER = "answer"
FEEDBACK = "feedback"
"""On a tool call, which the person let run or refused."""

_WRAPPED = re.compile(
    r"(?s)<(task|feedback|answer|user_message|user_input|user_command)( [^<>\n]*)?>(.*?)</\1>"
    r"(?=\s*\Z|\s*\n[<#]|\n\n| -- NOT)"
)
# A tag counts only after one of these, since a file or a command's output may hold one too.
_LEAD = re.compile(
    r"\Z|The user (?:has )?(?:provided|denied|approved|is |responded)|New (?:instructions|message)|\[TASK RESUMPTION\]"
    r"|\[The user has switched|You seem to be having trouble|Command is still running|<mode_notice>|User denied"
)
_ON_A_CALL = re.compile(r"The user (?:provided the following feedback|denied|approved)|User denied|Command is still")
_HOSTS_OWN = re.compile(
    r"\[(?:TASK RESUMPTION|ERROR|NOTE|SYSTEM|IMPORTANT|The user |You have |Context)|<hook_context|<file_content"
    r"|<explicit_instructions|<environment_details|#+ (?:TODO LIST|task_progress|Todo List)|Files attached by the user"
    r"|The user (?:has|denied|approved) |\(The user did not|Tool \[\w+\] was not executed|Skipping tool "
    r"|Tool was interrupted|Task was interrupted|This session is being continued|\(tool did not return"
    r"|Warning: this is a legacy conversation"
)
_INSTRUCTIONS = re.compile(r'(?s)\s*<explicit_instructions type="([^"\n]*)">.*?</explicit_instructions>')
_MENTION = re.compile(r"'([^'\n]+)' \(see below for (?:file|folder|site) content\)")
_MODE_NOTICE = re.compile(r"<mode_notice>[^<]*</mode_notice>")
_FROM_TEAMMATES = "System-delivered teammate"
_CONTINUATIONS = ("[TASK RESUMPTION]", "The user approved switching to act mode.")
_HANDOVER = re.compile(r"(?s)\W*(?:1\.)?\W*Current Work\b.*\bPending Tasks")


class Words(NamedTuple):
    purpose: str
    text: str


def texts_of(holder: Row) -> list[str]:
    """The texts of a message or of a tool's result."""
    blocks = [text(block, "text") for block in mappings(holder, "content") if block.get("type", "text") == "text"]
    return [each for each in blocks or [text(holder, "content")] if each.strip()]


def wrapped_words(block: str) -> Words | None:
    """The words that a text carries in one of Cline's tags, as they were typed."""
    command = ""
    if instructions := _INSTRUCTIONS.match(block):  # A slash command or a workflow put these in its own place.
        command = instructions[1]
        block = block[instructions.end() :]
    found = _WRAPPED.search(block)
    lead = block[: found.start()].strip() if found else ""
    if not found or not _LEAD.match(lead):
        return None
    if slash := re.search(r'slash="([^"]+)"', found[2] or ""):
        command = slash[1]
    said = _MENTION.sub(r"@\1", _MODE_NOTICE.sub("", found[3])).strip()
    if command:
        said = f"/{command} {said}".strip()
    if found[1] == "answer":
        return Words(ANSWER, said)
    return Words(FEEDBACK if _ON_A_CALL.match(lead) else REQUEST, said)


def bare_words(block: str) -> Words | None:
    """The words of a text that has no tag, unless Cline wrote it."""
    return None if _HOSTS_OWN.match(block.lstrip()) else Words(REQUEST, block.strip())


def entries(said: str) -> list[Entry]:
    """Who said what. Cline wraps some texts of its own as it wraps the person's."""
    if said.startswith(_CONTINUATIONS):
        return []
    if said.startswith(_FROM_TEAMMATES):
        return [Entry(PEER, said.partition("\n")[2])]
    if _HANDOVER.match(said):  # The model wrote it, at the end of the task before.
        return [Entry(ATTACHED, said)]
    return speakers.entries_in(said)
