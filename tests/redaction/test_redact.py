import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from akw.redaction.patterns import PATTERNS
from akw.redaction.redact import redact

EXAMPLES = ["".join(pattern.example) for pattern in PATTERNS]
TELLTALES = ("Zq7Lm2", "correct horse", "c2hvcDpodW50")


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.kind)
def test_each_pattern_removes_its_example(pattern):
    redacted = redact(f"before\n{''.join(pattern.example)}\nafter")

    assert f"[REDACTED:{pattern.kind}]" in redacted
    assert not any(telltale.lower() in redacted.lower() for telltale in TELLTALES)
    assert (redacted[:7], redacted[-6:]) == ("before\n", "\nafter")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "refresh_token = get_refresh_token(user)",
        "token: Optional[str]",
        "sqlite:///data/app.db",
        "commit 83c9e23495f7884101fbe208ab1e56f06691139b on aws",
        "session token id 928bc47b-5f0e-4a3c-9d1e-0123456789ab",
        "password = os.environ['DB_PASSWORD']",
        "API_KEY=${API_KEY}",
        "connect(password=password, token=self.token)",
        "max_tokens: 4096",
        "the password is wrong",
        "my password is incorrect. The admin password is compromised.",
        "password hashing, password reset_token2, password argon2id, password SHA-256d, password views2.py",
        "the login is admin / staff-only",
        "Use Bearer authentication and Basic auth",
        "http://localhost:8000/users/@me",
        "pip install scikit-learn task-queue-with-a-very-long-name",
        'input("Password: ")',
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b\n<private>c</private>d</Private> e", "a [private] e"),
        ("a <private>never closed", "a [private]"),
        ("the `<private>` tag hides text", "the `<private>` tag hides text"),
    ],
)
def test_private_parts_are_removed(text, expected):
    assert redact(text) == expected


@given(st.text(max_size=30), st.sampled_from(EXAMPLES), st.text(max_size=30), st.sampled_from(" \n\t"))
def test_a_secret_is_removed_wherever_it_stands(before, example, after, gap):
    assert "Zq7Lm2" not in redact(before + gap + example + gap + after)


@pytest.mark.parametrize(
    "text",
    [
        "Connected using password Zq7Lm2xw9Lk.",
        "I logged in with password `Zq7Lm2!P2xw9`",
        "my db password is zqlmcorrecthorse, thanks",
        "login: etl / Zq7Lm2Winter!",
    ],
)
def test_a_password_in_a_sentence_is_removed(text):
    assert not re.search("Zq7Lm2|zqlm", redact(text))
