"""Where things are in the data folder. Plain strings, since pathlib is too slow to import in a hook."""

import os

DEFAULT_DATA_DIR = "~/.agent-knowledge"


class Locations:
    """The paths under one data folder."""

    def __init__(self, data_dir: str) -> None:
        self.data = os.path.abspath(os.path.expanduser(data_dir))
        self.settings = os.path.join(self.data, "config.json")
        self.default_vault = os.path.join(self.data, "memory")
        self.vault_path_file = os.path.join(self.data, "vault-path")
        self.index = os.path.join(self.data, "index")
        self.page_index = os.path.join(self.index, "pages")
        self.source_index = os.path.join(self.index, "sources")
        self.socket = os.path.join(self.data, "watch.sock")
        self.watch_consent = os.path.join(self.data, "watch.allowed")
        self.watch_lock = os.path.join(self.data, "watch.lock")
        self.watch_process = os.path.join(self.data, "watch.process")
        self.watch_launch = os.path.join(self.data, "watch.json")
        self.watch_log = os.path.join(self.data, "watch.log")
        self.runs = os.path.join(self.data, "runs")
        self.analyses = os.path.join(self.data, "analyses")
        self.models = os.path.join(self.data, "models")
        self.db = os.path.join(self.data, "db")
        self.journal = os.path.join(self.db, "journal.db")
        self.old_database = os.path.join(self.db, "sessions.db")  # agent-knowledge's.
        self.spool = os.path.join(self.db, "spool")
        self.failures = os.path.join(self.db, "hook-failures.jsonl")
        self.vault_lock = os.path.join(self.db, "vault.lock")
        self.vault_move = os.path.join(self.db, "vault-move.json")
        self.vault_copy_note = os.path.join(self.db, "vault-copy.json")
        self.sync_lock = os.path.join(self.db, "sync.lock")
        self.receipt = os.path.join(self.db, "installed.json")
        self.sync_choices = os.path.join(self.db, "sync.json")

    @classmethod
    def find(cls, fallback: str = "") -> "Locations":
        """The data folder in use: `AKW_DATA_DIR`, else `fallback`, else the default one."""
        return cls(os.environ.get("AKW_DATA_DIR") or fallback or DEFAULT_DATA_DIR)

    @property
    def vault(self) -> str:
        """The vault's folder. It is looked up each time, so that a process that stays running follows a move.

        If the file that names it is damaged, this is that file's own path, below which no page can be written.
        """
        try:
            with open(self.vault_path_file, "rb", buffering=0) as file:
                named = os.fsdecode(file.read().removeprefix(b"\xef\xbb\xbf").strip(b"\r\n"))
        except (FileNotFoundError, NotADirectoryError):
            return self.default_vault
        except OSError:
            return self.vault_path_file
        return os.path.normpath(named) if os.path.isabs(named) and "\0" not in named else self.vault_path_file

    @property
    def is_vault_elsewhere(self) -> bool:
        """Whether the curator chose a folder for the vault outside the data folder."""
        return self.vault != self.default_vault

    @property
    def as_option(self) -> list[str]:
        """What an installed command needs in order to find this folder."""
        return [] if self.data == Locations(DEFAULT_DATA_DIR).data else ["--data-dir", self.data]

    def make(self, folder: str) -> None:
        """Create a folder in the data folder, which is private to the user from its first moment."""
        if not os.path.isdir(folder):
            os.makedirs(self.data, mode=0o700, exist_ok=True)
            os.makedirs(folder, mode=0o700, exist_ok=True)


def from_variable(name: str, default: str) -> str:
    """The folder that an environment variable names, else the default."""
    return os.path.abspath(os.path.expanduser(os.environ.get(name) or default))


def named_project() -> str:
    """The project that the caller's environment names in place of its folder's, or ""."""
    return os.environ.get("AKW_PROJECT", "").strip()


def is_inside(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, once links are followed."""
    path = _as_prefix(path)
    folder = _as_prefix(folder)
    if path.startswith(folder):
        return True
    from akw.base.text import folded  # Not above: a search that `akw watch` answers never loads `re`.

    # macOS ignores case and the spelling of accents as a rule, but only the disk can tell.
    if not folded(path).startswith(folded(folder)):
        return False
    folder_names = folder.split(os.sep)[:-1]
    path_names = path.split(os.sep)[: len(folder_names)]
    try:
        return _is_one_folder(path_names, folder_names)
    except OSError:
        return False


def _as_prefix(path: str) -> str:
    """A real path that ends in one separator, so that `/a/b` is no prefix of `/a/bc`."""
    return os.path.normcase(os.path.realpath(path)).rstrip(os.sep) + os.sep


def _is_one_folder(first: list[str], second: list[str]) -> bool:
    """Whether two spellings of a path, given as names, lead to one folder. Two folders would both be listed."""
    for depth, (name, other_name) in enumerate(zip(first, second, strict=True)):
        if name != other_name:
            listed = os.listdir(os.sep.join([*first[:depth], ""]))
            if name in listed and other_name in listed:
                return False
    return os.path.isdir(os.sep.join(first)) and os.path.isdir(os.sep.join(second))
