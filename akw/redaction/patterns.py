"""What secrets look like. Add a kind by adding a row; the tests pick up its example.

A pattern is compiled only when one of its lower-case `hints` is in the text, which keeps a hook quick.
Every pattern runs in time linear in the text: a repeat is bounded, or the match consumes what it scanned.
Examples are written in pieces so that secret scanners do not take them for real keys.
"""

import re
from collections.abc import Callable


class SecretPattern:
    """One kind of secret. The group named `secret` is replaced, or the whole match where there is none."""

    def __init__(
        self,
        kind: str,
        hints: str,
        regex: str,
        example: tuple[str, str],
        confirm: Callable[[re.Match[str]], bool] | None = None,
        gate: str = "",
    ) -> None:
        self.kind = kind
        self.hints = hints.split("|")
        self.regex = regex
        self.example = example  # The text before the secret, and the rest.
        self.confirm = confirm
        self.gate = gate  # For a slow pattern: a quick one that the lower-cased text must match first.


_TYPES_AND_KEYWORDS = frozenset(
    "str string bytes int bool boolean number text any object none null nil undefined true false yes no required "
    "optional await new not self this async function lambda const let var secretstr empty missing invalid expired "
    "write read inherit bearer basic varchar char u8 u16 u32 u64 i32 i64 uint32 uint64 int32 int64".split()
)


def _is_placeholder(value: str) -> bool:
    """Whether a value is a variable, a template slot or a mask, standing where a secret would."""
    if value.startswith(("[REDACTED:", "[private]", "${", "$(", "{{", "%(")) or not value.strip("*xX.•…-_ "):
        return True
    return bool(re.fullmatch(r"\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d)|<[^<>]+>|\{[\w.\[\]]*\}|%\w+%|%s", value))


def _looks_random(value: str) -> bool:
    """Whether the text changes between capitals, small letters and digits more often than words do."""
    classes = [(char.isupper(), char.isdigit()) for char in value if char.isalnum()]
    return sum(a != b for a, b in zip(classes, classes[1:], strict=False)) > len(classes) * 0.38  # noqa: RUF007


def _is_literal(match: re.Match[str]) -> bool:
    return not _is_placeholder(match["secret"])


def _is_random(match: re.Match[str]) -> bool:
    return _looks_random(match[0]) and not match[0].islower()


def _is_unlike_a_word(match: re.Match[str]) -> bool:
    """Whether a value that follows a telling word is no path, size, algorithm or ordinary word."""
    value = match["secret"]
    if _is_placeholder(value) or value.startswith(("/", "./", "~/", "-")):
        return False
    if re.fullmatch(r"[\d.,-]+[a-z]{0,7}|(?i:sha|md|base|utf|aes|rsa|argon|pbkdf|[hre]s)-?\d+[a-z-]*", value):
        return value.isdigit() and len(value) > 5
    return any(char.isdigit() or char in "!@#$%^&+" for char in value) or (len(value) > 15 and _looks_random(value))


def _is_a_named_password(match: re.Match[str]) -> bool:
    """Tell "password Tr0ub4dor" from "password reset_token2", a file's name or a hash's."""
    value = match["secret"]
    if re.search(r"[_=/]|\.[a-z]{1,4}$|^[a-z-]+\d?$|(?i:sha|argon|pbkdf|crypt)", value):
        return False
    return any(map(str.isalpha, value)) and _is_unlike_a_word(match)


def _is_quoted_secret(match: re.Match[str]) -> bool:
    """Tell `password = "hunter2"` from a placeholder, a type's name and the end of another string."""
    value = match["secret"]
    is_password = "pass" in match["key"].lower()
    if _is_placeholder(value) or value.lower() in _TYPES_AND_KEYWORDS or _is_working_folder(match):
        return False
    line = match.string[max(match.start("quote") - 200, 0) : match.start("quote")].rpartition("\n")[2]
    if line.count(match["quote"]) % 2 and value[0] in ") ,+;.]}%":
        return False  # The quote closes a string, as in `input("Password: ")`.
    return is_password or len(value) >= 6


def _is_working_folder(match: re.Match[str]) -> bool:
    return match["key"].lower() == "pwd" and match["secret"].startswith(("/", "~"))


