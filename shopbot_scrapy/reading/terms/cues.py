"""What the words and the markup around an amount say about it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain

from lxml import etree

from shopbot_scrapy.reading.pages.page import Element, elements_at, hides, markup_words, text_of
from shopbot_scrapy.reading.terms.stock import stock_from_text
from shopbot_scrapy.vocabulary import Phrases, markup, phrases, words

STRUCK_TAGS = frozenset({"s", "del", "strike"})
ICON_TAGS = ("img", "svg", "i")
CONDITIONS = frozenset({"members", "multi_buy", "net", "other_offer"})
"""The roles of a price that not everyone pays for one new unit."""

_REMEMBERED = 4096
_LONGEST_LABEL = 40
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
    **{f"prices.{role}": role for role in sorted(CONDITIONS)},
    "prices.approximate": "other",
    "prices.unit_price": "unit",
    "prices.lowest": "lowest",
}
_MARKUP_ROLES = ("struck", "former", "current", "selected", "shipping", "other", "style", "price")
_TELLING_ATTRIBUTES = frozenset({"data-testid", "style", "hidden", "title", "aria-label"})
_LEADS_TO_AMOUNT = re.compile(r"[\w+×/\u0900-\u0e7f](?:[\s:：.(*+]*|[)%] ?:\s*)$")
_FOLLOWS_AMOUNT = re.compile(r"[\s(（'’*-]*[\w/+×~〜～]")
_CLAUSE_END = re.compile(r"(?<=\w)\s*[(,;|]")
_SENTENCE_END = re.compile(r"[!|•·–—]| - ")
_WORDS = re.compile(r"[^\W\d]{3,}|\d\+|[\u2600-\u27bf\u2b50\U0001f300-\U0001faff]")  # stars and emoji too
_RANGE_DASH = re.compile(r"\s*[-–—~〜～]\s*")
_JUST_ONE = re.compile(r"\D*1\D*")
_COLUMN_HEADINGS = etree.XPath("ancestor::table[1]/descendant::tr[1][count(th) > 1]/*")
_EQUATION = re.compile(r"\b(10{0,3} ?[^\d\s=]+) ?=\s*$")
_QUANTITY = re.compile(r"\s*(?:\d+[.,]?\d*)?")


def _phrases_without(unwanted: str) -> Iterator[tuple[str, str]]:
    for key, role in _ROLES.items():
        for phrase in words(key):
            if unwanted not in phrase:
                yield phrase.replace(_AMOUNT, ""), role


def _least_quantities() -> Iterator[tuple[str, str]]:
    """As in "from 3 packs", whatever is counted."""
    for phrase in words("prices.lowest"):
        if phrase.endswith(_AMOUNT):
            yield phrase.replace(_AMOUNT, "{n} *"), "multi_buy"


_NO_CONDITION = phrases("shipping.free", "shipping.charge", "prices.payment")
_BEFORE = Phrases(chain(_phrases_without(f"{_AMOUNT} "), _least_quantities()))
_AFTER = Phrases(_phrases_without(f" {_AMOUNT}"))
_ON_EITHER_SIDE = Phrases(
    pair for pair in _phrases_without(_AMOUNT) if pair[1] in ("members", "multi_buy", "announced")
)


@lru_cache(_REMEMBERED)
def role_before(text: str) -> str | None:
    """The role that the end of this text gives to the amount that follows it.

    >>> role_before("Was: "), role_before("Any 2 for "), role_before("Free delivery from ")
    ('former', 'multi_buy', 'threshold')
    """
    if not _LEADS_TO_AMOUNT.search(text):
        return None
    role = _unless_for_one(_BEFORE.match_end(text) or _BEFORE.match_end(text.rstrip("\t +")), text)
    last_run = text.rstrip().rpartition("\t")[2]
    if role in CONDITIONS and phrases("shipping.free").search(last_run):
        return "free_shipping"  # the condition is that of the delivery
    opening = " ".join(last_run.split()[:2])
    if role is None and last_run.endswith((":", "：")) and phrases("shipping.charge").search(opening):
        role = "shipping"  # "Delivery to the UK:"
    if role in (None, "lowest", "shipping") and phrases("shipping.free").search(_SENTENCE_END.split(last_run)[-1]):
        return "other" if role is None and text.rstrip(" ").endswith("\t") else "threshold"
    if role == "free_shipping" and _BEFORE.match_end(text.split()[-1]) in ("threshold", "lowest"):
        return "threshold"  # "free over"
    if role == "recent_low":  # "30 days" may as well be about returns, in an element of its own
        return _BEFORE.match_end(last_run)
    return role


@lru_cache(_REMEMBERED)
def role_after(text: str) -> str | None:
    """The role that the start of this text gives to the amount before it."""
    if not _FOLLOWS_AMOUNT.match(text):
        return None
    if unit_after(text):
        return "unit"
    per = phrases("prices.per").rest_after(text)
    if per and phrases("periods.month", "periods.week").match(per):
        return "instalment"
    rest = phrases("prices.each").rest_after(per or text)
    clause = _CLAUSE_END.split(text, maxsplit=1)[0]
    return _unless_for_one(_AFTER.match(clause) or (_AFTER.match(rest) if rest else None), text)


def _unless_for_one(role: str | None, text: str) -> str | None:
    """The first step in a table of quantities, "1+", is the price."""
    return None if role == "multi_buy" and _JUST_ONE.fullmatch(text) else role


def is_all_label(text: str) -> bool:
    """Whether the text after an amount gives it a role, and says no more."""
    return _AFTER.fullmatch(text) is not None


@lru_cache(_REMEMBERED)
def condition_in(text: str) -> str | None:
    """The condition that a label names anywhere in it. One about delivery, paying or a percentage labels no price."""
    role = _unless_for_one(_ON_EITHER_SIDE.search(text), text)
    return None if role and (role == "announced" or _is_a_share(text) or _NO_CONDITION.search(text)) else role


def _is_a_share(text: str) -> bool:
    """As "10% off" is. With a colon, the text goes on to say what that comes to."""
    return "%" in text and not text.rstrip().endswith(":")


def role_in(text: str, adjacent: str | None) -> str | None:
    """The role of the `adjacent` words, unless those are "only" or the like and a condition stands further off."""
    return (condition_in(text) or adjacent) if adjacent in (None, "announced") else adjacent


@lru_cache(_REMEMBERED)
def says_something(text: str) -> frozenset[str]:
    """The text's words, if they might limit a price: any but "each", a percentage or news of stock."""
    if not (found := _WORDS.findall(text.lower())) or _is_a_share(text) or stock_from_text(text) != "unknown":
        return frozenset()
    return frozenset(() if phrases("prices.each").fullmatch(phrases("prices.per").rest_after(text) or text) else found)


