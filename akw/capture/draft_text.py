"""The name and the text of a segment's draft, made from its turns with no model."""

import functools
import hashlib
import os
import re
from collections import defaultdict

from akw.base import clock
from akw.base.text import count, shorten
from akw.capture import excerpts, fixes, outline, turn_text
from akw.capture.outline import Exchange, Outline, Remark
from akw.hosts import event
from akw.journal.sessions import Segment, Turn
from akw.markdown import escape, frontmatter
from akw.markdown.page import SUMMARY_CHARS
from akw.vault import filenames, session_page, tiers
from akw.vault.episodes import Episode

_SLUG_CHARS = 50
_GIST_CHARS = 400
_REMARK_CHARS = 300
_QUESTION_CHARS = 120
_MAX_REMARKS = 20
_FILES_NAMED = 3
_LEAST_RESULT_CHARS = 120  # Of the one-line summary.
_WINDOWS_ROOT = r"[A-Za-z]:[\\/]|\\\\"
_SIGNS_OF_A_PERSON = (event.ANSWER, event.REASON, event.APP)


def path_for(segment: Segment, turns: list[Turn]) -> str:
    """The path of a segment's draft."""
    words = filenames.slug(_Parts(segment, turns).title, _SLUG_CHARS)
    name = "-".join(filter(None, [segment.started_at[:10], words, name_suffix(segment)]))
    return f"{tiers.SESSIONS}/{filenames.slug(segment.project or '') or 'no-project'}/{name}.md"


def title_of(segment: Segment, turns: list[Turn]) -> str:
    """The title of a segment's draft."""
    return _Parts(segment, turns).title


def name_suffix(segment: Segment) -> str:
    """What a draft's name ends with. It depends only on the segment, so two machines give it one name."""
    return hashlib.sha256(f"{segment.group_id} {segment.started_at}".encode()).hexdigest()[:6]


def compose(segment: Segment, turns: list[Turn], continues: str = "") -> str:
    """The page for some of a segment's turns. `continues` is the path of the page that has the earlier ones."""
    parts = _Parts(segment, turns)
    head = frontmatter.render(parts.properties(continues))
    blocks = [f"{head}# {escape.line(parts.title)}", session_page.SUMMARY_HEADING, *parts.summary_blocks()]
    lists = {
        session_page.ALONG_THE_WAY: _remark_items(parts.outline.remarks),
        session_page.FILES: [escape.code_span(path) for path in parts.files],
        session_page.COMMITS: parts.commit_items(),
    }
    for heading, items in lists.items():
        if items:
            blocks += [heading, "\n".join(f"- {item}" for item in items)]
    blocks.append(session_page.CONVERSATION)
    met: defaultdict[int, list[Episode]] = defaultdict(list)
    for episode in fixes.episodes(turns, functools.partial(_short_path, segment.folder)):
        met[episode.turn].append(episode)
    for turn in turns:
        blocks += turn_text.blocks(turn, segment.started_at[:10], met[turn.number])
    if segment.compaction:
        blocks += [session_page.COMPACTED, session_page.callout(event.COMPACTION, segment.compaction)]
    return "\n\n".join(blocks) + "\n"


