"""Masks credentials in text before it is stored.

Only known shapes are masked, never what merely looks random, so commit ids and UUIDs stay. Every pattern starts at a
fixed word or a boundary and does not backtrack, which keeps the time linear.
"""

import re
from functools import cache
from importlib import import_module

MARKER = "[masked secret]"

# detect-secrets takes a fifth of a second to import, so it is asked only about words that start like one of its keys.
_DETECTORS = {
    "aws.AWSKeyDetector": "A3T|ABIA|ACCA|AKIA|ASIA",
    "azure_storage_key.AzureStorageKeyDetector": "AccountKey=",
    "discord.DiscordBotTokenDetector": r"[MNO][\w-]{23,25}\.",
    "github_token.GitHubTokenDetector": "gh[pousr]_",
    "gitlab_token.GitLabTokenDetector": "gl(?:pat|dt|ft|soat|rt|cbt|imt|ptt|agent|oas)-|GR1348941",
    "jwt.JwtTokenDetector": "eyJ",
    "mailchimp.MailchimpDetector": "[0-9a-f]{32}-us",
    "pypi_token.PypiTokenDetector": "pypi-Ag",
    "sendgrid.SendGridDetector": r"SG\.",
    "slack.SlackDetector": r"xox[abposr]-|https://hooks\.slack\.com/",
    "square_oauth.SquareOAuthDetector": "sq0csp-",
    "stripe.StripeDetector": "[rs]k_live_",
    "telegram_token.TelegramBotTokenDetector": r"\d{8,10}:",
    "twilio.TwilioKeyDetector": "SK[0-9a-f]{8}",
}
# Formats that are newer than the library's patterns. The lookahead spares names such as `hf_hub_download_to_folder`.
_NEWER_KEY = (
    r"(?:sk-|[rs]k_test_|whsec_|github_pat_|AIza|ya29\.|GOCSPX-|hf_|npm_|gsk_|xai-|pplx-|r8_|xapp-|dckr_pat_|"
    r"do[por]_v1_|shpat_|lin_api_|ntn_|sbp_|hvs\.|tvly-|nvapi-)(?=[\w-]{0,80}?[A-Za-z0-9]{16})[\w-]{20,}+"
)
# A word may follow an escape, as in a line of JSON or a URL.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D))"
_NEWER = re.compile(_WORD_START + _NEWER_KEY, re.ASCII)
_CANDIDATE = re.compile(rf"{_WORD_START}(?:{'|'.join(_DETECTORS.values())})(?:[\w+/=-]|\.(?=[\w-])){{12,}}+", re.ASCII)
_LONG_WORD = re.compile(r"[!-~]{20}")

