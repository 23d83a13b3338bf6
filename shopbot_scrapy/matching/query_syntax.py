"""Takes exclusions ("-glass") and price limits ("under 20", "20-50 €") out of a typed query."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from shopbot_scrapy.matching.lexicon import LEXICON, Role, folded_words, grouped
from shopbot_scrapy.matching.text import SYLLABIC, fold, has_digit
from shopbot_scrapy.vocabulary import words

LONGEST_TYPED = 8  # words; a longer query was pasted from a title
LONGEST_PHRASE = 16  # characters, on either side of an amount
ANY_CURRENCY = "$"  # stands for a sign or a word that several currencies share

# A phrase in quotes, or a word that is no part number or its tail.
_EXCLUSION = re.compile(
    r"""(?<!\S)[-−](?:["“]([^"”]*\w[^"”]*)["”]|((?!0|\S*\d\S*-|\S*-\S*\d)\w+(?:['’-]\w+)*))(?!\S)"""
)
_TITLE_PUNCTUATION = re.compile(r"[|()\[\]]|\s[-–—/]\s|,\s")
_NUMBER = r"\d{1,3}(?:[.,\u00a0 ]\d{3})+(?:[.,]\d\d?)?(?!\d)|\d{1,12}(?:[.,]\d\d?)?(?![.,]?\d)"
_INSIDE_WORD = re.compile(rf"(?<=[^\W{SYLLABIC}])[^\W{SYLLABIC}]")
_JOINS = ("specs.joins", "titles.includes", "titles.without")
_SIGNS = {"at_most": ["< {n}", "<= {n}"], "at_least": ["> {n}", ">= {n}"], "between": ["{n} - {n}", "{n} ~ {n}"]}


class TypedQuery(NamedTuple):
    text: str
    excluded: tuple[str, ...] = ()
    min_price: Decimal | None = None
    max_price: Decimal | None = None
    currency: str | None = None


class _Limit(NamedTuple):
    start: int
    end: int
    kind: str
    amounts: list[re.Match[str]]


def parse_query(typed: str, may_be_long: bool = False) -> TypedQuery:
    """
    >>> tuple(parse_query("steel kettle -glass 20-50 €"))
    ('steel kettle', ('glass',), Decimal('20'), Decimal('50'), 'EUR')
    >>> parse_query("Alder Kettle (1.7 l) -Black").excluded
    ()
    """
    rest = " ".join(_EXCLUSION.sub("", typed).split())
    query = TypedQuery(rest, tuple(phrase or word for phrase, word in _EXCLUSION.findall(typed)))
    while has_digit(query.text) and (limit := next(_limits(query.text), None)):
        query = _with_limit(query, limit)
    is_pasted = len(query.text.split()) > LONGEST_TYPED or (query.excluded and _TITLE_PUNCTUATION.search(query.text))
    if is_pasted and not may_be_long:
        return TypedQuery(typed)
    return query


def _with_limit(query: TypedQuery, limit: _Limit) -> TypedQuery:
    amounts = sorted(map(_amount, limit.amounts))
    currency = _currency(limit.amounts)
    return TypedQuery(
        text=" ".join(f"{query.text[: limit.start].rstrip(', ')} {query.text[limit.end :]}".split()),
        excluded=query.excluded,
        min_price=query.min_price if limit.kind == "at_most" else amounts[0],
        max_price=query.max_price if limit.kind == "at_least" else amounts[-1],
        currency=query.currency if currency in (None, ANY_CURRENCY) else currency,
    )


def _limits(text: str) -> Iterator[_Limit]:
    """Ranges come first, for "from 20 to 50" also holds two single limits."""
    found = list(_amount_pattern().finditer(text))
    for amounts in [found[index : index + count] for count in (2, 1) for index in range(len(found) - count + 1)]:
        first, last = amounts[0].start(), amounts[-1].end()
        middle = [fold(text[amounts[0].end() : amounts[1].start()])] if len(amounts) == 2 else []
        ends = [(end, fold(text[last:end])) for end in _edges(text, last, last + LONGEST_PHRASE)]
        for start in _edges(text, first - LONGEST_PHRASE, first):
            before = fold(text[start:first])
            for end, after in reversed(ends):
                kind = _templates(bool(_currency(amounts))).get((before, *middle, after))
                if kind and _is_price(text, limit := _Limit(start, end, kind, amounts), bool(before or after)):
                    yield limit


def _edges(text: str, first: int, last: int) -> list[int]:
    return [at for at in range(max(first, 0), min(last, len(text)) + 1) if not _INSIDE_WORD.match(text, at)]


def _is_price(text: str, limit: _Limit, is_worded: bool) -> bool:
    """Without a currency it must end a clause: "under 20 kg", "sizes 40-44" and "women over 50" are no prices."""
    ahead, behind = fold(text[: limit.start]).split(), text[limit.end :].strip()
    if _currency(limit.amounts):
        return bool(ahead or behind)
    sense = LEXICON.senses.get(ahead[-1]) if ahead else None
    ends_a_clause = not behind or behind[0] == "," or fold(behind).split()[0] in folded_words(*_JOINS)
    return bool(ahead) and is_worded and ends_a_clause and not (sense and sense.role is Role.AUDIENCE)


def _amount(found: re.Match[str]) -> Decimal:
    """Three digits after a mark are thousands."""
    digits = re.sub(r"[.,\s](?=\d{3})", "", found["number"]).replace(",", ".")
    return Decimal(digits) * (1000 if found["thousands"] else 1)


def _currency(amounts: list[re.Match[str]]) -> str | None:
    signs = (sign for amount in amounts for sign in (amount["ahead"], amount["behind"]) if sign)
    return next((_currencies()[fold(sign)] for sign in signs if fold(sign) in _currencies()), None)


@cache
def _currencies() -> dict[str, str]:
    groups = grouped(_currency_entries())
    return {sign: code.upper() for code, signs in groups.items() for sign in signs}


def _currency_entries() -> list[str]:
    return [*LEXICON.currencies, *words("queries.currencies")]


@cache
def _amount_pattern() -> re.Pattern[str]:
    written = {sign for entry in _currency_entries() for sign in re.split("[:,] ", entry)}
    written |= {sign for sign in _currencies() if len(sign) > 1}  # "zl" will do for "zł", but not "d" for "đ"
    sign = "|".join(map(re.escape, sorted(written, key=lambda sign: (-len(sign), sign))))
    letter = rf"[^\W{SYLLABIC}]"
    return re.compile(
        rf"(?<!{letter})(?:(?P<ahead>{sign}) ?)?"
        rf"(?P<number>{_NUMBER})(?P<thousands>k)?"
        rf"(?: ?(?P<behind>{sign}))?(?!{letter})",
        re.IGNORECASE,
    )


@cache
def _templates(has_currency: bool) -> dict[tuple[str, ...], str]:
    """The words around the amounts, with the kind of limit that they make."""
    keys = {"at_most": ["at_most", "below"], "at_least": ["at_least", "above"], "between": ["between"]}
    listed = {kind: [one for key in own for one in words(f"queries.{key}")] for kind, own in keys.items()}
    if has_currency:  # without one, "Air Max 90" would be a limit
        listed = {kind: listed[kind] + words(f"specs.{kind}") if kind != "between" else listed[kind] for kind in keys}
    return {tuple(map(fold, one.split("{n}"))): kind for kind in keys for one in _SIGNS[kind] + listed[kind]}
