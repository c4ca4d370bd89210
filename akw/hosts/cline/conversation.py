"""The messages between Cline and its model, as steps. Tasks and sessions keep them in the same form."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator

from akw.hosts import json_lines, tool_calls
from akw.hosts.cline import prompts, replies, tools
from akw.hosts.cline.prompts import ANSWER, FEEDBACK, Words
from akw.hosts.cline.replies import Call
from akw.hosts.event import ATTACHED, COMPACTION, REPLY, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import REFUSED, Result
from akw.hosts.transcript import BOUNDARY, Session, Step, steps_of

_RESULT_HEADING = re.compile(r"(?s)\[(\w+)(?: .*?)?\] Result:\s*")
_WITH_FEEDBACK = ("The user denied", "User denied", "The user approved", "Command is still running")


class Conversation:
    """What the messages so far have told about one task or session."""

    def __init__(self, session: Session, started_at: str) -> None:
        self._session = session
        self._at = started_at
        self._calls: list[Call] = []  # Those that await their result.
        self._requests: Counter[int] = Counter()
        self._request_hash = 0
        self._row_id = ""

    def steps(self, messages: Iterable[Row]) -> Iterator[Step]:
        for place, message in enumerate(messages):
            self._at = json_lines.time_of(message.get("ts"), self._at)
            # A fork copies a session's messages with their ids and times.
            self._row_id = f"{message['id']} {message['ts']}" if message.get("id") and message.get("ts") else ""
            if keyword(message, "role") == "assistant":
                entries, self._calls = replies.read(message, f"call-{place}")
                yield from self._as_steps(entries)
            elif keyword(message, "role") in ("user", "tool"):
                yield from self._user_steps(message)
        for call in self._calls:
            unanswered = [Entry(REPLY, text(call.arguments, "question"))] if call.tool in tools.QUESTIONS else []
            yield from self._as_steps(unanswered or tools.entries(call, {}, self._session))

    def _user_steps(self, message: Row) -> Iterator[Step]:
        """The results of the calls, and then what the person said."""
        metadata = mapping(message, "metadata")
        if metadata.get("kind") == "compaction_summary":
            yield from self._as_steps([Entry(COMPACTION, text(metadata, "summary"))])
            return
        question = next((call for call in self._calls if call.tool in tools.QUESTIONS), None)
        is_work_under_way = any(call.tool not in replies.SPEAKING_TOOLS for call in self._calls)
        results, blocks = self._take_results(message)
        refused = None
        said: list[Words | None] = []
        for call, answer in results:
            yield from self._as_steps(tools.entries(call, answer, self._session))
            said += self._words_in_result(call, answer)
            if refused is None and tools.result_of(answer).outcome == REFUSED:
                refused = call
        if metadata.get("userRunSpan") == 0:  # It came during a turn. Only the person's are wrapped.
            said += [Words(FEEDBACK, words.text) for words in map(prompts.wrapped_words, blocks) if words]
        elif not (metadata.get("displayRole") or metadata.get("kind")):
            said += map(prompts.wrapped_words, blocks)
            if blocks and not (any(said) or results or is_work_under_way):
                said.append(prompts.bare_words(blocks[0]))
        for words in filter(None, said):
            yield from self._words_steps(words, message, question, refused)

    def _words_steps(self, words: Words, message: Row, question: Call | None, refused: Call | None) -> list[Step]:
        """An answer, a reason for refusing, a remark during the turn, or else a new request."""
        if words.purpose == ANSWER and question:
            pair = (text(question.arguments, "question"), words.text)
            return self._as_steps(tool_calls.answers([pair], question.id))
        if words.purpose == FEEDBACK and refused:
            return self._as_steps(tool_calls.reason(refused.id, Result(REFUSED, reason=words.text)))
        if words.purpose == FEEDBACK:
            return self._as_steps(prompts.entries(words.text))
        return self._request_steps(words.text, message)

    def _take_results(self, message: Row) -> tuple[list[tuple[Call, Row]], list[str]]:
        """Each call that a message answers, with its result, and the message's other texts.

        The result of a call in XML is a text with a heading, or the text after the heading.
        """
        results = []
        for answer in mappings(message, "content"):
            if answer.get("type") == "tool_result":
                named = [call for call in self._calls if call.id == answer.get("tool_use_id")]
                results.append((self._take(named or self._calls, text(answer, "name")), _unwrapped(answer)))
        others = []
        blocks = prompts.texts_of(message)
        while blocks:
            block = blocks.pop(0)
            heading = _RESULT_HEADING.match(block)
            if not heading:
                others.append(block)
                continue
            output = block[heading.end() :] or (blocks.pop(0) if blocks else "")
            named = [call for call in self._calls if call.tool == heading[1]]
            results.append((self._take(named, heading[1]), {"content": output}))
        return results, others

    def _take(self, candidates: list[Call], tool: str) -> Call:
        """The first of these calls, which then waits no more. With none, only the tool's name is known."""
        if not candidates:
            return Call(tool, {}, "")
        return self._calls.pop(self._calls.index(candidates[0]))

    def _words_in_result(self, call: Call, answer: Row) -> list[Words | None]:
        """What the person said to a call. Any other tool's result is its output, whatever tags that has."""
        blocks = prompts.texts_of(answer)
        if call.tool == "ask_question" and not answer.get("is_error"):
            chosen = "\n".join(blocks)
            options = call.arguments.get("options")
            is_default = self._session.scripted and isinstance(options, list) and options[:1] == [chosen]
            return [] if is_default else [Words(ANSWER, chosen)]  # With nobody to ask, Cline takes the first option.
        if call.tool in tools.QUESTIONS or call.tool in replies.SPEAKING_TOOLS:
            return list(map(prompts.wrapped_words, blocks))
        return [prompts.wrapped_words(block) for block in blocks[:1] if block.startswith(_WITH_FEEDBACK)]

    def _request_steps(self, said: str, message: Row) -> list[Step]:
        """Start a turn. A task's messages have no ids, and lose their places in a rollback, so words name its turns."""
        entries = prompts.entries(said)
        entries += [Entry(ATTACHED, text(block, "path")) for block in mappings(message, "content") if "path" in block]
        self._request_hash = zlib.crc32(said.encode(errors="replace"))
        self._requests[self._request_hash] += 1
        turn_id = f"{self._session.id}-{self._request_hash:x}-{self._requests[self._request_hash]}"
        return self._as_steps(entries or [Entry(BOUNDARY, "")], turn_id)

    def _as_steps(self, entries: list[Entry], turn_id: str = "") -> list[Step]:
        row_id = f"{self._request_hash} {self._row_id}" if self._row_id else ""
        return steps_of(self._session, entries, self._at, row_id=row_id, turn_id=turn_id)


def _unwrapped(answer: Row) -> Row:
    """A native call's result, without the JSON that the SDK may put around its text, or the extension's heading."""
    content = text(answer, "content")
    error = text(json_lines.parse(content), "error")
    if error and answer.get("is_error"):
        return answer | {"content": error}
    if content.startswith('[{"'):
        answer = answer | (json_lines.parse(f'{{"content": {content}}}') or {})
    texts = prompts.texts_of(answer)
    heading = _RESULT_HEADING.match(texts[0]) if texts else None
    if not heading:
        return answer
    return answer | {"content": [{"text": each} for each in (texts[0][heading.end() :], *texts[1:])]}
