"""Cheap checks for whether a text is worth a finder's time. Every hook runs them, so they compile little."""

import re

from akw.redaction.patterns import PATTERNS
from akw.substrings import Substrings

# "Password" in other languages, as stems that are looked for anywhere in a word.
FOREIGN_PASSWORD = (
    "passwort kennwort contraseña contrasena senha wachtwoord hasło haslo lösenord passord adgangskode salasana "
    "jelszó heslo şifre parola khẩu "
    "парол κωδικ 密码 密碼 口令 パスワード 暗証番号 비밀번호 암호 पासवर्ड รหัสผ่าน סיסמ المرور"
).split()
_NAME_STEMS = ["pass", "pw", "secret", "token", "key", "cred", "auth", "psk", "pin", *FOREIGN_PASSWORD]
_DIGITS_AND_SYMBOLS = frozenset("0123456789!@#$%^&")
_SIGN = (
    r"""[\w.-]{0,24}+(?:\\?["'`]\]?|\*\*)?[ \t]{0,20}+"""
    r"(?::[ \t]*&?[sS]tr(?:ing)?[ \t]*=|:=|=>|<-|===?|[:=：](?!:))"
)
_PAIR = r"""(?:name|key)["']? ?[:=] ?["']?([\w./-]++)["']?[\s,]++["']?(?:parameter)?value["']? ?[:=]"""
_PAIR_CHARS = 140

# What each rule in `syntax.py` needs.
SYNTAX = (
    "://",
    "@tcp(",
    "authorization",
    "basic ",
    "cookie:",
    "identified ",
    "password ",
    "password>",
    "passphrase ",
    "chpasswd",
    "sudo -s",
    ":5432:",
    ":*:",
    "pin is ",
    "--pass",
)

# The options after which a program takes a password. One that ends in `+` has the password joined to it.
PASSWORD_OPTIONS = {
    "mysql": "-p+",
    "mysqldump": "-p+",
    "mysqladmin": "-p+",
    "mariadb": "-p+",
    "7z": "-p+",
    "unrar": "-p+",
    "sshpass": "-p -p+",
    "docker login": "-p",
    "podman login": "-p",
    "registry login": "-p",
    "az login": "-p",
    "oc login": "-p",
    "cf login": "-p",
    "twine": "-p",
    "mongo": "-p",
    "mongosh": "-p",
    "mongodump": "-p",
    "mongorestore": "-p",
    "cqlsh": "-p",
    "redis-cli": "-a",
    "sqlcmd": "-P",
    "zip": "-P",
    "unzip": "-P",
    "ipmitool": "-P",
    "mosquitto_pub": "-P",
    "mosquitto_sub": "-P",
    "ldapsearch": "-w",
    "ldapadd": "-w",
    "ldapmodify": "-w",
    "openssl": "-k",
    "ssh-keygen": "-N -P",
    "keytool": "-storepass -keypass",
}
# The options after which a program takes a user's name, a separator and a password.
ACCOUNT_OPTIONS = {
    "curl": ("-u --user --proxy-user", ":"),
    "http": ("-a --auth", ":"),
    "smbclient": ("-U", "%"),
    "sqlplus": ("sqlplus", "/"),
}
_PROGRAMS = {f"{name} ": name for name in (*PASSWORD_OPTIONS, *ACCOUNT_OPTIONS)}
_PREFIXES = [hint for pattern in PATTERNS for hint in pattern.hints]
_EVERY_HINT = Substrings([*_PREFIXES, *_NAME_STEMS, *SYNTAX, *_PROGRAMS])


def found_in(lowered: str) -> set[str]:
    """The hints that a text holds: tokens' prefixes, the stems of names, pieces of syntax, and programs."""
    return _EVERY_HINT.found_in(lowered)


def assignment_signs(lowered: str, hinted: set[str]) -> list[tuple[int, int]]:
    """For each name such as `api_key` that a `:` or `=` follows, where its stem starts and where the sign ends."""
    if ":" not in lowered and "=" not in lowered and "：" not in lowered and "<-" not in lowered:
        return []
    signs = {}
    for stem in filter(hinted.__contains__, _NAME_STEMS):
        at = lowered.find(stem)
        while at >= 0:
            sign = re.compile(_SIGN).match(lowered, at + len(stem))
            if sign:
                signs[sign.end()] = at
            at = lowered.find(stem, at + len(stem))
    return [(stem_start, end) for end, stem_start in sorted(signs.items())]


def paired_signs(lowered: str) -> list[tuple[int, int, int]]:
    """For each pair such as `name: DB_PASS, value: …`, the start and end of the name, and where the last sign ends."""
    pairs = []
    at = lowered.find("value")
    while at >= 0:
        start = max(at - _PAIR_CHARS, 0)
        is_assigned = lowered[at + 5 : at + 9].lstrip("\"' ").startswith((":", "="))
        if is_assigned and any(map(lowered[start:at].__contains__, _NAME_STEMS)):
            for pair in re.compile(_PAIR).finditer(lowered, start, at + 9):
                if pair.end() > at:
                    pairs.append((pair.start(1), pair.end(1), pair.end()))
        at = lowered.find("value", at + 5)
    return pairs


def programs_in(text: str, hinted: set[str]) -> list[str]:
    """The programs named in a text that can be given a password on the command line."""
    return [name for hint, name in _PROGRAMS.items() if hint in hinted and hint in text]


def unusual_words(text: str) -> list[str]:
    """The words of a text that are long enough to be a secret, and are not just a few letters."""
    return [word for word in text.split() if len(word) > 5 and (len(word) > 15 or not word.isalpha())]


def is_odd(word: str) -> bool:
    """Whether an unusual word has digits or symbols, or is long and has many capitals."""
    if not _DIGITS_AND_SYMBOLS.isdisjoint(word):
        return True
    return len(word) > 15 and not word.islower() and sum(map(str.isupper, word)) > 3
