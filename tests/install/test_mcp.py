import json
import tomllib

import pytest
from support import AKW


def test_install_registers_it_and_uninstall_leaves_no_trace(home, akw):
    held = {
        ".codex/config.toml": '# Mine\nmodel = "m"\n',
        ".gemini/settings.json": '{"a": 1}',
        ".claude/settings.json": "{}",
    }
    for name, text in held.items():
        (home.folder / name).parent.mkdir()
        (home.folder / name).write_text(text)
    akw("install")
    assert tomllib.loads((home.folder / ".codex/config.toml").read_text())["mcp_servers"]["akw"]["args"][0] == "mcp"
    assert not (home.folder / ".claude.json").exists()
    akw("install", "--mcp")
    assert json.loads((home.folder / ".claude.json").read_text())["mcpServers"]["akw"]["command"] == AKW
    assert not any(each["changes"] for each in home.json("install", "--mcp"))

    akw("uninstall")
    assert {name: (home.folder / name).read_text() for name in held} == held
    assert not (home.folder / ".claude.json").exists()


@pytest.mark.parametrize(
    "original",
    [
        '{"mcpServers":{"docs":{"command":"serve"}}}',
        '{"mcpServers":{}}',
        '{\r\n  "mcpServers": {\r\n  }\r\n}\r\n',
        '{"theme": "dark", "mcpServers": {}}\n',
        '{"theme": "dark"}',
        "{}",
        "",
    ],
)
def test_a_file_of_servers_comes_back_as_it_was(home, akw, original):
    path = home.folder / ".copilot/mcp-config.json"
    path.parent.mkdir()
    path.write_bytes(original.encode())

    akw("install", "--mcp")
    assert json.loads(path.read_text())["mcpServers"]["akw"]["command"] == AKW
    akw("uninstall")

    assert path.read_bytes() == original.encode()
