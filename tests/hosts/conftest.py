import pytest


@pytest.fixture
def host_folders(home, akw):
    """Every host's configuration folder, made so that the host counts as in use."""
    folders = [home.folder / name for name in (".claude", ".codex", ".gemini", ".config/opencode")]
    for folder in folders:
        folder.mkdir(parents=True)
    return folders
