"""The table of hosts: the programs that run agents.

A host is one row here and one folder beside this file. `contract.py` says what the folder's modules provide. Every hook
and command reads this table, so it imports a host's module only when asked for it.
"""

from __future__ import annotations

import os

from akw.base.errors import Invalid

TYPE_CHECKING = False  # Importing typing would cost a hook a sixth of its time.
if TYPE_CHECKING:
    from typing import Any

    from akw.hosts.contract import Approving, Chats, Gate, History, Hooks, Instructions, Memory, Setup, Tail, Versioned

# The modules that a host's folder can have.
HOOKS = "hooks"
HISTORY = "history"
SETUP = "setup"
MEMORY = "memory"
INSTRUCTIONS = "instructions"
CHATS = "chats"


class Host:
    """One row of the table.

    `name` is the host's folder and the word for it in commands, and `label` is what people call it. In the agent's
    shell, `session_variable` holds the session id, and any of `agent_variables` marks the shell as the agent's.
    Where a subagent's shell has an id of its own, `parent_variable` holds that of the session that started it.
    `project_variable` holds the folder that the session was started in. `has_gate` says that akw pre-approves
    commands there. `resume` is the command that continues a session, with `{id}` for its id.
    """

    def __init__(
        self,
        name: str,
        label: str,
        modules: tuple[str, ...],
        *,
        session_variable: str = "",
        parent_variable: str = "",
        agent_variables: tuple[str, ...] = (),
        project_variable: str = "",
        has_gate: bool = False,
        resume: str = "",
    ) -> None:
        self.name = name
        self.label = label
        self.modules = modules
        self.session_variable = session_variable
        self.parent_variable = parent_variable
        self.agent_variables = agent_variables
        self.project_variable = project_variable
        self.has_gate = has_gate
        self.resume = resume

    def session_id(self) -> str:
        """The id of the session that runs this process, or "" if this host does not tell."""
        own = os.environ.get(self.session_variable, "")
        return os.environ.get(self.parent_variable, own) if own else ""

    def project_folder(self) -> str:
        """The folder that the calling session was started in, or "" if this host does not tell."""
        return os.environ.get(self.project_variable, "") if self.project_variable else ""


