"""Amounts of money in text: finding them, reading their numbers, and naming their currency.

In the text given to `find_amounts`, a tab may stand for the edge of an inline element and a line feed for the edge of
a block. That is how cents in an element of their own are told from the next number.
"""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from shopbot_scrapy.reading.terms.currency_evidence import likely_currencies
from shopbot_scrapy.reading.terms.signs import CODES, GROUP_MARKS, THREE_DECIMALS, currencies_of, hundredths, signs
from shopbot_scrapy.vocabulary import words

if TYPE_CHECKING:
    from scrapy.http import TextResponse

DecimalMark = Literal[".", ","]

_MAX_DIGITS = 15
_GROUP_DIGITS = 3
_CENTS_DIGITS = 2
_GAP = " \t\n\xa0\u202f\u2009\u200e\u200f"
_REACH = 9
_LONGEST_REMEMBERED = 200

_NUMBER = re.compile(
    rf"""
    (?: \d{{1,3}} (?: [ \u2009’{GROUP_MARKS}] \d{{3}} (?!\d) )+ | \d+ )   # the whole part, perhaps in groups
    (?: (?: [.,٫] | [ ]?\t[ \t]*[.,] ) \d+                              # more groups, or the fraction
      | [ \t]* [.,] [ ]?\t[ \t]* \d{{2,3}} (?!\d)                         # the same, after a mark that ends an element
      | \n* [.,] \n+ \d\d (?=\n|$)                                       # cents in a block of their own
      | : \d\d (?= [ \t]* (?:kr|SEK) )                                  # 29:90 kr
      | \t [.,] \t \d (?!\d)                                            # one digit, after a mark on its own
    )*
    (?P<no_cents> [ \t]* [.,:] \t* [-–—]{{1,2}} )?                        # 34,-
    """,
    re.VERBOSE,
)
_NO_WHOLE_PART = re.compile(r"(?:[-–—]{1,2}\t*[.,][\t\n]*|(?<![.,)])[.,]|(?<=[\n$€£])\t*[.,]\t+)$")  # ",79" and "-,79"
_SPLIT_CENTS = re.compile(r"(?:[ ]?\t[ \t]*(?P<sign>[€$£])?|(?P<infix>€))\t*(?P<cents>\d\d)(?=[ ]?(?:[\t\n€]|$))")
_FEW_CENTS = re.compile(r"(?P<whole>\d\d?)(?:[.,](?P<part>\d))?")
_NEXT_WORD = re.compile(r"[ \t]*(¢|[^\W\d]+)(?![\w-])")
_PLAIN_NUMBER = re.compile(r"\d+(?:[.,]\d\d)?")
_DIGIT = re.compile(r"[0-9]")
_TO_NINES = bytes.maketrans(b"012345678", b"999999999")
_MARK = re.compile(r"[.,]")
_NOT_NUMERIC = re.compile(r"[^\d.,]")
_ENDS_IN_CENTS = re.compile(r"[.,]\d\d?$")


class Amount(NamedTuple):
    number: str
    """Digits with the dots and commas that the page shows."""
    sign: str | None
    """The currency's symbol or code as shown; None for a bare number."""
    start: int
    end: int
    in_cents: bool = False
    """Shown as "79p" is. That may also be a count of pages, so it needs more evidence than other amounts."""

    def value(self, decimal_mark: DecimalMark | None = None) -> Decimal | None:
        mark = self.number[-4:-3]
        if decimal_mark is None and mark in (".", ",") and currency_of(self.sign) in THREE_DECIMALS:
            decimal_mark = "." if mark == "." else ","  # "KWD 2.175" is about two dinars
        return parse_number(self.number, decimal_mark)


def find_amounts(text: str, *, bare: bool = False) -> list[Amount]:
    """The numbers that stand beside a currency sign, in order; with `bare`, the other numbers too.

    >>> [(amount.number, amount.sign) for amount in find_amounts("6 colours from $27.50, or 1 349,- kr")]
    [('27.50', '$'), ('1349', 'kr')]
    """
    if len(text) > _LONGEST_REMEMBERED:
        return _scan(text, bare)
    return [
        Amount(number.format(*_DIGIT.findall(text, start, end)), sign, start, end, in_cents)
        for number, sign, start, end, in_cents in _scan_shape(text.encode(errors="replace").translate(_TO_NINES), bare)
    ]


@lru_cache(maxsize=2**10)
def _scan_shape(shape: bytes, bare: bool) -> list[Amount]:
    """The cards of a list differ mostly in their digits, so each shape of text is scanned once."""
    return [amount._replace(number=amount.number.replace("9", "{}")) for amount in _scan(shape.decode(), bare)]


