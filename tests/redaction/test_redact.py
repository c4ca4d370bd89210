import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from secret_samples import is_removed, samples

from akw.redaction.patterns import PATTERNS
from akw.redaction.redact import find_secrets, redact, redact_in_place

EXAMPLES = ["".join(pattern.example) for pattern in PATTERNS]
SECRETS = list(samples("secret", seed=1))
ORDINARY = [text for text, _ in samples("ordinary", seed=1)]
KNOWN_MISSES = ("Recovery codes:",)


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.kind)
def test_each_pattern_removes_its_example(pattern):
    redacted = redact(f"before\n{''.join(pattern.example)}\nafter")

    assert f"[REDACTED:{pattern.kind}]" in redacted
    assert "zq7lm2" not in redacted.lower()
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
        ("my number is<private>555", "my number is[private]"),
        ("my number is<private> 555", "my number is[private]"),
        ("std::deque<private> a", "std::deque<private> a"),
        ("a<private> b</private> c", "a[private] c"),
        ("List<private> a <private>b</private> c", "List<private> a [private] c"),
        ("a <private>List<private> b</private> c", "a [private] c"),
        ("List<private> a <private>never closed", "List<private> a [private]"),
        ('a <private why="x">never closed', "a [private]"),
        ("put it in `<private>` and `</private>`", "put it in `<private>` and `</private>`"),
        ("the <private> tag hides text", "the <private> tag hides text"),
    ],
)
def test_private_parts_are_removed(text, expected):
    assert redact(text) == expected


def test_the_labelled_secrets_are_removed():
    missed = [text for text, values in SECRETS if not is_removed(text, values)]

    assert [text for text in missed if not text.startswith(KNOWN_MISSES)] == []


def test_the_labelled_ordinary_texts_are_left_alone():
    assert [redact(text) for text in ORDINARY] == ORDINARY


@given(st.lists(st.sampled_from([text for text, _ in SECRETS] + ORDINARY), max_size=5), st.sampled_from(" \n,"))
def test_redacted_text_holds_no_secret_and_lines_can_keep_their_numbers(texts, gap):
    text = gap.join(texts)

    assert find_secrets(redact(text)) == []
    assert redact_in_place(text).count("\n") == text.count("\n")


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


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("- name: DB_PASS\n  value: {}", "pgs3cretval"),
        ('- name: DB_PASSWORD\n  value: "{}"\n- name: DB_HOST', "correcthorse"),
        ('{{"Key": "smtp.password", "Value": "{}"}}', "correcthorse"),
        ("ParameterKey=DbPassword,ParameterValue={}", "correcthorse"),
        ("user,password\nalice,{}", "Rabbit2021x"),
        ("user;password\nalice;{}", "dr4gonfly"),
        ("Use {} as the password for the test account", "Otter5591x"),
        ('Client("acct", "{}")  # auth token', "5d41402abc4b2a76" + "b9719d911017c592"),
        ("connect('ops', '{}'); // the admin password", "Otter5591"),
        ("For the API key, paste in {}", "5d41402abc4b2a76b9719d91"),
    ],
)
def test_a_secret_is_told_by_its_pair_its_column_or_its_comment(form, secret):
    assert redact(form.format(secret)) == form.format("[REDACTED:secret]")


@pytest.mark.parametrize(
    "text",
    [
        "Fixed the login bug in a3f9c2e1b7d04856",
        "Token refresh has been broken since `a3f9c2e1b7d04856c1d2`",
        "pick a3f9c2e1b7d04856 # refresh the auth token",
        'checkout("a3f9c2e1b7d04856")  # before the token',
        "- name: PASSWORD_FILE\n  value: dbpassfile",
        "- name: DB_PASS\n  value: ${DB_PASS}",
        "{ name: 'password', value: typed }",
        "the password html2text prints",
    ],
)
def test_a_commit_or_a_variable_near_a_secrets_name_stays(text):
    assert redact(text) == text