def _is_bare_secret(match: re.Match[str]) -> bool:
    """Tell `DB_PASSWORD=hunter2` from code such as `token = get_token(user)` and from prose."""
    key = match["key"]
    value = match["secret"].rstrip(".,;)]}")
    if not value or _is_placeholder(match["secret"]) or _is_placeholder(value) or _is_working_folder(match):
        return False
    if value.lower() in _TYPES_AND_KEYWORDS or value.startswith(("/", "./", "~/", "[", "{", "(", "|", ">", "&str")):
        return value.startswith("/") and len(value) > 20 and _looks_random(value)
    is_password = "pass" in key.lower() or "pw" in key.lower()
    if value.isdigit():
        return len(value) >= (4 if is_password else 9)
    if re.match(r"[&*]?[A-Za-z_][A-Za-z_.:?]*\d{0,3}[A-Za-z_.]*(?:[(\[<]|!\()", value):
        # A call, a subscript or a generic type, unless it is a generated password with a bracket in it.
        return match["sign"] == "=" and key.isupper() and len(value) > 15 and _looks_random(value)
    if match["sign"] == "=" and key.isupper():
        return not re.match(r"(?:process\.env|os\.environ|settings|config)\.", value)
    if re.fullmatch(r"[A-Za-z_]\w*(?:\??\.[A-Za-z_]\w*)+[!?]?", value) and not _looks_random(value):
        return False
    if re.fullmatch(r"[A-Za-z_-]+", value):
        if re.search(r"(?i)pass|pw|token|secret|key|cred", value) and match["sign"].strip() != ":":
            return False  # Another variable: `password=password`.
        if len(value) > 15 and (_looks_random(value) or (value.islower() and value.isalpha())):
            return True
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n") and value == match["secret"]
        is_setting = match["sign"] == "=" or (match["sign"].strip() == ":" and ends_line)
        return is_password and is_setting and len(value) > 3
    return len(value) >= (4 if is_password else 8) and value.isascii()


def _is_basic_credential(match: re.Match[str]) -> bool:
    """Whether the text after "Basic" is `user:password` in base64."""
    import binascii

    try:
        decoded = binascii.a2b_base64(match["secret"] + "==")
    except binascii.Error:
        return False
    return b":" in decoded and decoded.isascii() and decoded.decode().isprintable()


