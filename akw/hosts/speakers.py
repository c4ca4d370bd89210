"""Who wrote each part of a message in the user's role. Hooks and imports of every host decide that here.

Apps, editors and other agents write in that role too, and are told from the person by structure: tagged blocks, a
heading above the request, or a known opening. Only boilerplate is dropped. Any other block is kept, as not the
person's, so a wrong guess loses no word.
"""

import re

from akw.hosts.event import APP, APPROVED_PLAN, ATTACHED, PEER, PROMPT, Entry

# Patterns are compiled on first use, since most prompts need none.
_FENCE_OR_TAG = r"(?m)^[ \t]*(?:(```|~~~)|(?=<[A-Za-z]))"
_OPENING_TAG = r"\s*<([A-Za-z][\w:.-]{0,60})(\s[^<>]{0,1000}?)?(/?)>"
_LINE_END = r"[ \t\r]*(?:\n|\Z|<[A-Za-z])"

# These match a tag's name, in lower case and with `_` between its words.
_HOST_TAG = (
    r"system_reminder|ide_\w+|\w+_hook|hook_\w+|environment_(?:context|details)|local_command_\w+"
    r"|\w+_notification|bash_(?:input|stdout|stderr)"
)
_APP_TAG = r"system_(?:instruction|prompt|message|context|note)s?|(?:\w+_)?(?:preamble|harness)(?:_\w+)?"
_PEER_TAG = (
    r"(?:\w+_)?(?:teammate|agent|subagent|peer|coordinator|session)_(?:message|msg|reply|result|report|output)s?"
)
_REQUEST_TAG = r"(?!scheduled|cron|automat)(?:\w+_)?(?:request|query|prompt|task|message|input|question)"
_OWN_TAG = r"rules?|constraints?|requirements?|goal|important(?:_\w+)?"
_OWN_BESIDE_A_TASK = r"context|instructions?|background|examples?|notes?|format|output(?:_format)?"
_PEER_ATTRIBUTE = r"\s(?:teammate|agent|from_agent|from_session)(?:[_-]?(?:id|name))?="
_LISTED_FILE = r"(?m)^[-*] (?:~?/|[A-Za-z]:\\)\S"
_INNER_REQUEST = r"(?is)<((?:user|human)[_-]?(?:request|query|prompt|message|input))>(.*)</\1>"

_REQUEST_HEADING = r"(?im)^#{1,3} (?:my|user|user's) (?:request|message|query)(?: for \w+)?:[ \t]*"
_REQUEST_LABEL = r"(?im)^user(?:'s)? (?:request|message|query|prompt):[ \t]*"
_FOOTER = (
    r"(?i)\n(?:-{2,}|_{3,}) ?\n+((?:sent|posted|generated|powered) (?:from|via|by|with|using) [\s\S]{1,400})\Z"
    r"|\n\n((?:attached|attachments?)[^\n]{0,30}:(?:\n[-*] [^\n]{0,20}[/\\.][^\n]{1,300}){1,50})\Z"
)
_PLAN_OPENINGS = (
    "implement the following plan:",
    "please implement this plan:",
    "a previous agent produced the plan below",
)
_PLAN_FOOTER = r"\n\n(?:If you need specific details from before exiting plan mode|If this plan can be broken down)"
_PLAN_FEEDBACK = "\n\nUser feedback on this plan:"


class _Piece:
    """A tagged block of a message, or, with no `tag`, the text between two blocks."""

    def __init__(self, whole: str, tag: str = "", attributes: str = "", inside: str = "") -> None:
        self.whole = whole
        self.tag = re.sub(r"[:.-]|(?<=[a-z])(?=[A-Z])", "_", tag).lower()
        self.attributes = attributes
        self.inside = inside.strip()

    def is_named(self, pattern: str) -> bool:
        return re.fullmatch(pattern, self.tag) is not None

    @property
    def is_boilerplate(self) -> bool:
        return self.is_named(_HOST_TAG) or self.is_named(_APP_TAG)

    @property
    def is_from_peer(self) -> bool:
        return self.is_named(_PEER_TAG) or re.search(_PEER_ATTRIBUTE, self.attributes) is not None


def entries_in(message: str) -> list[Entry]:
    """A message as entries, each of one speaker. The person's words, or the plan that stands for them, come first."""
    others: list[Entry] = []
    if message.lstrip().startswith("<") or ("</" in message and re.search(r"\n[ \t]*<[A-Za-z]", message)):
        message, others = _without_blocks(message)
    if message.lstrip().startswith("# "):
        message = re.split(_REQUEST_HEADING, message, maxsplit=1)[-1].strip()
    message, around = _without_surroundings(message)
    others += [Entry(ATTACHED, text) for text in around]
    is_plan = message[:200].lstrip().lower().startswith(_PLAN_OPENINGS)
    own = _plan_entries(message) if is_plan else [Entry(PROMPT, message)]
    return [entry for entry in own + others if entry.text.strip()]


def own_words(message: str) -> str:
    """What the person wrote in a message."""
    return "\n\n".join(entry.text for entry in entries_in(message) if entry.kind == PROMPT)


