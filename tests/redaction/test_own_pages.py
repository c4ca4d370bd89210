"""What akw itself writes must never look like a secret, or sync would refuse it."""

import pytest

from akw.redaction.redact import redact


@pytest.mark.parametrize(
    "text",
    [
        "The user said, in [[a#^turn-1|turn 1]]",
        "The password rule is in [[auth#Step2]], and in rotate-the-password-3fa9c1#^turn-12.",
    ],
)
def test_a_link_is_no_secret(text):
    assert redact(text) == text


def test_pages_about_passwords_and_tokens_hold_no_secret(home, akw):
    said = "Always rotate the database password and the API token"
    session = home.converse(said, "The secret key and password are rotated.", "7b1f4c9e-52d3-4a68-9e07-c3d8a1f6b250")
    (home.project / "password.py").write_text("token = None")
    proposal = home.json("propose", said, "--quote", said, "--file", "password.py", env=session.shell)
    akw("promote", proposal["path"])
    akw("plan", "create", "--title", "Rotate the password", "--name", "password", "--spec", said)
    akw("plan", "approve")
    akw("task", "create", "--title", "Replace the API token")
    akw("ledger", "add", "decision", "Keep the secret key", "--rationale", "It signs the token")
    akw("blackboard", "write", "overview", "The password and token are in `password.py`.")

    assert "like a secret" not in home.run("lint").stdout
