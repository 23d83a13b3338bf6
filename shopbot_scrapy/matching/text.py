"""Brings titles and queries to one spelling."""

import re
import unicodedata
from collections.abc import Iterable

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: scripts with no spaces between words

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_APOSTROPHE = re.compile(r"'(?<=[a-z]')(?=[a-z])")
_PLUS = re.compile(r"\+(?<=[\w+]\+)(?!\w)")
_LOOKALIKES = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "×": "x", "’": "'", "″": '"', "”": '"', "“": '"'}
    | dict.fromkeys("™®©", " ")
    | dict.fromkeys("‐‑–—−", "-")
)
_PLURAL = re.compile(r"(?<=\w[^aeiou])ies$|(?:(?<=ss|sh|ch)|(?<=\w\wx))es$|(?<=\w\w[^su])s$")


def fold(text: str) -> str:
    """Lower case, no accents, and the signs that belong to a name spelled out.

    >>> fold("L’Oréal™ S24+")
    'loreal s24 plus'
    """
    text = text.casefold()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text.translate(_LOOKALIKES)))
        text = unicodedata.normalize("NFC", text)
    if "'" in text:
        text = _APOSTROPHE.sub("", text).replace("''", '"')
    if "+" in text:
        text = _PLUS.sub(" plus ", text)
    return " ".join(text.replace("c#", "csharp").split())


def words_of(folded: str) -> list[str]:
    return _WORD.findall(folded)


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def singular(word: str) -> str:
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if word.endswith("s") else word


def any_phrase(phrases: Iterable[str]) -> str:
    """A regular expression for any of the phrases as whole words of folded text, the longest first."""
    spellings = {"[- ]?".join(map(re.escape, re.split("[- ]", fold(phrase)))) for phrase in phrases}
    return rf"(?<!\w)(?:{'|'.join(sorted(spellings, key=lambda s: (-len(s), s))) or '(?!)'})(?!\w)"