def _without_surroundings(message: str) -> tuple[str, list[str]]:
    """The request, and any untagged preamble above its label, or footer or list of files below it."""
    around = []
    if "\nUser" in message and "```" not in message:
        parts = re.split(_REQUEST_LABEL, message)
        if len(parts) == 2 and parts[1].strip():
            around.append(parts[0].strip())
            message = parts[1].strip()
    has_footer = "\n--" in message or "\n__" in message or "ttach" in message
    if has_footer and (footer := re.search(_FOOTER, message.rstrip())):
        around.append(footer[1] or footer[2])
        message = message[: footer.start()].strip()
    return message, around


def _plan_entries(message: str) -> list[Entry]:
    """The plan that a host pastes when the person approves it, and what the person added to that."""
    plan, _, feedback = message.strip().partition("\n")[2].partition(_PLAN_FEEDBACK)
    plan = re.split(_PLAN_FOOTER, plan, maxsplit=1)[0].strip()
    if not plan:
        return [Entry(PROMPT, message)]
    return [Entry(APPROVED_PLAN, plan), Entry(PROMPT, feedback.strip())]


def _without_blocks(message: str, *, may_nest: bool = True) -> tuple[str, list[Entry]]:
    """What the person wrote, and an entry for each block that is someone else's."""
    pieces = _pieces(message)
    untagged = [place for place, piece in enumerate(pieces) if not piece.tag and piece.whole.strip()]
    has_request = bool(untagged) or any(piece.is_named(_REQUEST_TAG) for piece in pieces)
    has_task_tag = any(piece.tag == "task" for piece in pieces)
    own = []
    own_blocks = []  # They follow the request, so that it is the request that names the session.
    others = []
    for place, piece in enumerate(pieces):
        is_within_text = bool(untagged) and untagged[0] < place < untagged[-1]
        follows_text = bool(untagged) and untagged[0] < place
        is_plain_tag = "_" not in piece.tag  # People write <logs>, and programs <workspace_state>.
        if not piece.tag:
            own.append(piece.whole)
        elif piece.is_from_peer:
            others.append(Entry(PEER, "" if _is_signal(piece.inside) else piece.inside))
        elif not is_within_text and (inner := re.search(_INNER_REQUEST, piece.whole)):
            own.append(f"\n{inner[2].strip()}\n")
        elif piece.is_named(_APP_TAG) and re.search(_LISTED_FILE, piece.inside):
            others += [Entry(ATTACHED, piece.whole.strip()), Entry(APP, piece.tag)]  # The request may mean these files.
        elif piece.is_boilerplate:
            others.append(Entry(APP, piece.tag if piece.is_named(_APP_TAG) else ""))
        elif piece.is_named(_REQUEST_TAG) and not follows_text:
            request, nested = _without_blocks(piece.inside, may_nest=False) if may_nest else (piece.inside, [])
            own.append(f"\n{request}\n")
            others += nested
        elif not follows_text and (piece.is_named(_OWN_TAG) or (has_task_tag and piece.is_named(_OWN_BESIDE_A_TASK))):
            own_blocks.append(piece.whole.strip())
        elif is_within_text or piece.is_named(_OWN_TAG) or (is_plain_tag and (follows_text or not has_request)):
            own.append(piece.whole)
        else:
            others.append(Entry(ATTACHED, piece.whole.strip()))
    return "\n\n".join(["".join(own).strip(), *own_blocks]).strip(), others


def _is_signal(message: str) -> bool:
    """Whether an agent's message is a signal between programs, such as one that says it is idle."""
    return message.startswith('{"type":') and message.endswith("}")


def _pieces(message: str) -> list[_Piece]:
    """Cut a message at each block that starts a line outside fenced code."""
    pieces = []
    unclosed: set[str] = set()
    done = 0
    in_fence = False
    for line in re.finditer(_FENCE_OR_TAG, message):
        if line.start() < done:
            continue
        if line[1]:
            in_fence = not in_fence
        start = line.start()
        while not in_fence and (block := _block_at(message, start, unclosed)):
            pieces += [_Piece(message[done:start]), block]
            done = start = start + len(block.whole)
    return [*pieces, _Piece(message[done:])]


def _block_at(message: str, start: int, unclosed: set[str]) -> _Piece | None:
    """The block that starts here, if one does. `unclosed` gathers the tags that need not be looked for again."""
    opening = re.compile(_OPENING_TAG).match(message, start)
    if opening is None or opening[1] in unclosed:
        return None
    tag, attributes, is_empty = opening.groups("")
    closing = "" if is_empty else f"</{tag}>"
    inside_end = message.find(closing, opening.end())
    if inside_end >= 0:
        end = inside_end + len(closing)
        block = _Piece(message[start:end], tag, attributes, message[opening.end() : inside_end])
        # A sentence may start with a tag, as in "<b>Total</b> is cut off".
        if "_" in block.tag or re.compile(_LINE_END).match(message, end):
            return block
    unclosed.add(tag)
    return None
