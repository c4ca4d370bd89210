"""The routes of the application that `akw ui` serves."""

import re
from unittest import mock

import uvicorn


def gather(home):
    home.akw("init")
    # The command runs in this process, so it may neither serve nor take over a signal.
    with mock.patch.object(uvicorn.Server, "run", autospec=True) as run, mock.patch("signal.signal"):
        home.akw("ui", "--no-open")
    server = run.call_args.args[0]
    for route in server.config.app.routes:
        path = re.sub(r"\{\w+:path\}", "**", route.path)
        path = re.sub(r"\{.*?\}", "*", path)
        if hasattr(route, "methods"):
            yield from (f"web {path}: {method}" for method in route.methods)
        else:
            yield f"web {path}/**: GET"  # A mounted folder of files.
