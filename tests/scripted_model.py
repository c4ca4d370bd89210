"""A model's API on loopback that plays a script, in Anthropic's form or OpenAI's."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ScriptedModel(ThreadingHTTPServer):
    """A step is text, a list of (tool, arguments), or a dict of `status`, `raw`, `sleep` or `cut`. The last stays."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.headers = ["Done."], [], []
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, *_):
        """A client that timed out has hung up."""

    @property
    def sent(self):
        return "\n".join(self.requests)


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server = self.server
        server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        server.headers.append(str(self.headers))
        step = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        special = step if isinstance(step, dict) else {}
        time.sleep(special.get("sleep", 0))
        said = special.get("cut", "" if special else step)
        text, calls = (said, []) if isinstance(said, str) else ("", said)
        shape = _anthropic if self.path.endswith("/messages") else _openai
        body = special.get("raw") or json.dumps(shape(text, calls, "cut" in special, len(server.requests[-1]) // 4))
        self.send_response(special.get("status", 200))
        for name, value in {"Content-Type": "application/json", "retry-after-ms": "5"}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())


def _anthropic(text, calls, is_cut, tokens):
    blocks = [
        {"type": "tool_use", "id": f"t{n}", "name": name, "input": given} for n, (name, given) in enumerate(calls)
    ]
    stop = "max_tokens" if is_cut else "tool_use" if calls else "end_turn"
    usage = {"input_tokens": tokens, "output_tokens": 20}
    return {
        "role": "assistant",
        "content": blocks or [{"type": "text", "text": text}],
        "stop_reason": stop,
        "usage": usage,
    }


def _openai(text, calls, is_cut, tokens):
    functions = [
        {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)} for name, given in calls
    ]
    listed = [{"id": f"t{n}", "type": "function", "function": each} for n, each in enumerate(functions)]
    choice = {
        "message": {"role": "assistant", "content": text, "tool_calls": listed},
        "finish_reason": "length" if is_cut else "stop",
    }
    return {"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 20}}
