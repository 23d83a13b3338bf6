"""Writes the table of currency signs and number formats, from Babel's copy of the Unicode CLDR.

    python training/currency_signs.py

Loading every locale takes seconds, which a search cannot spare, so the table is made ahead. Run this again when a new
release of Babel brings a new currency.
"""

import json
from collections import defaultdict
from pathlib import Path

from babel import Locale
from babel.core import get_cldr_version
from babel.localedata import locale_identifiers
from babel.numbers import get_currency_precision, get_territory_currencies

TABLE = Path(__file__).parents[1] / "shopbot_scrapy" / "reading" / "terms" / "cldr.json"
INVISIBLE = "\u200b\u200e\u200f"
ALSO_WORDS = {"ALL", "AMD", "BSD", "CUP", "CVE", "MOP", "NAD", "NIO", "SCR", "SOS", "TOP", "den"}
"""Beside a number in a shop, these are more often something else: "AMD 7600", "20 den"."""


def is_distinct(sign: str) -> bool:
    """A letter or two could be a size or a unit. The languages' files list those that shops do use, such as "kr"."""
    letters = sign.rstrip(".")
    is_short = len(letters) == 1 or (len(letters) == 2 and (letters.isascii() or letters.isupper()))
    return bool(sign) and sign not in ALSO_WORDS and not (letters.isalpha() and is_short)


def main() -> None:
    signs: dict[str, set[str]] = defaultdict(set)
    codes, group_marks = set(), set()
    for locale in map(Locale.parse, locale_identifiers()):
        group_marks |= {symbols["group"] for symbols in locale.number_symbols.values() if "group" in symbols}
        for code in get_territory_currencies(locale.territory or ""):
            codes.add(code)
            for symbols in (locale.currency_symbols, Locale("root").currency_symbols):
                sign = symbols.get(code, code).strip(INVISIBLE).replace("\u202f", " ")
                if sign != code and is_distinct(sign):
                    signs[sign].add(code)
    table = {
        "source": f"Unicode CLDR {get_cldr_version()}, under the Unicode License, by training/currency_signs.py",
        "codes": " ".join(sorted(codes - ALSO_WORDS)),
        "three_decimals": " ".join(sorted(code for code in codes if get_currency_precision(code) == 3)),
        "group_marks": "".join(sorted(group_marks - {".", ","})),
        "signs": {sign: " ".join(sorted(signs[sign])) for sign in sorted(signs)},
    }
    TABLE.write_text(json.dumps(table, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
