"""The signs that stand for money, and the currencies that each may mean.

They come from the Unicode CLDR, by way of cldr.json. The languages' files add spellings that CLDR lacks.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

from shopbot_scrapy.vocabulary import words

_CLDR = json.loads(Path(__file__).with_name("cldr.json").read_text(encoding="utf-8"))
_ONLY_BEFORE = " {amount}"

CODES: frozenset[str] = frozenset(_CLDR["codes"].split())
THREE_DECIMALS: frozenset[str] = frozenset(_CLDR["three_decimals"].split())
GROUP_MARKS: str = _CLDR["group_marks"]
"""What locales put between thousands, other than a dot or a comma."""


class Signs(NamedTuple):
    currencies: dict[str, list[str]]
    after: frozenset[str]
    """Those that may follow a number: "R 250" is a price, and "205 R" a tyre."""
    longest: int


@cache
def signs() -> Signs:
    written = dict(entry.split(" = ") for entry in words("money.signs"))
    undotted = {sign.removesuffix("."): codes for sign, codes in _CLDR["signs"].items() if sign.count(".") > 1}
    table = {code: code for code in CODES} | _CLDR["signs"] | undotted | written
    currencies = {sign.removesuffix(_ONLY_BEFORE): codes.split() for sign, codes in table.items()}
    only_before = {sign.removesuffix(_ONLY_BEFORE) for sign in written if sign.endswith(_ONLY_BEFORE)}
    return Signs(currencies, frozenset(currencies.keys() - only_before), max(map(len, currencies)))


@cache
def hundredths() -> dict[str, str | None]:
    """The words for cents, each with the sign of the whole unit if it has only one."""
    entries = (entry.partition(" = ") for entry in words("money.hundredths"))
    return {word: sign or None for word, _, sign in entries}


def currencies_of(sign: str | None) -> list[str]:
    """
    >>> currencies_of("zł"), currencies_of("kr"), currencies_of("kg")
    (['PLN'], ['SEK', 'NOK', 'DKK', 'ISK'], [])
    """
    return signs().currencies.get(sign or "", [])
