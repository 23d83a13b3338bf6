"""What a page tells of its currency, where its prices have a sign such as "$" or none."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from lxml import etree

from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import strings_at, tree_of
from shopbot_scrapy.vocabulary import markup_pattern, phrases, words

if TYPE_CHECKING:
    from scrapy.http import TextResponse

_AFTER_A_LABEL = re.compile(rb":(?:\s++|&nbsp;|\xc2\xa0|<[^<>]{0,200}+>){1,6}+([A-Z]{3})\b")
_LABEL_LENGTH = 24
_SELECTED_OPTION = re.compile(rb"<option[^<>]*\sselected[^<>]*>[^<]*?\b([A-Z]{3})\b")
_PRICE_CURRENCY = re.compile(rb"""price:?[cC]urrency["'](?:\s*:\s*|\s+content=)["']([A-Z]{3})\b""")
_DECLARED_CURRENCY = re.compile(
    r"""(?:urrency(?:_?[cC]ode|_?[iI]so)?|URRENCY)
        (?: (?:\\?["']|&quot;)?\s*[:=]\s*(?:\{"(?:active|code|iso_code)":)? | ["']\s+content= )
        (?:\\?["']|&quot;)([A-Z]{3})\b""",
    re.VERBOSE,
)
_CODE = re.compile(r"\b[A-Z]{3}\b")
_NEAR_A_CODE = 30
_WORD = re.compile(r"\w+")
_LOCALES = etree.XPath(
    "@lang | @*[name()='xml:lang'] | head/meta[@property='og:locale' or @http-equiv='content-language']/@content"
)
_SCRIPTS = {"ja": re.compile("[\u3041-\u3096]{3}"), "zh": re.compile("[\u4e00-\u9fff]{3}")}
_COUNTRY_DOMAINS_SOLD_ABROAD = frozenset({"io", "ai", "tv", "me", "cc", "to", "fm", "ws"})
_TEMPLATE_COUNTRY = "us"  # shop software says en-US until someone changes it
_LEAST_ENGLISH_WORDS = 5


def stated_currency(response: "TextResponse", allowed: Collection[str]) -> str | None:
    """The visitor's choice, or else that of the prices in the markup."""
    return _chosen(response, allowed) or _commonest(
        list(map(bytes.decode, _PRICE_CURRENCY.findall(response.body))), allowed
    )


def _chosen(response: "TextResponse", allowed: Collection[str]) -> str | None:
    """The one that the page shows as the visitor's choice: "Currency: CAD", or a switcher's selected option."""
    body = response.body  # decoding a page would take longer than the search

    def is_labelled(match: re.Match[bytes]) -> bool:
        label = body[max(0, match.start() - _LABEL_LENGTH) : match.start()].decode(response.encoding, errors="ignore")
        return match[1].decode() in allowed and bool(phrases("money.currency").match_end(label))

    shown = (*filter(is_labelled, _AFTER_A_LABEL.finditer(body)), *_SELECTED_OPTION.finditer(body))
    codes = {match[1].decode() for match in shown}.intersection(allowed)
    return codes.pop() if len(codes) == 1 else None


def likely_currencies(response: "TextResponse", allowed: Collection[str], *, has_sign: bool) -> Iterator[str | None]:
    """What each kind of evidence points to, the strongest first. A language counts only between a sign's currencies."""
    yield stated_currency(response, allowed)
    yield _commonest(_DECLARED_CURRENCY.findall(response.text), allowed)
    suffix = (urlsplit(response.url).hostname or "").rpartition(".")[2]
    if suffix not in _COUNTRY_DOMAINS_SOLD_ABROAD:
        yield currency_in(suffix.replace("uk", "gb"), allowed)
    locales = [re.split("[-_]", locale.strip().lower()) for locale in strings_at(_LOCALES, tree_of(response))]
    countries = [parts[-1] for parts in locales if len(parts) > 1]
    yield from (currency_in(country, allowed) for country in countries if country != _TEMPLATE_COUNTRY)
    text = Layout(tree_of(response)).text
    if has_sign and len(named := set(_codes_named_as_money(text, allowed))) == 1:
        yield named.pop()
    yield from (currency_in(country, allowed) for country in countries)
    if has_sign:
        languages = [parts[0] for parts in locales] or _undeclared_languages(text, suffix)
        yield from (currency_in(_home_of(language), allowed) for language in languages)


def _codes_named_as_money(text: str, allowed: Collection[str]) -> Iterator[str]:
    """On a line of their own, or by a word for price or currency. "Ideal for CAD" is about drawing."""
    for code in _CODE.finditer(text):
        if code[0] in allowed:
            before = text[max(0, code.start() - _NEAR_A_CODE) : code.start()].rpartition("\n")[2]
            beside = before + " " + text[code.end() : code.end() + _NEAR_A_CODE].partition("\n")[0]
            is_alone = not any(map(str.isalpha, beside))
            if (
                is_alone
                or markup_pattern("amounts.price").search(beside.lower())
                or phrases("money.currency").search(beside)
            ):
                yield code[0]


def _commonest(codes: list[str], allowed: Collection[str]) -> str | None:
    """None for a tie, since a switcher names each of its currencies equally often."""
    top = Counter(code for code in codes if code in allowed).most_common(2)
    return top[0][0] if len(top) == 1 or (top and top[0][1] > top[1][1]) else None


def _undeclared_languages(text: str, suffix: str) -> list[str]:
    """English points to a country only under .com, which shops in the United States use as their own."""
    languages = [language for language, script in _SCRIPTS.items() if script.search(text)]
    english = set(_WORD.findall(text.lower())).intersection(words("search.filler", "en"))
    return [*languages, "en"] if suffix == "com" and len(english) >= _LEAST_ENGLISH_WORDS else languages


def _home_of(language: str) -> str:
    from babel.core import get_global

    return str(get_global("likely_subtags").get(language, "")).rpartition("_")[2]


def currency_in(country: str, allowed: Collection[str]) -> str | None:
    from babel.numbers import get_territory_currencies

    return next((code for code in get_territory_currencies(country.upper()) if code in allowed), None)
