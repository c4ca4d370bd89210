"""Run the real Copilot CLI, offline and with no login, through the checks of `real_qwen.py`.

python tests/real_copilot.py CLIENTS_FOLDER MOCK_MODEL.py
"""

import json
import sys
from functools import partial

from real_hosts import URL, main
from real_qwen import Client, beside_the_mock, step
from real_rules import SUBAGENTS_TASK

OWN_SERVERS = {"mcpServers": {"own": {"command": "true", "args": [], "tools": []}}}
COPILOT = Client(
    "copilot",
    command=lambda modules: [min(modules.glob("@github/copilot-linux-*/copilot")), "--allow-all", "--trust-folder"],
    variables={
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": URL,
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_API_KEY": "not-a-key",
        "COPILOT_MODEL": "claude-sonnet-4.5",
    },
    settings={".copilot/mcp-config.json": json.dumps(OWN_SERVERS, indent=2)},
    run=lambda line: step("bash", command=line, description="Run it"),
    write=lambda path, line: step("create", path=str(path), file_text=line),
    read=lambda path: step("view", path=str(path)),
    delegate=lambda name: step(
        "task", name="help", description="Help", prompt=SUBAGENTS_TASK, agent_type=name, mode="sync"
    ),
)

if __name__ == "__main__":
    sys.exit(main(partial(beside_the_mock, COPILOT), ["@github/copilot"]))