_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"  # Also after a `\n` that is spelt out, as in JSON.
_NAMES = "pass|pwd|secret|token|key|credential|_auth"
_NAME = (
    r"(?P<key>(?i:pass(?:word|wd|phrase)|(?<=[_.-])pass|pwd|secret(?:_key_base)?|token|credentials?|_auth"
    r"|(?:api|access|secret|private|signing|encryption|master|account|license|auth|app|service_role)[_ -]?key)"
    r"(?:_[A-Z]{0,4}\d|_PROD|_DEV|_STAGING)?)"
)
_SIGN = (
    r"""(?:\\?["'`]\]?|\*\*)?(?P<sign>[ \t]{0,20}(?::[ \t]*(?:str|string)[ \t]*=|:=|=>|[:=：])(?![=:])[ \t]{0,20})"""
)
_ASSIGNED = rf"""(?:{_NAMES})\w{{0,24}}+[\\"'`\]*]{{0,3}}[ \t]{{0,20}}[:=：]"""
# How the long words end that say something about a password, such as "incorrect" or "compromised".
_DESCRIBING = r"(?:ed|ing|ble|less|ly|al|ent|ant|ect|ive|ory|ary|ure|ate|ete|ous|ic|ion|where|text|set|thing)$"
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
        "aws_secret",
        "aws|akia|asia",
        r"(?<![A-Za-z0-9/+_.-])[A-Za-z0-9/+]{40}(?![A-Za-z0-9/+=_-])",
        ("aws says ", _FILL + "/Tx4+Bq9"),
        _is_random,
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
        "url_password",
        "://",
        r"://[^\s:/\"'\[]{0,128}:(?P<secret>[^\s/\"]{1,512}|(?!\d+[/?#\"',)])[^\s@\"]{1,128})@(?=[\w\[$<{])",
        ("postgres://shop:", "s3cr@t-" + _FILL[:8] + "@db.internal/shop"),
        _is_literal,
    ),
    SecretPattern(
        "authorization",
        "authorization",
        r"""(?i)authorization\\?["']?\]?\s{0,4}[:=,]\s{0,4}\\?["'`]?(?:basic|bearer|token|apikey)[ \t]{1,4}"""
        r"(?P<secret>[\w~+/.=:|-]{6,})",
        ("Authorization: Bearer ", _FILL),
        _is_literal,
    ),
    SecretPattern(
        "authorization",
        "bearer ",
        r"(?i)\bbearer[ ]{1,4}(?P<secret>[\w~+/.=|-]{12,})",
        ("send Bearer ", _FILL),
        _is_unlike_a_word,
    ),
    SecretPattern(
        "authorization",
        "basic ",
        r"\bBasic (?P<secret>[A-Za-z0-9+/]{8,}={0,2})",
        ("send Basic ", "c2hvcDpodW50ZXIyMg=="),
        _is_basic_credential,
    ),
    SecretPattern(
        "cookie",
        "cookie:",
        r"(?i)\bcookie: ?(?P<secret>[\w.-]{1,64}=[^\n\"']{12,})",
        ("Cookie: ", "sid=" + _FILL),
    ),
    SecretPattern(
        "signature",
        "sig=|signature=",
        r"(?i)[?&](?:sig|x-amz-signature|x-goog-signature)=(?P<secret>[\w%+/=-]{20,})",
        ("https://files.example/a?sig=", _FILL),
    ),
    SecretPattern(
        "password",
        "curl |wget |http ",
        r"""(?:curl|wget|http) (?:(?!curl |wget |http )[^|;]){0,500}?(?<=\s)(?:-u|--user|-a)[ =]?["']?[\w.@-]{1,128}:"""
        r"""(?P<secret>[^\s"']+)""",
        ("curl -s -u shop:", "hunter2" + _FILL[:6]),
        _is_literal,
    ),
    SecretPattern(
        "password",
        "mysql|mariadb|sshpass|docker login|redis-cli",
        r"(?:(?:mysql|mariadb)[^\n|;]{0,200}? -p|(?:sshpass|docker login)[^\n|;]{0,200}? -p ?"
        r"|redis-cli[^\n|;]{0,200}? -a )(?P<secret>\"[^\"\n]{1,256}\"|'[^'\n]{1,256}'|(?!\d{1,5}:\d)[^\s\"']+)",
        ("mysql -u root -p", "hunter2" + _FILL[:6]),
        lambda match: not _is_placeholder(match["secret"].strip("\"'")),
    ),
    SecretPattern(
        "secret",
        _NAMES,
        _NAME + _SIGN + r"""[bru]?(?P<quote>\\?["'`])(?P<secret>(?:(?!(?P=quote))(?:\\.|[^\n]))++)"""
        r"""(?:(?P=quote)|$|(?=\n))""",
        ('{"password": "', 'correct horse battery"}'),
        _is_quoted_secret,
        _ASSIGNED,
    ),
    SecretPattern(
        "secret",
        _NAMES,
        _NAME + _SIGN + r"""(?P<secret>(?:[^\s"'`&;,]|[&;,](?!\s|$|[&;]|\w{1,30}=|(?<=;)\w{1,30} \w{1,30}=))++)""",
        ("SECRET_KEY=", "django-insecure-" + _FILL[:12]),
        _is_bare_secret,
        _ASSIGNED,
    ),
    SecretPattern(
        "secret",
        "--pass|-password |-token |-secret |-key ",
        r"""--[a-z-]{0,20}(?:password|passphrase|token|secret|api-key|access-key) +["']?(?P<secret>[^\s"'`]{4,})""",
        ("deploy --api-key ", _FILL),
        _is_unlike_a_word,
    ),
    SecretPattern(
        "password",
        "password '|identified by",
        r"(?i)(?:password|identified by) '(?P<secret>[^'\n]{1,256})'",
        ("CREATE USER shop WITH PASSWORD '", "correct horse'"),
        _is_literal,
    ),
    SecretPattern(
        "secret",
        "password|passphrase|secret|token|api key|access key",
        r"""(?i)\b(?:password|passphrase|secret|token|api key|access key)(?: for [\w.-]{1,40})? (?:is|was|to):? """
        r"""["'`]?(?P<secret>[^\s"'`()]{5,}[^\s"'`().,;:])""",
        ("the staging password is ", "hunter2" + _FILL[:6]),
        _is_unlike_a_word,
    ),
    SecretPattern(
        "password",
        "password |passphrase ",
        r"""(?i)\bpass(?:word|phrase) ["'`]?(?P<secret>[^\s"'`()]{7,}[^\s"'`().,;:!])""",
        ("I connected with the password ", "hunter2" + _FILL[:6]),
        _is_a_named_password,
    ),
    SecretPattern(
        "password",
        "password is ",
        r"(?im)\b(?:my|our|the)(?: \w{1,20})? password is (?P<secret>[a-z]{10,64})(?=[.,]?$|[.,] )",
        ("my password is ", "correcthorsebattery"),
        lambda match: not re.search(_DESCRIBING, match["secret"].lower()),
    ),
    SecretPattern(
        "password",
        "login|cred",
        r"(?i)\b(?:login|creds|credentials)(?: is| are|:) [\w.@-]{1,64} / (?P<secret>[^\s`]{6,})",
        ("login: etl / ", "hunter2" + _FILL[:6]),
        _is_unlike_a_word,
    ),
]
