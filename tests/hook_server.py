"""Running each hook in a process of its own that has its modules loaded already.

Loading them is most of a hook's time, and hooks were most of the suite's. The tests of the hook itself, of
installation and of the product as a whole start the installed command instead.
"""

import contextlib
import importlib
import json
import os
import subprocess
import sys
import time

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
    "akw.index.builder",
    "akw.install.utf8_upgrade",
    "frontmatter",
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


def serve():
    for name in LOADED:
        importlib.import_module(name)
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            with contextlib.suppress(BaseException):
                become_hook(*json.loads(line))
            os._exit(1)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)


if __name__ == "__main__":
    serve()
