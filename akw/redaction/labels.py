"""What a word says about a value near it."""

import re

from akw.redaction.hints import FOREIGN_PASSWORD

PASSWORD = "password"  # Chosen by a person, so it may be short.
SECRET = "secret"  # Made by a machine.
HINT = "hint"  # Often near a secret, and often not.
PUBLIC = "public"  # Looks random and is no secret.
ABOUT = "about"  # A fact about something, as in `password_file` and `token_type`.
NOTHING = ""


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PASSWORD_WORDS = _set("pw pwd pword passe passcode mdp clave pin psk creds credentials credential sandi")
_PASSWORD_ENDINGS = ("password", "passwords", "passwd", "passphrase", "pass", "pw", "masterauth")
_FOREIGN_ENDINGS = tuple(FOREIGN_PASSWORD)
_NOT_PASSWORDS = _set("pass bypass compass surpass overpass multipass")
_SECRET_WORDS = _set(
    "bearer authorization salt pepper pat dsn hmac jwt totp otp seed mnemonic appid fernet geheimnis secreto secreta "
    "segredo segreto secrète jeton clé cle chave chiave sleutel klucz nyckel anahtar llave recovery"
)
_SECRET_ENDINGS = ("secret", "secrets", "token", "apikey", "accesskey", "secretkey", "privatekey", "authkey", "privkey")
_FOREIGN_SECRET = (
    "schlüssel ключ токен секрет 密钥 秘钥 密鑰 金鑰 令牌 キー トークン 秘密鍵 シークレット 토큰 키".split()
)
_HINT_WORDS = _set(
    "key keys tokens pass auth authenticate authentication login logon signin sign signing signed unlock decrypt "
    "encrypt encryption cipher aes cookie admin root user username account wifi connect connection keystore "
    "secure license licence sig signature webhook rotate rotated code codes bot"
)
_SECRET_KEYS = _set(
    "api access secret private signing encryption master account license licence auth app application role client "
    "consumer shared preshared subscription deploy admin service webhook hmac jwt aes stream session write crypto"
)
_PASSWORD_OWNERS = _set("db wifi smtp mail ftp admin root user mysql redis proxy key")
_PUBLIC_KEYS = _set(
    "public pub publishable cache primary foreign sort partition idempotency object row host site unique dedup gpg "
    "recv lookup page next continuation pagination cancel cancellation design map storage"
)
_PUBLIC_WORDS = _set(
    "id ids uuid guid uid ulid cuid oid sid identifier sha md hash hashed hashes checksum digest integrity etag "
    "fingerprint thumbprint commit commits git rev revision revert reverted merge merged checkout cherry rebase head "
    "branch tree blob trace span request correlation nonce cursor public pubkey publickey certificate cert ssh ecdsa "
    "address contract transaction tx txid container image pod build version run job task checkpoint video chunk "
    "slug serial sku encoded decode decoded png jpeg gif cid gist sum shasum state kid sitekey"
)
_ABOUT_WORDS = _set(
    "name names file path dir url uri endpoint type kind length len size count min max ttl expiry expires timeout at "
    "header field label policy algorithm alg hasher encoder ref arn prefix format mode method provider regex pattern "
    "error message text hint placeholder host hostname email region database table column env var limit usage"
)
_QUALIFIERS = _set(
    "eu us local primary backup prod production dev staging test live old new value hex base b str string plain "
    "raw data"
)


def words_of(text: str) -> list[str]:
    """The words of some prose or code, in small letters. A blanked-out value counts as one word."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*|\x00+", text)]


def label_at(words: list[str], at: int) -> str:
    """What one word says, given the word before it."""
    word = words[at]
    before = words[at - 1] if at else ""
    if word in ("key", "keys", "token") and before in _PUBLIC_KEYS:
        return PUBLIC
    if word in ("key", "keys") and before in _SECRET_KEYS:
        return SECRET
    if word == "pass" and before in _PASSWORD_OWNERS:
        return PASSWORD
    if word == "id" and before in ("secret", "app"):
        return HINT  # Vault's and some APIs' word for a key.
    if word in _PUBLIC_WORDS:
        return PUBLIC
    if word in _ABOUT_WORDS:
        return ABOUT
    if word in _PASSWORD_WORDS or (word.endswith(_PASSWORD_ENDINGS) and word not in _NOT_PASSWORDS):
        return PASSWORD
    if word in _SECRET_WORDS or word.endswith(_SECRET_ENDINGS):
        return SECRET
    if word in _HINT_WORDS:
        return HINT
    if word.isascii():
        return PASSWORD if word.endswith(_FOREIGN_ENDINGS) else NOTHING
    if any(map(word.__contains__, FOREIGN_PASSWORD)):
        return PASSWORD
    return SECRET if any(map(word.__contains__, _FOREIGN_SECRET)) else NOTHING


def head_of(name: str) -> list[str]:
    """A name's words, up to the one that says what the thing is: `DB_PASSWORD_PROD` is a password."""
    words = words_of(name)
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    return words


def label_of_name(name: str) -> str:
    """What a variable's or a column's name says about its value."""
    words = head_of(name)
    if not words:
        return NOTHING
    return PASSWORD if words[-1] == "pass" else label_at(words, len(words) - 1)
