"""What the words and the markup around an amount say about it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

from shopbot_scrapy.reading.page import Element, hides, markup_words
from shopbot_scrapy.vocabulary import Phrases, markup, phrases, words

STRUCK_TAGS = frozenset({"s", "del", "strike"})

_REMEMBERED = 4096
_AMOUNT = "{amount}"
_ROLES = {
    "prices.recommended": "recommended",
    "prices.current": "announced",
    "prices.former": "former",
    "prices.saving": "saving",
    "prices.recent_low": "recent_low",
    "shipping.threshold": "threshold",
    "shipping.charge": "shipping",
    "shipping.free": "free_shipping",
    "prices.instalment": "instalment",
    "prices.members": "conditional",
    "prices.multi_buy": "conditional",
    "prices.net": "conditional",
    "prices.other_offer": "conditional",
    "prices.unit_price": "unit",
    "prices.lowest": "lowest",
}
_MARKUP_ROLES = ("struck", "former", "current", "other", "style", "price")
_ONLY_IN_THE_SAME_ELEMENT = frozenset({"saving", "threshold", "shipping"})
_LEADS_TO_AMOUNT = re.compile(r"[\w+×][\s:：.(*]*$")
_FOLLOWS_AMOUNT = re.compile(r"[\s(（'’-]*[\w/+×~〜～]")
_RANGE_DASH = re.compile(r"\s*[-–—~〜～]\s*")
_QUANTITY = re.compile(r"\s*(?:\d+[.,]?\d*)?")


def _phrases_beside(other_side: str) -> Iterator[tuple[str, str]]:
    for key, role in _ROLES.items():
        for phrase in words(key):
            if other_side not in phrase:
                yield phrase.replace(_AMOUNT, ""), role


def _least_quantities() -> Iterator[tuple[str, str]]:
    """ "From 3 packs", whatever is counted."""
    for phrase in words("prices.lowest"):
        if phrase.endswith(_AMOUNT):
            yield phrase.replace(_AMOUNT, "{n} *"), "conditional"


_BEFORE = Phrases(chain(_phrases_beside(f"{_AMOUNT} "), _least_quantities()))
_AFTER = Phrases(_phrases_beside(f" {_AMOUNT}"))


@lru_cache(_REMEMBERED)
def role_before(text: str) -> str | None:
    """The role that the end of this text gives to the amount that follows it."""
    if not _LEADS_TO_AMOUNT.search(text):
        return None
    role = _BEFORE.match_end(text)
    if role == "lowest" and phrases("shipping.free").search(text):
        return "threshold"
    if role == "recent_low":  # "30 days" may as well be about returns, in an element of its own
        return _BEFORE.match_end(text.rstrip().rpartition("\t")[2])
    return role


@lru_cache(_REMEMBERED)
def role_after(text: str) -> str | None:
    """The role that the start of this text gives to the amount before it."""
    if not (start := _FOLLOWS_AMOUNT.match(text)):
        return None
    if unit_after(text):
        return "unit"
    if phrases("periods.month", "periods.week").match(phrases("prices.per").rest_after(text) or ""):
        return "instalment"
    role = _AFTER.match(text)
    return None if role in _ONLY_IN_THE_SAME_ELEMENT and start[0][:-1] not in ("", " ") else role


@lru_cache(_REMEMBERED)
def unit_after(text: str) -> str | None:
    """The measure of a unit price: "100 g" for " / 100 g"."""
    measure = phrases("prices.per").rest_after(text) or ""
    rest = phrases("prices.measures").rest_after(_QUANTITY.sub("", measure, count=1))
    return None if rest is None else " ".join(measure.removesuffix(rest).lower().strip(".").split())


def joins_a_range(gap: str) -> bool:
    """Whether the text between two amounts is a dash, or a word such as "to"."""
    return bool(_RANGE_DASH.fullmatch(gap) or phrases("prices.range").fullmatch(gap))


@cache
def _markup_roles() -> re.Pattern[str]:
    groups = (f"(?P<{role}>{'|'.join(markup(f'amounts.{role}'))})" for role in _MARKUP_ROLES)
    return re.compile(rf"\b(?:{'|'.join(groups)})\b")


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
def markup_cues(names_in_markup: str) -> frozenset[str | None]:
    names = names_in_markup.split()
    if len(names) > 1:
        return frozenset().union(*map(markup_cues, names))
    cues = frozenset(match.lastgroup for match in _markup_roles().finditer(markup_words(names_in_markup)))
    return cues & {"struck"} if "style" in cues and "price" not in cues else cues