def _scan(text: str, bare: bool) -> list[Amount]:
    amounts: list[Amount] = []
    position = claimed = 0
    while match := _NUMBER.search(text, position):
        amount = _amount_at(text, match, claimed)
        position = amount.end
        if amount.sign:
            claimed = amount.end
        if amount.sign or bare:
            amounts.append(amount)
    return amounts


def _amount_at(text: str, match: re.Match[str], claimed: int) -> Amount:
    """The number with its cents and its sign. Text before `claimed` belongs to the previous amount."""
    number = _NOT_NUMERIC.sub("", match[0].replace("٫", ".").replace(":", ".")).rstrip(".,")
    (sign, start), end = _sign_before(text, match[0], match.start(), claimed), match.end()
    if not sign and (few := _FEW_CENTS.fullmatch(number)):
        if (word := _NEXT_WORD.match(text, end)) and word[1] in hundredths() and not text[start - 1 : start].isalpha():
            return Amount(f"0.{few['whole']:0>2}{few['part'] or ''}", hundredths()[word[1]], start, word.end(), True)
        if not few["part"] and (mark := _mark_before(text, start, claimed)) is not None:
            number, (sign, start) = f"0.{number}", _sign_before(text, match[0], mark, claimed)
    if (large := _in_words(text, number, end)) and (sign or _sign_after(text, large[1])[0]):
        number, end = large
    elif not match["no_cents"] and not _ENDS_IN_CENTS.search(number) and (cents := _SPLIT_CENTS.match(text, end)):
        own_sign = cents["sign"] or cents["infix"]
        if not (sign and own_sign):
            number += ("," if "." in number else ".") + cents["cents"]
            sign, end = sign or own_sign, cents.end()
    after, after_end = _sign_after(text, end)
    if after and not _leads_next_number(text, match.start(), end, after_end) and (not sign or after in CODES):
        sign, end = after, after_end
    return Amount(number, sign, start, end)


def _in_words(text: str, number: str, end: int) -> tuple[str, int] | None:
    """The digits and the end of an amount such as "12.8万", "3万9800" or "450 mil".

    The digits are only joined and padded, since `_scan_shape` does not know which they are.
    """
    if not (word := _multiplier().match(text, end)):
        return None
    whole, _, part = number.replace(",", ".").partition(".")
    zeros, rest = len(str(multiples()[word["word"]])) - 1, (word["rest"] or "").replace(",", "")
    rest += "000" * bool(word["thousands"])
    if len(part) > min(zeros, _CENTS_DIGITS) or len(rest) > zeros or (part and rest):
        return None
    return whole + (rest.zfill(zeros) if rest else part.ljust(zeros, "0")), word.end()


@cache
def multiples() -> dict[str, int]:
    """Words that multiply the number before them."""
    return {word: int(factor) for word, factor in (entry.split(" = ") for entry in words("money.multiples"))}


@cache
def _multiplier() -> re.Pattern[str]:
    """Not "k" or "l", nor a word that goes on to name something: "$9 mil spec"."""
    names = "|".join(sorted((word for word in multiples() if len(word) > 1 or not word.isascii()), reverse=True))
    rest = r"(?:(?<=[万萬만])[ \t]?(?P<rest>\d,\d{3}|\d{1,4})(?P<thousands>[千천])?)?"
    return re.compile(rf"[ \t]*(?P<word>{names}){rest}(?![a-zà-žа-я]| [a-z]{{4}}(?<! peso))")


def _mark_before(text: str, start: int, claimed: int) -> int | None:
    """Where the decimal mark starts, if the digits at `start` are cents with no whole part. "Blue,79" has none."""
    if text[start - 1 : start] not in ".,\t\n" or not (
        mark := _NO_WHOLE_PART.search(text, max(claimed, start - _REACH), start)
    ):
        return None
    return None if text[mark.start() - 1 : mark.start()].isalnum() else mark.start()


def _sign_before(text: str, number: str, start: int, claimed: int) -> tuple[str | None, int]:
    sign, reach = _closing_sign(text[max(claimed, start - _REACH) : start])
    is_model_name = sign is not None and reach == 1 and sign.isascii() and sign.isalpha()  # R50, but not R50.00
    return (None, start) if is_model_name and not _ENDS_IN_CENTS.search(number) else (sign, start - reach)


def _sign_after(text: str, end: int) -> tuple[str | None, int]:
    sign, reach = _opening_sign(text[end : end + _REACH])
    return sign, end + reach


@lru_cache(maxsize=2**12)
def _closing_sign(text: str) -> tuple[str | None, int]:
    """The sign that the text ends with, and how far from the end it starts."""
    edge = len(text.rstrip(_GAP))
    for first in range(max(0, edge - signs().longest), edge):
        sign = text[first:edge]
        if currencies_of(sign) and not (first and _is_one_word(text[first - 1], sign[0])):
            return sign, len(text) - first
    return None, 0


