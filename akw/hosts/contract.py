"""What each module in a host's folder provides. The host's row in the table says which of them it has.

`history.py` can stand alone. `setup.py` installs hooks, so it needs `hooks.py` too, and the entries to install in the
top-level `hooks/NAME.json`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:  # Every command in an agent's shell loads this module, and needs none of these.
    from akw.hosts.event import Event
    from akw.hosts.json_lines import Row, Skip
    from akw.hosts.tool_use import ToolUse
    from akw.hosts.transcript import Step


class Hooks(Protocol):
    """`hooks.py` translates for `akw hook`. It is loaded on every event, so it imports only light modules."""

    TAIL_MARKS: tuple[str, ...]
    """Texts that show that new rows of the transcript hold what no hook carries. With any, the host needs `Tail`."""

    def parse(self, payload: dict[str, Any]) -> Event | None:
        """The event in a hook payload, or None for one that akw has no use for."""

    def answer(self, payload: dict[str, Any], context: str, notice: str = "") -> str:
        """The hook output that hands `context` to the model, and shows `notice` to the person."""

    def session_folder(self, payload: dict[str, Any]) -> str:
        """The folder that the session was started in."""

    def tool_use(self, payload: dict[str, Any]) -> ToolUse | None:
        """What the call in an event before or after a tool does.

        None if it runs, writes and reads nothing, or if it turned out not to run.
        """

    def refuse(self, reason: str) -> str:
        """The hook output that stops a tool call, and tells the model why."""


class Gate(Protocol):
    """What `hooks.py` also provides where akw pre-approves commands. The host's row then says `has_gate`."""

    def shell_call(self, payload: dict[str, Any]) -> tuple[str, str]:
        """The line of shell that is about to run, or "" for another tool, and the folder that it starts in."""

    def ask(self, line: str, reason: str) -> str:
        """The hook output that makes the host ask the person before it runs this line."""


@dataclass(frozen=True)
class TranscriptFiles:
    """How a host's transcripts are told from the other files around them."""

    suffixes: tuple[str, ...]
    """How their names end, in lower case."""
    skipped_folders: tuple[str, ...] = ()
    """The names of folders not to look into. In a folder that the person gives, every host's are skipped."""
    skipped_files: tuple[str, ...] = ()
    """The names of the host's other files, where those would be taken for some host's transcripts."""
    fork_mark: str = ""
    """Text near the start of a transcript that was forked from another. Originals are imported first."""
    title_of: Callable[[str], str] | None = None
    """Gives a transcript's title where the host keeps that in another file, so that a new title counts as a change."""


class History(Protocol):
    """`history.py` reads the host's own transcripts for `akw import`."""

    FILES: TranscriptFiles

    def places(self) -> list[str]:
        """The files and folders where the host keeps its history. They need not exist."""

    def recognises(self, path: str, head: str) -> bool:
        """Whether this file, which starts with `head`, is one of the host's transcripts.

        Hosts are asked from the end of the table, so one that copies an earlier host's format must tell the two apart.
        """

    def read(self, path: str, skip: Skip) -> Iterator[Step]:
        """The steps in a transcript, in order. Each part that cannot be read is told to `skip`."""


class Tail(Protocol):
    """What `history.py` also provides where `hooks.py` has `TAIL_MARKS`."""

    def read_rows(self, rows: Sequence[Row], path: str) -> Iterator[Step]:
        """The steps in some rows of a transcript, which may start anywhere. What is still under way gives none."""


@dataclass(frozen=True)
class MemoryFolder:
    """A folder of notes that a host's model wrote for itself."""

    path: str
    project_folder: str = ""
    """The folder of the project that they are about, or "" if nothing tells."""
    sessions: tuple[str, ...] = ()
    """The ids of sessions that ran there."""
    is_global: bool = False


class Memory(Protocol):
    """`memory.py` finds the model's notes for `akw import`. `known` has the folders of the projects that akw knows."""

    INDEX: str
    """The name of the file that lists a folder's notes."""

    def own_folders(self, known: list[str]) -> list[MemoryFolder]:
        """The folders where the host keeps notes on this machine."""

    def folders_in(self, folder: str, known: list[str]) -> list[MemoryFolder]:
        """The folders of notes in a copy of the host's history, or of a part of it."""