@lru_cache(_REMEMBERED)
def unit_after(text: str) -> str | None:
    """The measure of a unit price: "100 g" for " / 100 g"."""
    measure = phrases("prices.per").rest_after(text)
    rest = phrases("prices.measures").rest_after(_QUANTITY.sub("", measure, count=1)) if measure else None
    return " ".join(measure.removesuffix(rest).lower().strip(".").split()) if measure and rest is not None else None


def unit_before(text: str) -> str | None:
    """The measure of a unit price that is written as "1 l = 7,99 €"."""
    equation = _EQUATION.search(text) if text.rstrip().endswith("=") else None
    return unit_after(f"/ {equation[1]}") if equation else None


@lru_cache(_REMEMBERED)
def joins_a_range(gap: str, before: str = "") -> bool:
    """Whether the text between two amounts is a dash or "to"; or "and", where "between" stands `before` the first."""
    if _RANGE_DASH.fullmatch(gap):
        return True
    return bool(phrases("prices.range").fullmatch(gap) or phrases("prices.between").match_end(f"{before} 0 {gap}"))


@cache
def _markup_roles() -> re.Pattern[str]:
    groups = (f"(?P<{role}>{'|'.join(markup(f'amounts.{role}'))})" for role in _MARKUP_ROLES)
    return re.compile(rf"\b(?:{'|'.join(groups)})\b")


def element_cues(element: Element) -> frozenset[str | None]:
    names = element.keys()
    if _TELLING_ATTRIBUTES.isdisjoint(names):  # the usual case, and each look-up in the tree takes time
        return _cues_of(element.tag, element.get("class") if names else None, None, None, None)
    get = element.get
    cues = _cues_of(element.tag, get("class"), get("data-testid"), get("style"), get("hidden"))
    label = (get("title") or get("aria-label")) if element.tag != "a" else None  # a link's label is the product's name
    return cues | {role} if label and len(label) <= _LONGEST_LABEL and (role := condition_in(label)) else cues


def icon_before(element: Element, record: Element) -> Element | None:
    """An icon in an amount's element, or just before it."""
    if element is record:
        return None
    before = element.getprevious()
    is_apart = before is None or (before.tail or "").strip() or (before.tag == "img" and element.getparent() is record)
    places = element if before is None or is_apart else (*element, before)
    return next((place for place in places if _is_icon(place)), None)


def _is_icon(element: Element) -> bool:
    """A style sheet may draw one in a span that has no text."""
    if element.tag == "span":
        return bool(len(element) or element.get("class")) and not text_of(element)
    return element.tag in ICON_TAGS and not (element.text or "").strip()


def column_cues(cell: Element) -> frozenset[str | None]:
    """By the heading of a table cell's column."""
    headings = elements_at(_COLUMN_HEADINGS, cell)
    row = cell.getparent()
    if row is None or len(headings) != len(row):
        return frozenset()
    heading = text_of(headings[row.index(cell)])
    return frozenset({role_in(heading, role_before(heading))} - {None})


def icon_cues(icon: Element) -> frozenset[str | None]:
    """By its name, or the label that stands in for it."""
    label = icon.get("alt") or icon.findtext("title") or ""
    role = condition_in(label) if len(label) <= _LONGEST_LABEL else None
    return element_cues(icon) & {"other", *CONDITIONS} | {role} - {None}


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
