"""Running each hook in a process of its own that has its modules loaded already.

Loading them is most of a hook's time, and hooks were most of the suite's. The tests of the hook itself, of
installation and of the product as a whole start the installed command instead.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import re
import subprocess
import sys
import time
from pathlib import Path

LOADED = (
    "akw.hook.main",
    "akw.hook.prompt",
    "akw.hook.session",
    "akw.hook.tool",
    "akw.rules.act",
    "akw.rules.refresh",
    "akw.briefing.recall",
    "akw.briefing.session_start",
    "akw.capture.drafts",
    "akw.hosts.claude.hooks",
    "akw.hosts.process",
    "akw.index.builder",
    "akw.index.engine",
    "akw.install.utf8_upgrade",
    "akw.lessons.plain_signs",
    "akw.redaction.judge",
    "akw.search.warmup",
    "akw.watch.client",
    "ctypes",
    "encodings.utf_8_sig",
    "filelock",
    "frontmatter",
    "webencodings",
)


class HookServer:
    def __init__(self):
        self.process = None

    def run(self, host, payload, environment, folder, scratch):
        """Returns the hook's exit code, stdout and stderr."""
        if self.process is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen([sys.executable, __file__], cwd="/", env=environment, text=True, **pipes)
        streams = [scratch / name for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(payload)
        request = [host, environment, str(folder), list(map(str, streams))]
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return int(self.process.stdout.readline()), streams[1].read_text(), streams[2].read_text()

    def close(self):
        if self.process:
            self.process.communicate()


def become_hook(host, environment, folder, streams):
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    os.chdir(folder)
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC if descriptor else os.O_RDONLY), descriptor)
    sys.argv = [os.path.join(os.path.dirname(sys.executable), "akw"), "hook", host]
    sys.modules["akw.hook.main"].main([host])


def tell_needs_at_exit(path):
    """Write down the modules and regular expressions that this hook had to load, so that the next one has them."""
    had_modules, had_patterns = len(sys.modules), set(re._cache)
    hook, end = os.getpid(), os._exit

    def tell_and_end(code):
        with contextlib.suppress(BaseException):
            modules = list(sys.modules)[had_modules:] if len(sys.modules) > had_modules else []
            patterns = [key[1:] for key in re._cache if key not in had_patterns]
            if os.getpid() == hook and (modules or patterns):
                path.write_bytes(pickle.dumps((modules, patterns)))
        end(code)

    os._exit = tell_and_end


def load_needs(path):
    with contextlib.suppress(OSError, EOFError, ImportError):
        modules, patterns = pickle.loads(path.read_bytes())
        for pattern, flags in patterns:
            re.compile(pattern, flags)
        for name in modules:
            importlib.import_module(name)


def serve():
    gc.disable()  # As in the installed command.
    for name in LOADED:
        importlib.import_module(name)
    parts = importlib.import_module("akw.index.parts")
    parts.release(parts.connect("/"))  # Each hook then has a DuckDB that is started already.
    for line in sys.stdin:
        request = json.loads(line)
        needs = Path(request[-1][0]).with_name("needs")
        child = os.fork()
        if child == 0:
            tell_needs_at_exit(needs)
            with contextlib.suppress(BaseException):
                become_hook(*request)
            os._exit(1)
        _, status = os.waitpid(child, 0)
        load_needs(needs)
        print(os.waitstatus_to_exitcode(status), flush=True)


if __name__ == "__main__":
    serve()