class Instructions(Protocol):
    """`instructions.py` tells which of a project's files the host gives its model unasked."""

    ADVICE: str
    """How to make the host load the file `{name}`, which is a path from the project's root."""

    def loaded(self, folder: str, agent_type: str = "") -> dict[str, str]:
        """By real path, the text that a session in this folder gets, or its subagent of this type.

        A file that is in doubt is left out, since guidance that is said twice does less harm than none.
        """


@dataclass(frozen=True)
class Persona:
    name: str
    description: str
    instructions: str
    slug: str = ""
    """Its file's name, without the suffix."""
    properties: Mapping[str, object] = field(default_factory=dict)
    """All of its page's properties. Values are strings, or lists and maps of them."""


@dataclass(frozen=True)
class PersonaFormat:
    """The kind of file in which a host takes a persona."""

    suffix: str
    render: Callable[[Persona], str] | None = None
    """Writes a copy: TOML, or Markdown with properties. Without it, the host gets a link to the page itself."""
    links_complete_pages: bool = False
    """Whether a page that has a `name` and a `description` is linked, and only any other is copied."""


@dataclass(frozen=True)
class JsonDialect:
    """What a host accepts in its JSON settings."""

    comments: bool = False
    trailing_commas: bool = False
    byte_order_mark: bool = True


class Setup(Protocol):
    """`setup.py` tells `akw install` and `akw doctor` where the host keeps things, and in what form.

    Where the host's settings are not plain JSON, it also has a `JsonDialect` named `JSON_DIALECT`. Where the host
    has profiles, `PROFILE_VARIABLE` names their variable, and its paths are those of `profiles.current`.
    """

    APPROVAL: str
    """What the person must do before the host runs new hooks, or ""."""
    SANDBOX_HINT: str
    """How to let the agent's shell write to `{folders}`, or "" if it always can."""
    NEEDS_MCP: bool
    """Whether the MCP server is registered without being asked for."""
    MCP_SECTION: str
    """The key in `mcp_file()` under which servers are listed by name."""
    PERSONA_FORMAT: PersonaFormat

    def folder(self) -> str:
        """The host's configuration folder. It exists where the host is in use."""

    def hooks_file(self) -> str:
        """The file in which the host looks for akw's hooks."""

    def mcp_file(self) -> str:
        """The file that lists the host's MCP servers. It is TOML if its name says so, and otherwise JSON."""

    def mcp_entry(self, command: list[str]) -> dict[str, Any]:
        """The entry for a server that is started by this command."""

    def skills_folder(self) -> str:
        """Where the host looks for skills. Several hosts may share one folder."""

    def personas_folder(self) -> str:
        """Where the host looks for personas."""

    def writable_folders(self) -> list[str]:
        """The folders that the person has opened to the host's sandbox."""


class Versioned(Protocol):
    """What `setup.py` also provides where `hooks/NAME.json` names an `oldest` version."""

    def programs(self) -> list[str]:
        """The names and paths under which the host's program may be, the likeliest first."""

    def recent_versions(self) -> list[str]:
        """The versions that the host's latest sessions ran."""


class WithProfiles(Protocol):
    """What `setup.py` also provides where it has a `PROFILE_VARIABLE`."""

    def has_session(self, session_id: str) -> bool:
        """Whether the profile has this session's transcript, and so can resume it."""


class Chats(Protocol):
    """`chats.py` tells where a session is kept, for a host whose command line cannot resume its editor's."""

    def is_in_command_line(self, session_id: str) -> bool: ...

    def is_in_editor(self, session_id: str) -> bool: ...


class Approving(Protocol):
    """What `setup.py` also provides where it has an `APPROVAL`."""

    def approved(self, places: list[tuple[str, int, int]]) -> list[tuple[str, int, int]]:
        """Those of these hooks that the person has approved. Each is an event, an entry's place and a handler's."""
