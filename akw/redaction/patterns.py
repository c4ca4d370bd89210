"""Tokens that announce themselves by a prefix. Add a kind by adding a row; the tests pick up its example.

A pattern is compiled only when one of its lower-case `hints` is in the text, which keeps a hook quick.
Every pattern runs in time linear in the text: a repeat is bounded, or the match consumes what it scanned.
Examples are written in pieces so that secret scanners do not take them for real keys.
"""


class SecretPattern:
    """One kind of token. The group named `secret` is replaced, or the whole match where there is none."""

    def __init__(self, kind: str, hints: str, regex: str, example: tuple[str, str]) -> None:
        self.kind = kind
        self.hints = hints.split("|")
        self.regex = regex
        self.example = example  # The prefix, and the rest.


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # Also after a `\n` that is spelt out, as in JSON.
_FILL = "Zq7Lm2Xv9Rt4Kp8Wn3Yb6Hd1Fs5Jc0Ga"

PATTERNS = [
    SecretPattern(
        "private_key",
        "private key",
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]++|-(?!----(?:BEGIN|END) ))*+-----END [A-Z0-9 ]{0,50}-----"
        r"|(?:(?:[\s>]|\\[nr])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info): \S++|[A-Za-z0-9+/]++=++))*+)",
        ("-----BEGIN RSA ", f"PRIVATE KEY-----\n{_FILL}\n{_FILL}\n-----END RSA PRIVATE KEY-----"),
    ),
    SecretPattern(
        "aws_key", "akia|asia|abia|acca", r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}", ("AKIA", _FILL[:16].upper())
    ),
    SecretPattern(
        "github_token",
        "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_",
        r"gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{22,}",
        ("ghp_", _FILL + "Tx4B"),
    ),
    SecretPattern("gitlab_token", "glpat-|gldt-|glrt-", r"gl(?:pat|dt|rt)-[\w.-]{19,}\w", ("glpat-", _FILL)),
    SecretPattern("anthropic_key", "sk-ant-", r"sk-ant-[\w-]{16,}", ("sk-ant-", "api03-" + _FILL)),
    SecretPattern(
        "openai_key",
        "sk-",
        _START + r"sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{16,}|[\w-]{0,40}?[A-Za-z0-9]{20}[\w-]*)",
        ("sk-", "proj-" + _FILL),
    ),
    SecretPattern("slack_token", "xox|xapp-", r"(?:xox[a-z]|xapp)-[A-Za-z0-9-]{10,}", ("xoxb-", "1234567-" + _FILL)),
    SecretPattern(
        "webhook",
        "hooks.slack.com|/api/webhooks/",
        r"(?:hooks\.slack\.com/[a-z]+|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
        ("https://hooks.slack.com/services/", "T0000/B0000/" + _FILL),
    ),
    SecretPattern(
        "stripe_key",
        "k_live_|k_test_|whsec_",
        _START + r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}",
        ("sk_live_", _FILL),
    ),
    SecretPattern(
        "google_key",
        "aiza|ya29.|gocspx-",
        r"AIza[\w-]{30,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
        ("AIza", _FILL + "Tx4"),
    ),
    SecretPattern(
        "provider_key",
        "npm_|hf_|gsk_|xai-|pplx-|_v1_|shpat_|shpss_|lin_api_|ntn_|sbp_|dapi|glsa_",
        _START
        + r"(?:npm_|hf_|gsk_|xai-|pplx-|do[opr]_v1_|shpat_|shpss_|lin_api_|ntn_|sbp_|dapi|glsa_)[A-Za-z0-9]{30}\w*",
        ("npm_", _FILL + "Tx4B"),
    ),
    SecretPattern(
        "provider_key",
        "pypi-age|sg.|hvs.|age-secret-key-|dckr_pat_|tskey-",
        _START + r"(?:pypi-AgE|SG\.[\w-]{16,32}\.|hvs\.|AGE-SECRET-KEY-|dckr_pat_|tskey-)[\w-]{20,}",
        ("hvs.", _FILL),
    ),
    SecretPattern(
        "jwt",
        "eyj",
        r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%3D)|(?<=%20))eyJ[\w-]{8,}+\.[\w-]{2,}+(?:\.[\w-]*+){1,3}",
        ("eyJhbGciOiJIUzI1NiJ9.", "eyJzdWIiOiIxIn0." + _FILL),
    ),
    SecretPattern(
        "provider_key",
        "glptt-|pscale_|dp.pt.|dp.st.|pmak-|nrak-|sntry|sq0|atatt3|rubygems_|figd_|sb_secret_|xkeysib-|hvb.",
        _START + r"(?:glptt-|pscale_(?:tkn|pw|oauth)_|dp\.[ps]t\.|PMAK-|NRAK-|sntry[su]_|sq0(?:atp|csp)-|ATATT3"
        r"|rubygems_|figd_|sb_secret_|xkeysib-|hvb\.)(?=[\w.=-]{0,40}\d)[\w.=+/-]{21,}[\w=]",
        ("figd_", _FILL),
    ),
]