TABLE = (
    Host(
        "claude",
        "Claude Code",
        (HOOKS, HISTORY, SETUP, MEMORY, INSTRUCTIONS),
        session_variable="CLAUDE_CODE_SESSION_ID",
        agent_variables=("CLAUDECODE",),
        project_variable="CLAUDE_PROJECT_DIR",
        has_gate=True,
        resume="claude --resume {id}",
    ),
    Host(
        "codex",
        "Codex",
        (HOOKS, HISTORY, SETUP, INSTRUCTIONS),
        session_variable="CODEX_THREAD_ID",
        agent_variables=("CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
        resume="codex resume {id}",
    ),
    Host(
        "gemini",
        "Gemini CLI",
        (HOOKS, HISTORY, SETUP, INSTRUCTIONS),
        session_variable="GEMINI_SESSION_ID",
        agent_variables=("GEMINI_CLI",),
        project_variable="GEMINI_PROJECT_DIR",
        has_gate=True,
        resume="gemini --resume {id}",
    ),
    Host(
        "opencode",
        "OpenCode",
        (HOOKS, HISTORY, SETUP, INSTRUCTIONS),
        session_variable="OPENCODE_SESSION_ID",
        parent_variable="AKW_OPENCODE_SESSION_ID",
        agent_variables=("OPENCODE",),
        resume="opencode --session {id}",
    ),
    Host(
        "cursor",
        "Cursor",
        (HOOKS, HISTORY, CHATS),
        session_variable="CURSOR_CONVERSATION_ID",
        agent_variables=("CURSOR_AGENT",),
        project_variable="CURSOR_PROJECT_DIR",
        resume="cursor-agent --resume {id}",
    ),
    Host(
        "pi",
        "pi",
        (HOOKS, HISTORY, SETUP, INSTRUCTIONS),
        session_variable="PI_SESSION_ID",
        agent_variables=("PI_CODING_AGENT",),
        resume="pi --session {id}",
    ),
    Host("cline", "Cline", (HISTORY,), resume="cline --id {id}"),
    Host(
        "qwen",
        "Qwen Code",
        (HOOKS, HISTORY, SETUP, INSTRUCTIONS),
        session_variable="QWEN_CODE_SESSION_ID",
        agent_variables=("QWEN_CODE",),
        project_variable="QWEN_PROJECT_DIR",
        resume="qwen --resume {id}",
    ),
    Host(
        "copilot",
        "Copilot CLI",
        (HOOKS, HISTORY, SETUP, INSTRUCTIONS),
        session_variable="COPILOT_AGENT_SESSION_ID",
        agent_variables=("COPILOT_CLI",),
        project_variable="COPILOT_PROJECT_DIR",
        resume="copilot --resume={id}",
    ),
)

DEFAULT = "claude"
"""The host to assume where nothing says which one is meant."""


def named(name: str) -> Host:
    for host in TABLE:
        if host.name == name:
            return host
    names = ", ".join(host.name for host in TABLE)
    raise Invalid(f"There is no host named {name!r}.", hint=f"The hosts are {names}.")


def names_with(module: str) -> tuple[str, ...]:
    """The names of the hosts that have this module: HOOKS, HISTORY, SETUP, MEMORY, INSTRUCTIONS or CHATS."""
    return tuple(host.name for host in TABLE if module in host.modules)


def load_hooks(name: str) -> Hooks:
    hooks: Hooks = _load(name, HOOKS)
    return hooks


def load_gate(name: str) -> Gate:
    gate: Gate = _load(name, HOOKS)
    return gate


def load_history(name: str) -> History:
    history: History = _load(name, HISTORY)
    return history


def load_tail(name: str) -> Tail:
    tail: Tail = _load(name, HISTORY)
    return tail


def load_memory(name: str) -> Memory:
    memory: Memory = _load(name, MEMORY)
    return memory


def load_instructions(name: str) -> Instructions:
    instructions: Instructions = _load(name, INSTRUCTIONS)
    return instructions


def load_chats(name: str) -> Chats:
    chats: Chats = _load(name, CHATS)
    return chats


def load_setup(name: str) -> Setup:
    setup: Setup = _load(name, SETUP)
    return setup


def load_versioned(name: str) -> Versioned:
    versioned: Versioned = _load(name, SETUP)
    return versioned


def load_approving(name: str) -> Approving:
    approving: Approving = _load(name, SETUP)
    return approving


def is_disabled() -> bool:
    """Whether the environment turns akw's hooks off."""
    return os.environ.get("AKW_DISABLE", "").lower() not in ("", "0", "false", "no")


def calling_agent() -> tuple[str, str] | None:
    """The name of the host whose agent runs this process, and its session id or "". None for a person's shell.

    One agent can run inside another's shell. Then a host that tells its session comes first.
    """
    for host in TABLE:
        if session_id := host.session_id():
            return host.name, session_id
    for host in TABLE:
        if any(os.environ.get(variable) for variable in host.agent_variables):
            return host.name, ""
    return None


def project_folder() -> str:
    """The folder that the calling session was started in, or "" if no host tells."""
    for host in TABLE:
        if folder := host.project_folder():
            return folder
    return ""


def _load(name: str, module: str) -> Any:
    host = named(name)
    if module not in host.modules:
        raise Invalid(f"akw has no {module} for {host.label}.", hint=f"Use one of {', '.join(names_with(module))}.")
    # A hook has no time to import importlib. With a `fromlist`, this returns the module and not its top package.
    return __import__(f"akw.hosts.{name}.{module}", fromlist=["__name__"])
