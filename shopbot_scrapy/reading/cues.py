"""What the words and the markup around an amount say about it. The vocabulary is in prices.toml."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from shopbot_scrapy.reading.page import Element, hides, markup_words, word_lists

STRUCK_TAGS = frozenset({"s", "del", "strike"})

_REMEMBERED = 4096


class _Patterns(NamedTuple):
    before: re.Pattern[str]
    after: re.Pattern[str]
    markup: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    words = word_lists("prices")
    per, measures = ("|".join(words["unit"][key]) for key in ("per", "measures"))
    unit = rf"\s*\(?(?:{per})\s*(?P<unit>(?:\d+[.,]?\d*\s?)?(?:{measures}))\b"
    return _Patterns(
        before=re.compile(rf"(?<![^\W\u3040-\u9fff])(?:{_groups(words['before'])})[\s:：.(*]*$"),
        after=re.compile(f"{unit}|{_groups(words['after'])}"),
        markup=re.compile(rf"\b(?:{_groups(words['markup'])})\b"),
    )


def _groups(cues: dict[str, list[str]]) -> str:
    return "|".join(f"(?P<{role}>{'|'.join(patterns)})" for role, patterns in cues.items())


@lru_cache(_REMEMBERED)
def role_before(text: str) -> str | None:
    """The role that the end of this text gives to the amount that follows it."""
    match = _patterns().before.search(text.lower())
    return match.lastgroup if match else None


@lru_cache(_REMEMBERED)
def role_after(text: str) -> str | None:
    """The role that the start of this text gives to the amount before it."""
    match = _patterns().after.match(text.lower())
    return match.lastgroup if match else None


def unit_after(text: str) -> str | None:
    match = _patterns().after.match(text.lower())
    return match["unit"] if match else None


def element_cues(element: Element) -> frozenset[str | None]:
    get = element.get
    return _cues_of(element.tag, get("class"), get("data-testid"), get("style"), get("hidden"))


@lru_cache(_REMEMBERED)
def _cues_of(
    tag: str, classes: str | None, test_id: str | None, style: str | None, hidden: str | None
) -> frozenset[str | None]:
    cues = markup_cues(f"{tag} {classes or ''} {test_id or ''}")
    if tag in STRUCK_TAGS or "line-through" in (style or ""):
        cues |= {"struck"}
    return cues | {"hidden"} if hidden is not None or hides(classes, style) else cues


@lru_cache(_REMEMBERED)
def markup_cues(markup: str) -> frozenset[str | None]:
    names = markup.split()
    if len(names) > 1:
        return frozenset().union(*map(markup_cues, names))
    cues = frozenset(match.lastgroup for match in _patterns().markup.finditer(markup_words(markup)))
    return cues & {"struck"} if "style" in cues and "price" not in cues else cues
