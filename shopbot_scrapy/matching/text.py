"""Brings titles and queries to one spelling."""

import re
import unicodedata
from collections.abc import Iterable

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: scripts with no spaces between words
SYLLABIC = UNSPACED + "\uac00-\ud7af"  # with Hangul, whose spaces are optional

_PIECE = re.compile(rf"([^\W\d_{SYLLABIC}\u0900-\u097f]+|\d+(?:[.,]\d+)?|(?=\w)[{SYLLABIC}]|[\u0900-\u0963]+)")
_ASCII_PIECE = re.compile(r"([a-z]+|[0-9]+(?:[.,][0-9]+)?)")
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_APOSTROPHE = re.compile(r"'(?<=[a-z]')(?=[a-z])")
_PLUS = re.compile(r"\+(?<=[\w+]\+)(?!\w)")
_LOOKALIKES = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "×": "x", "’": "'", "″": '"', "”": '"', "“": '"'}
    | {"ي": "ی", "ك": "ک"}
    | {chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)}  # Arabic, Devanagari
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


def as_typed(folded: str, typed: str) -> str:
    """Gives words their accents back, which a literal search and a reader need."""
    originals = {fold(word): word for word in re.findall(r"[\w'’]+", typed)}
    return " ".join(originals.get(word, word) for word in folded.split())


def as_written(folded: str, text: str) -> str:
    """With the capitals that it has in the text: "16 GB" for "16 gb"."""
    found = re.search(re.escape(folded), text, re.IGNORECASE)
    return found[0] if found else folded


def words_of(folded: str) -> list[str]:
    return _WORD.findall(folded)


def split_pieces(folded: str) -> tuple[list[str], list[str]]:
    """The numbers and runs of letters, and the gap before each. In a script without spaces a piece is one character.

    >>> split_pieces("wh-1000xm5, 1.7 l")
    (['wh', '1000', 'xm', '5', '1.7', 'l'], ['', '-', '', '', ', ', ' ', ''])
    """
    parts = (_ASCII_PIECE if folded.isascii() else _PIECE).split(folded)
    return parts[1::2], parts[::2]


def squeeze(folded: str) -> str:
    """The text with nothing between its pieces, which is the same however a name is spaced."""
    return "".join(split_pieces(folded)[0]).replace(",", ".")


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def singular(word: str) -> str:
    return _PLURAL.sub(lambda ending: "y" if ending[0] == "ies" else "", word) if word.endswith("s") else word


def any_of(literals: Iterable[str]) -> str:
    """A regular expression that tries the longest first."""
    return "|".join(map(re.escape, sorted(literals, key=len, reverse=True)))


def any_phrase(phrases: Iterable[str]) -> str:
    """A regular expression for any of the phrases as whole words of folded text, the longest first."""
    spellings = {"[- ]?".join(map(re.escape, re.split("[- ]", fold(phrase)))) for phrase in phrases}
    return rf"(?<!\w)(?:{'|'.join(sorted(spellings, key=lambda s: (-len(s), s))) or '(?!)'})(?!\w)"