@lru_cache(maxsize=2**12)
def _opening_sign(text: str) -> tuple[str | None, int]:
    """The sign that the text starts with, and where it ends."""
    edge = len(text) - len(text.lstrip(_GAP))
    for last in range(min(len(text), edge + signs().longest), edge, -1):
        sign = text[edge:last]
        if sign in signs().after and not (text[last : last + 1].isalpha() and _is_one_word(sign[-1], text[last])):
            return sign, last
    return None, 0


def _is_one_word(left: str, right: str) -> bool:
    """Scripts without letter case put no spaces between words, so only cased letters and digits run together."""
    return all(letter.isdigit() or letter.lower() != letter.upper() for letter in (left, right))


def _leads_next_number(text: str, start: int, end: int, sign_end: int) -> bool:
    """In "pack of 6 € 12" the sign is the 12's; in "6 € 12 €" and "6 €, 12 left" it is the 6's."""
    window = text[sign_end : sign_end + _REACH]
    gap_after = window[: len(window) - len(window.lstrip(_GAP))]
    following = _NUMBER.match(text, sign_end + len(gap_after))
    if not following or "%" in text[following.end() : following.end() + 2]:
        return False
    to_next, to_first = _distance(gap_after), _distance(text[end:sign_end])
    if to_next != to_first:
        return to_next < to_first
    has_own_sign = _sign_after(text, following.end())[0] == text[end:sign_end].strip(_GAP)
    first_is_a_price = _ENDS_IN_CENTS.search(text[max(0, end - 3) : end]) or text[start - 1 : start] in "\t\n"
    return not has_own_sign and not (first_is_a_price and not _MARK.search(following[0]))


def _distance(gap: str) -> tuple[bool, bool, bool]:
    return "\n" in gap, "\t" in gap, any(letter in _GAP for letter in gap)


@lru_cache(maxsize=2**12)
def parse_number(number: str, decimal_mark: DecimalMark | None = None) -> Decimal | None:
    """A shown number's value. The shop's mark settles only what the number leaves open, as in "2.175".

    >>> parse_number("2.175", "."), parse_number("2.175", ","), parse_number("1 349,90"), parse_number("1.2.3")
    (Decimal('2.175'), Decimal('2175'), Decimal('1349.90'), None)
    """
    if len(number) <= _MAX_DIGITS and _PLAIN_NUMBER.fullmatch(number):
        return Decimal(number.replace(",", "."))
    number = _NOT_NUMERIC.sub("", number)
    mark = _evident_mark(number) or decimal_mark
    whole, _, fraction = number.rpartition(mark) if mark and mark in number else (number, "", "")
    groups = _MARK.split(whole)
    is_grouped_well = len(groups) == 1 or len(groups[-1]) == _GROUP_DIGITS
    if not is_grouped_well or not 0 < len("".join(groups) + fraction) <= _MAX_DIGITS:
        return None
    return None if _MARK.search(fraction) else Decimal(f"{''.join(groups)}.{fraction}")


def _evident_mark(number: str) -> DecimalMark | None:
    """The decimal mark that this number proves on its own."""
    marks = _MARK.findall(number)
    if not marks:
        return None
    last: DecimalMark = "." if marks[-1] == "." else ","
    if marks.count(last) > 1:
        return "," if last == "." else "."
    whole, _, fraction = number.partition(last)
    could_be_group = len(fraction) == _GROUP_DIGITS and 0 < len(whole) <= _GROUP_DIGITS and whole[0] != "0"
    return None if could_be_group and len(marks) == 1 else last


def learn_decimal_mark(numbers: Iterable[str]) -> DecimalMark | None:
    """The decimal mark that most of a shop's numbers prove; None when none does, and "2.175" is then 2175."""
    votes = Counter(filter(None, map(_evident_mark, numbers)))
    return votes.most_common(1)[0][0] if votes else None


def currency_of(sign: str | None, usual: str | None = None) -> str | None:
    """The currency that a sign names. `usual`, the shop's own, stands unless the sign rules it out."""
    candidates = currencies_of(sign)
    if not candidates or usual in candidates:
        return usual
    return candidates[0] if len(candidates) == 1 else None


def page_currency(response: "TextResponse", sign: str | None = None) -> str | None:
    """The currency that `sign`, or a bare number, means on this page; None if the page gives no evidence."""
    candidates = currencies_of(sign)
    if len(candidates) == 1:
        return candidates[0]
    return next(filter(None, likely_currencies(response, candidates or CODES, has_sign=bool(sign))), None)