class _Parts:
    """What a draft says above its conversation."""

    def __init__(self, segment: Segment, turns: list[Turn]) -> None:
        self._segment = segment
        self._turns = turns
        self.outline = Outline([Exchange(turn.number, turn.entries) for turn in turns])
        self.files = _changed_files(segment, turns)

    @functools.cached_property
    def _results(self) -> list[str]:
        return [result for _, result in self.outline.results]

    @property
    def title(self) -> str:
        """The name that the person or the host gave, else the request or the plan's heading, else what was done."""
        if self._segment.title:
            return escape.plain(self._segment.title, excerpts.TITLE_CHARS)
        request = self.outline.request
        if outline.names_a_task(request) and (topic := excerpts.topic(request)):
            return topic
        names = [self.outline.plan, *self.outline.subjects]
        others = [re.sub(r"</?[\w-]+[^<>]*>", "", text) for text in self._texts(event.PEER, event.ATTACHED)[:1]]
        text = next(filter(None, [*names, request, self._result(), self._segment.summary, *others]), "")
        return excerpts.topic(text) or f"Session of {self._segment.started_at[:10]}"

    @property
    def is_scripted(self) -> bool:
        """Apps for people run the host through its SDK too, so a sign of a person outweighs the host's word."""
        return bool(self._segment.scripted) and not self._texts(*_SIGNS_OF_A_PERSON)

    def properties(self, continues: str) -> dict[str, object]:
        """The page's frontmatter. A property that is None is left out."""
        segment = self._segment
        ended_at = segment.ended_at or segment.latest_at
        earlier_name = continues.rpartition("/")[2].removesuffix(".md")
        return {
            "summary": escape.plain(self._one_line_summary(), SUMMARY_CHARS),
            "date": segment.started_at[:10],
            "started": clock.as_local(segment.started_at),
            "ended": clock.as_local(ended_at),
            "project": segment.project,
            "project_id": segment.project_id,
            "agent": segment.agent,
            "branch": segment.branch or None,
            "group_id": segment.group_id,
            "session_id": segment.group_id,
            "segment_start_at": segment.started_at,
            "segment_end_at": ended_at,
            "turn_count": len(self._turns),
            "unfinished": True if segment.ended_at is None else None,
            "scripted": self.is_scripted or None,
            "recovery_kind": segment.recovery_kind or None,
            "imported": True if segment.origin == "import" else None,
            "continues": f"[[{earlier_name}]]" if continues else None,
            "tags": ["session"],
        }

    def summary_blocks(self) -> list[str]:
        """The summary that the agent gave, or else what was asked, what was achieved and what is open."""
        blocks = [session_page.SCRIPTED] if self.is_scripted else []
        if self._segment.summary:
            blocks.append(escape.block(self._segment.summary))
        else:
            later = [shorten(result, outline.LATER_CHARS) for result in self._results[1:]]
            lines = [
                (session_page.ASKED, excerpts.gist(self.outline.request, _GIST_CHARS)),
                (session_page.RESULT, self._result()),
                *((session_page.LATER, result) for result in later),
                (session_page.OPEN, self.outline.open),
            ]
            blocks += [label + _as_line(text) for label, text in lines if text]
        return blocks

    def commit_items(self) -> list[str]:
        commits = [escape.line(commit) for commit in self._texts(event.COMMIT)]
        requests: dict[str, str] = {}
        for request in self._texts(event.PULL_REQUEST):
            address = request.partition(" ")[0]
            requests[address] = max(request, requests.get(address, ""), key=len)
        return [*dict.fromkeys(commits), *map(escape.line, requests.values())]

    def _one_line_summary(self) -> str:
        if self._segment.summary:
            return excerpts.gist(self._segment.summary, SUMMARY_CHARS * 2)
        first = self._result()
        if not first:
            return self.outline.open or excerpts.gist(self.outline.request, SUMMARY_CHARS)
        if self.outline.open:
            first = first.replace(self.outline.open, "").strip() or first
            room = max(SUMMARY_CHARS - len(self.outline.open) - len(". Open: "), _LEAST_RESULT_CHARS)
            return excerpts.joined([excerpts.first_part(first, room), f"Open: {self.outline.open}"])
        if len(self._results) < 2:
            return first
        last = self._results[-1]
        return excerpts.joined([excerpts.first_part(first, max(SUMMARY_CHARS - len(last), _LEAST_RESULT_CHARS)), last])

    def _result(self) -> str:
        """What was achieved, or else which files were changed."""
        if self._results:
            return self._results[0]
        if self.files:
            names = [path.rpartition("/")[2] for path in self.files]
            more = f" and {count(len(names) - _FILES_NAMED, 'more file')}" if len(names) > _FILES_NAMED else ""
            return f"Changed {', '.join(names[:_FILES_NAMED])}{more}."
        return self.outline.last_words

    def _texts(self, *kinds: str) -> list[str]:
        return [text for turn in self._turns for text in turn.texts(*kinds)]


def _as_line(text: str) -> str:
    """Escaped text. A code span that was cut short loses its backtick, which would show."""
    if text.count("`") % 2:
        text = "".join(text.rsplit("`", 1))
    return escape.line(text)


def _remark_items(remarks: list[Remark]) -> list[str]:
    """A line for each remark. Where there are too many, corrections and answers are kept first, then the latest."""
    by_worth = sorted(enumerate(remarks), key=lambda pair: (bool(pair[1].corrects or pair[1].question), pair[0]))
    items = []
    for _, remark in sorted(by_worth[-_MAX_REMARKS:], key=lambda pair: pair[0]):
        words = excerpts.gist(remark.text, _REMARK_CHARS)
        if remark.question:
            words = f"{excerpts.gist(remark.question, _QUESTION_CHARS)} → {words}"
        items.append(f"{session_page.turn_link(remark.turn)}: {_as_line(words)}")
    return items


def _changed_files(segment: Segment, turns: list[Turn]) -> list[str]:
    paths = dict.fromkeys(path for turn in turns for path in turn.texts(event.FILE))
    return list(dict.fromkeys(_short_path(segment.folder, path) for path in paths))


def _short_path(folder: str, path: str) -> str:
    """A path relative to the session's folder, if it is inside that. The session may have run on another system."""
    is_windows = os.name == "nt" or re.match(_WINDOWS_ROOT, folder) is not None
    if is_windows:
        folder = folder.replace("\\", "/")
        path = path.replace("\\", "/")
    return re.sub(f"^{re.escape(folder.rstrip('/'))}/", "", path, flags=re.IGNORECASE if is_windows else 0)
