"""The few keys of a learned file that a list of shops shows. Reading only these takes no Scrapy."""

import re

import msgspec
from msgspec import Struct

FORMAT_VERSION = 2
"""Version 2 only adds keys, so one schema reads both."""
SURE = 0.8
"""The least confidence at which a shop's lists are taken at their word."""
_VERY_SURE = 0.9


class _Versioned(Struct):
    version: int


class _Way(Struct):
    kind: str


class _Reader(Struct):
    confidence: float = 1.0


class ShopSummary(Struct, kw_only=True):
    home: str
    domain: str = "general"
    learned_at: str = ""
    ask: _Way
    read: _Reader | None = None


def confidence_word(confidence: float | None) -> str:
    if confidence is not None and confidence < SURE:
        return "unsure"
    return "sure" if (confidence or 0) >= _VERY_SURE else "fairly sure"


def decode_summary(text: str) -> ShopSummary:
    check_version(text)
    return msgspec.json.decode(text, type=ShopSummary)


def check_version(text: str) -> None:
    """Raises ValueError with the cause and its place."""
    try:
        version = msgspec.json.decode(text, type=_Versioned).version
    except msgspec.DecodeError as error:
        raise ValueError(_with_line_number(str(error), text)) from None
    if not 1 <= version <= FORMAT_VERSION:
        raise ValueError(
            f"it has format version {version}, and this ShopBot reads up to {FORMAT_VERSION}; upgrade ShopBot"
        )


def _with_line_number(message: str, text: str) -> str:
    """msgspec counts bytes, which a person's editor does not."""

    def line(place: re.Match[str]) -> str:
        breaks = text.encode().count(b"\n", 0, int(place[1]))
        return f"(line {breaks + 1})"

    return re.sub(r"\(byte (\d+)\)", line, message)