_PRIVATE_KEY = re.compile(
    r"""
    (?:-{4,5}[ ]?BEGIN[ ][A-Z0-9 ]{0,30}PRIVATE[ ]KEY(?:[ ]BLOCK)?[ ]?-{4,5} | Private-Lines:[ ]\d{1,4})
    (?P<secret>(?:
        (?:[\s>"'+]|\\[nr])*+
        (?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,200}+ | [A-Za-z0-9+/=]{16,}+
           | [A-Za-z0-9+/=]++(?=(?:\s|\\[nr])*+(?:-{4}|=)))
    )++)
    """,
    re.VERBOSE,
)
# Up to the last "@", because people paste passwords without escaping them. After a port, a "/" starts the path.
_URL_PASSWORD = re.compile(r"://[^\s:/]{0,256}+:(?!\d{1,5}[/?#,\"'])(?P<secret>(?:(?!://)[^\s\"]){1,256})@(?=[\w\[])")
_AUTHORIZATION = re.compile(
    r"(?:bearer[ ]++(?=[\w.~+/-]{0,80}?\d|[\w.~+/-]{20})|authorization\W{1,8}+(?:bearer|basic|token)[ ]++)"
    r"(?P<secret>[\w~+/-](?:[\w~+/=-]|\.(?=\w)){7,}+)",
    re.ASCII | re.IGNORECASE,
)
_ASSIGNMENT = re.compile(
    r"""
    (?:(?P<password>pass(?:word|wd|phrase)|[_;]pwd|_pass|密码|口令)
       | secret | token | 密钥 | (?:api|access|secret|private|auth)[_ -]?key)
    (?:\\?["'`]\]?|\*\*)?[ \t]{0,40}+(?P<sign>:=|=>|=(?!=)|:(?!:)|：|是|为|(?<=[ ])is:?(?=[ ]))(?:\*\*)?[ \t]{0,40}+
    (?:(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){1,500}+)(?P=quote)
       | (?P<bare>(?:[!#-&(-+\--:<-\[\]-_a-~](?<!&(?=\w{1,40}=)))++))
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_COMMAND_LINE = re.compile(
    r"""(?:--(?:[a-z]{1,20}-)?(?:password|passphrase|token|api-key|secret)[ ]{1,8}+(?=["']|\S{0,200}?[\d@#%^&*!])
         | \bcurl\b[^\n]{0,300}?[ ](?:-u|--user)[ ]?["']?[\w.@-]{1,100}+:)
        (?P<quote>["'])?+(?P<secret>(?(quote)[^"'\n]{1,200}+|(?!-)[^\s"'`\\]++))""",
    re.VERBOSE | re.ASCII,
)
_HINTS = ("pass", "pwd", "secret", "token", "key", "密", "口令")
_PLACEHOLDER = re.compile(r"\$[A-Z_]+|\$?[{(].*|<.*|%\(?\w+\)?s?|[*x.…]+|\[masked.*", re.DOTALL)
_CODE = re.compile(
    r"[A-Za-z_][A-Za-z_.]*+\d{0,3}[(\[].*|[A-Za-z_]++(?:\.[A-Za-z_]\w*+)++\W*|[a-z_]*(?:password|passwd|pwd)[a-z_]*\)*|"
    r"(?:str|string|bytes|int|bool|none|null|nil|true|false|undefined|await|new|required|secretstr)\W*",
    re.IGNORECASE,
)


def mask(text: str) -> str:
    """`text` with a marker in the place of each credential. Masking it again changes nothing."""
    if "PRIVATE KEY" in text or "Private-Lines" in text:
        text = _PRIVATE_KEY.sub(_without_secret, text)
    if "://" in text and "@" in text:
        text = _URL_PASSWORD.sub(_without_secret, text)
    if _LONG_WORD.search(text):
        text = _CANDIDATE.sub(_without_key, _NEWER.sub(MARKER, text))
    if " --" in text or "curl" in text:
        text = _COMMAND_LINE.sub(_without_secret, text)
    lowered = text.lower()
    if "bearer" in lowered or "authorization" in lowered:
        text = _AUTHORIZATION.sub(_without_secret, text)
    if any(hint in lowered for hint in _HINTS):
        text = _ASSIGNMENT.sub(_without_value, text)
    return text


def mask_field(name: str, value: str) -> str:
    """A value in structured data, where its name may be all that gives it away."""
    named = _ASSIGNMENT.search(f'{name[-40:]}="{value[:400].replace(chr(34), "")}"') if value else None
    return MARKER if named and named.start() < len(name[-40:]) and _is_secret(named) else mask(value)


def _without_secret(found: re.Match[str]) -> str:
    return found[0] if _PLACEHOLDER.fullmatch(found["secret"]) else _marked(found, "secret")


def _without_key(found: re.Match[str]) -> str:
    return MARKER if any(pattern.match(found[0]) for pattern in _library_patterns()) else found[0]


def _without_value(found: re.Match[str]) -> str:
    return _marked(found, "quoted" if found["quote"] else "bare") if _is_secret(found) else found[0]


def _is_secret(assignment: re.Match[str]) -> bool:
    """Code and prose put many things after "password" and "token" that are neither."""
    value = assignment["quoted"] or assignment["bare"].rstrip(".")
    if not value or _PLACEHOLDER.fullmatch(value) or (assignment["bare"] and _CODE.fullmatch(value[:200])):
        return False
    has_digit = any(map(str.isdigit, value))
    if not assignment["password"]:
        return " " not in value and ((len(value) >= 8 and has_digit) or (len(value) >= 20 and value.isalpha()))
    if assignment["quote"] or "=" in assignment["sign"] or has_digit or any(sign in value for sign in "@#$%^&*"):
        return True
    ends_line = assignment.string[assignment.end() : assignment.end() + 1] in ("", "\r", "\n")
    return assignment["sign"] in (":", "：") and ends_line


def _marked(found: re.Match[str], group: str) -> str:
    return found.string[found.start() : found.start(group)] + MARKER + found.string[found.end(group) : found.end()]


@cache
def _library_patterns() -> list[re.Pattern[str]]:
    """Only the detectors' patterns are used. Their own checks would send a key to its provider."""
    names = (name.split(".") for name in _DETECTORS)
    detectors = (getattr(import_module(f"detect_secrets.plugins.{module}"), name) for module, name in names)
    return [pattern for detector in detectors for pattern in detector.denylist]
