"""The source of a standalone spider for one learned shop, and what that spider lacks."""

import re
from collections.abc import Iterator
from functools import singledispatch
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.exporting.requests import RequestCode, first_request, later_request
from shopbot_scrapy.reading.pages.selectors import compiled, literal
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.reading.results.wrapper import SELECTOR_FIELDS, Wrapper
from shopbot_scrapy.reading.terms.signs import THREE_DECIMALS, signs
from shopbot_scrapy.shops.learned_shop import LearnedShop
from shopbot_scrapy.vocabulary import LANGUAGES, markup, words
from shopbot_scrapy.ways.way import EMPTY_STATUSES, Question, Reader

_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["python"] = repr  # whatever comes from a learned file enters the code through this


class ExportedSpider(NamedTuple):
    source: str
    losses: list[str]


class _ReadingCode(NamedTuple):
    template: str
    currency: str | None
    follows_links: bool
    rules: dict[str, object]


def export_spider(shop: LearnedShop, has_access: bool) -> ExportedSpider:
    """Raises WrongCallError for a shop that plain selectors cannot serve."""
    way, read = shop.way, shop.reader
    languages = [language for language in dict.fromkeys([shop.description.language, "en"]) if language in LANGUAGES]
    try:
        reading = _reading_code(read, languages)
        _refuse_learned_tokens(shop)
        first, later = first_request(way), None if way.session_page and way.endpoint.query_field else later_request(way)
    except ValueError as error:
        raise WrongCallError(f"{shop.name} cannot be exported: {error}. Use shopbot_scrapy.LearnedShop") from None
    losses = list(_losses(shop, reading, later, has_access))
    code = _TEMPLATES.get_template(reading.template).render(
        name=shop.name,
        losses=losses,
        way=way,
        read=read,
        first=first,
        later=later,
        tokens=_tokens_selector(shop),
        empty_statuses=list(EMPTY_STATUSES),
        currency=reading.currency,
        decimal_mark=read.decimal_mark or ("." if reading.currency in THREE_DECIMALS else None),
        **reading.rules,
    )
    return ExportedSpider(_with_imports(code), losses)


@singledispatch
def _reading_code(read: Reader, languages: list[str]) -> _ReadingCode:
    """Raises ValueError if only ShopBot can read the shop."""
    raise ValueError("there is no template for its way to read")


@_reading_code.register
def _html_code(read: Wrapper, languages: list[str]) -> _ReadingCode:
    if read.run_on:
        raise ValueError("no one element holds each of its results")
    return _ReadingCode("html.py.jinja", read.currency, follows_links=True, rules=_html_rules(read, languages))


@_reading_code.register
def _json_code(read: JsonWrapper, languages: list[str]) -> _ReadingCode:
    if read.embedded and (read.embedded.after or not read.embedded.xpath):
        raise ValueError("its results are inside a script's code")
    return _ReadingCode("json.py.jinja", read.default_currency, follows_links=False, rules={})


def _refuse_learned_tokens(shop: LearnedShop) -> None:
    way = shop.way
    if way.session_page and (getattr(way, "multipart", False) or "" in way.slot_values(Question("any"), None).values()):
        raise ValueError("its request needs a fresh token from a place that ShopBot has learned")


def _losses(shop: LearnedShop, reading: _ReadingCode, later: RequestCode | None, has_access: bool) -> Iterator[str]:
    yield "repair: when the shop changes, learn it and export it again"
    yield "judging, ranking and checking: it yields all that the shop lists, in the shop's order"
    yield "ShopBot's price reader: no stock, delivery, former price or second currency, and an unclear price is None"
    yield "telling a block or a missing page from no results; ShopBot's Crawl-delay, Retry-After and address guard"
    if not later and (shop.way.paging or not reading.follows_links):
        yield "further pages: it reads the first alone"
    elif not later:
        yield "further pages behind a 'load more' button, or behind an unusual link"
    if shop.description.prices_on_product_pages:
        yield "prices: this shop shows them only on product pages"
    if shop.way.key_page:
        yield "renewing a key or a hidden field that the shop changes"
    if has_access:
        yield "this shop's access settings, which are secret"


def _tokens_selector(shop: LearnedShop) -> str | None:
    """The hidden fields of the search form that its learned file has no value for."""
    field = shop.way.endpoint.query_field
    if not (shop.way.session_page and field):
        return None
    known = "".join(f"[@name!={literal(name)}]" for name, _ in getattr(shop.way, "fixed", ()))
    return f"(//form[.//*[@name={literal(field)}]])[1]//input[@type='hidden'][@name]{known}"


def _html_rules(read: Wrapper, languages: list[str]) -> dict[str, object]:
    fields = {name: getattr(read, name) for name in SELECTOR_FIELDS if name != "regular_price"} | read.attributes
    # The whole record is a last resort that takes ShopBot's price reader: a title has numbers too.
    fields["price"] = tuple(selector for selector in read.price if selector != ".") or read.price
    marks = [sign for sign, codes in signs().currencies.items() if read.currency in codes or sign in "$€£¥￥"]
    cues = (cue.removesuffix(" {amount}") for cue in words("prices.former", *languages) if cue.endswith(" {amount}"))
    labels = [label.removesuffix(" ...").rstrip("*") for label in words("pagination.next", *languages)]
    return {
        "records": _xpath(read.records),
        "selectors": {name: list(map(_xpath, selectors)) for name, selectors in fields.items() if selectors},
        "signs": "" if read.bare_prices else "|".join(map(re.escape, marks)),
        "badges": list(map(_xpath, read.badges)),
        "former_words": "|".join(filter(str.isalpha, cues)),
        "other_classes": "|".join([*markup("amounts.struck"), *markup("amounts.former")]).replace(" ", "."),
        "next_words": "|".join(filter(str.isalpha, labels)),
    }


def _xpath(selector: str) -> str:
    """As it was written, unless that is CSS."""
    path = str(compiled(selector).path)
    return selector if path.replace("/descendant::", "//") == selector.replace("/descendant::", "//") else path


def _with_imports(code: str) -> str:
    """Only those that the code uses."""

    def if_used(line: re.Match[str]) -> str:
        return line[0] if re.search(rf"(?<![\w./]){line[1]}(?:\.\w+)?\(", code) else ""

    return re.sub(r"^(?:from \S+ )?import (\w+)\n", if_used, code, flags=re.MULTILINE)
