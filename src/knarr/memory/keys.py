"""The key that decides whether two statements are the same memory.

Two keys for one meaning cost a duplicate. One key for two meanings loses a memory. So only wording that cannot
matter is dropped, and whatever a file name cannot show goes into a digest.
"""

import hashlib
import re
import unicodedata

from knarr.memory.patterns import CJK, any_of, either, straighten

LONGEST_KEY = 80
_LONGEST_KEY_BYTES = 240  # File systems allow 255, and the file needs an extension.
_DIGEST_LENGTH = 10

_PREAMBLE = any_of("""
    please, kindly, always, from now on, going forward, remember (?:that|to),
    请(?![求假])你?, 以后, 今后, 从现在开始, 记住
""")
_LEADING_PREAMBLE = either(rf"^(?:{_PREAMBLE} ?)+(?=.)")
_TRAILING_COURTESY = either(rf" {any_of('please, thanks, thank you, from now on, going forward, 谢谢')}$")
_LEADING_NEGATION = re.compile(r"^(we |i |you )?(?:do not ever|do not|never ever)\b")
_LEADING_CHINESE_NEGATION = re.compile(r"^(?:千万|永远|绝对)?(?:不要|别(?![人的名处]))")
_CONTRACTIONS = {"dont": "do not", "don't": "do not", "doesn't": "does not", "can't": "cannot", "won't": "will not"}

_CLOSING_MARK = re.compile(r"[\"`”」](?=[.!?:;)])")  # Otherwise the stop after it would count as a word.
_BREAKS = re.compile(r"[\s\"`“”「」。、…—]+|(?<!\d),|,(?!\d)")
_CJK_PUNCTUATION = re.compile(rf"(?<=[{CJK}])[!?:;]")
_CJK_SPACING = re.compile(rf"(?<=[{CJK}]) | (?=[{CJK}])")
_JOINED_WORDS = re.compile(r"(?<=[a-z])'(?=[a-z])")
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def key_of(text: str) -> str:
    """A readable, file-name-safe slug, equal for trivial rewordings and different when the meaning may differ."""
    canonical = _canonical(text)
    slug = "-".join("".join(c if _is_readable(c) else " " for c in canonical.casefold()).split())
    says_it_all = slug.replace("-", " ") == canonical
    if slug and says_it_all and _fits(slug) and not _WINDOWS_DEVICE.fullmatch(slug):
        return slug
    digest = hashlib.sha256(canonical.encode(errors="surrogatepass")).hexdigest()[:_DIGEST_LENGTH]
    slug = slug[:LONGEST_KEY]
    while not _fits(f"{slug}-{digest}"):
        slug = slug[:-1]
    return f"{slug.rstrip('-')}-{digest}".lstrip("-")


def _canonical(text: str) -> str:
    # NFKC would turn 10² into 102, so only the full-width forms are folded.
    text = "".join(unicodedata.normalize("NFKC", c) if "！" <= c <= "～" else c for c in text)
    text = _CJK_PUNCTUATION.sub(" ", straighten(unicodedata.normalize("NFC", text)))
    words = _BREAKS.split(_CLOSING_MARK.sub("", text))
    text = " ".join(filter(None, map(_canonical_word, words)))
    text = _TRAILING_COURTESY.sub("", _LEADING_PREAMBLE.sub("", text))
    text = _LEADING_NEGATION.sub(r"\1never", text)
    text = _LEADING_CHINESE_NEGATION.sub("不要", text)
    return _CJK_SPACING.sub("", text)


def _canonical_word(word: str) -> str:
    word = word.lstrip("('").rstrip(".!?:;)'") or word  # A symbol on its own, as in "git add .", means something.
    if word.startswith("-"):
        return word  # -r and -R are different options.
    word = word.casefold()
    return _JOINED_WORDS.sub("", _CONTRACTIONS.get(word, word))


def _is_readable(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def _fits(key: str) -> bool:
    return len(key) <= LONGEST_KEY and len(key.encode()) <= _LONGEST_KEY_BYTES
