"""The `model` fixture, a scripted model that akw is set to call. A test file takes it by assignment."""

import pytest
from scripted_model import ScriptedModel
from support import repository

from akw.blackboard.board import SECTIONS

KEY = "an-odd-key-of-no-known-shape"
SECRET = "ghp_" + "a1B2c3" * 6
FILL = [("update_blackboard", {"section": name, "content": f"On {name}, see main.go."}) for name in SECTIONS]

with_both_apis = pytest.mark.parametrize("model", ["anthropic", "openai"], indirect=True)


@pytest.fixture
def model(home, akw, request):
    provider = getattr(request, "param", "anthropic")
    repository(home.project, "main.go")
    with ScriptedModel() as server:
        home.environment |= {"AKW_PROVIDER": provider, f"{provider.upper()}_BASE_URL": server.address}
        home.environment |= {f"{provider.upper()}_API_KEY": KEY, f"{provider.upper()}_MODEL": "m"}
        yield server
        server.shutdown()
