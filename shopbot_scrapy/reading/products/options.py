"""The variants that a product's page shows a person: in a list of options, or as links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, product
from typing import NamedTuple

from shopbot_scrapy.items import OPTION_SEPARATOR, Availability, Offer
from shopbot_scrapy.reading.markup.offers import DeclaredOffer
from shopbot_scrapy.reading.pages.page import Element, squeeze, text_of
from shopbot_scrapy.reading.products.outline import PageOutline, is_marked
from shopbot_scrapy.reading.terms.money import DecimalMark, find_amounts
from shopbot_scrapy.reading.terms.prices import price_in_text
from shopbot_scrapy.reading.terms.stock import stock_from_text
from shopbot_scrapy.vocabulary import phrases

_MOST_COMBINATIONS = 250
_LONGEST_LABEL = 100
_NEARBY_LEVELS = 3
_SIGN = re.compile(r"(?:(?P<plus>\+) ?|(?P<minus>[-−]))$")
_REMARK = re.compile(r"\([^()]*\)|\[[^][]*\]| [-–—] [^-–—]*$")
_PUNCTUATION = " -–—:,(+|"


class _Option(NamedTuple):
    label: str
    amount: Decimal | None
    is_surcharge: bool
    availability: Availability


def variants_in_options(page: PageOutline, shown: Decimal | None, mark: DecimalMark | None) -> list[DeclaredOffer]:
    """Each combination of options. Its price is None where the page does not state it."""
    lists = [[_option(*each, mark) for each in options] for options in _option_lists(page)]
    lists = [options for options in lists if all(option.label for option in options)]
    priced = [options for options in lists if any(option.amount for option in options)]
    # Only one list can give whole prices. A second gives them for something else.
    priced = priced[:1] + [options for options in priced[1:] if any(option.is_surcharge for option in options)]
    surcharges = [_surcharges(options, shown) for options in priced or lists]
    variants = []
    for choice in islice(product(*surcharges), _MOST_COMBINATIONS) if lists else ():
        amounts = [option.amount for option in choice if option.amount is not None]
        states = [option.availability for option in choice if option.availability != "unknown"]
        variants.append(
            DeclaredOffer(
                variant=OPTION_SEPARATOR.join(option.label for option in choice),
                price=sum(amounts, shown or Decimal()) if len(amounts) == len(choice) else None,
                availability="out_of_stock" if "out_of_stock" in states else next(iter(states), "unknown"),
            )
        )
    return variants


def variants_in_links(page: PageOutline, offer: Offer) -> list[DeclaredOffer]:
    """Those whose text is the title and a little more. Their prices are on their own pages."""
    links = ((text_of(link), link.get("href")) for link in page.controls if link.tag == "a")
    named = {text.removeprefix(offer.title): href for text, href in links if href and text.startswith(offer.title)}
    labels = {rest.strip(_PUNCTUATION + ")"): href for rest, href in named.items() if not rest[:1].isalnum()}
    return [DeclaredOffer(variant=label, url=href) for label, href in labels.items() if label]


def _option_lists(page: PageOutline) -> Iterator[list[tuple[str, Element]]]:
    """Not those that choose a quantity or a subscription, nor an extra that one may decline."""
    lists: dict[object, list[tuple[str, Element]]] = defaultdict(list)
    labels = {label.get("for"): label for label in page.root.iter("label")}
    for control in page.root.iter("select", "input"):
        if control.tag == "select" and page.is_own(control):
            lists[control] = [(text_of(each), each) for each in control.iter("option")]
        elif control.get("type") == "radio" and page.is_own(control):
            label = labels.get(control.get("id", ""), next(control.iterancestors("label"), None))
            lists[control.get("name")] += [] if label is None else [(text_of(label), control)]
    for options in (options for options in lists.values() if len(options) > 1):
        first_text, first = options[0]
        options = [(text, control) for text, control in options if control.get("value") != "" or find_amounts(text)]
        texts, around = [text for text, _ in options], (first, *islice(first.iterancestors(), _NEARBY_LEVELS))
        is_choice = any(is_marked(node, "variant") for node in around) or all(map(find_amounts, texts))
        is_extra = phrases("titles.without").match(first_text) and any(map(find_amounts, texts))
        is_other = any(is_marked(node, "no_variant") for node in around[:2]) or any(
            map(phrases("prices.members").search, texts)
        )
        if is_choice and not (is_extra or is_other) and 0 < max(map(len, texts), default=0) <= _LONGEST_LABEL:
            yield options


def _option(text: str, control: Element, mark: DecimalMark | None) -> _Option:
    amounts = find_amounts(text)
    name = text[: amounts[0].start] if amounts else text
    sign = _SIGN.search(name) if amounts else None
    prices = price_in_text(text[amounts[0].start :], mark) if amounts else None
    amount = prices and prices.current.value * (-1 if sign and sign["minus"] else 1)
    label = _REMARK.sub(lambda remark: remark[0] * (stock_from_text(remark[0]) == "unknown"), name)
    state = "out_of_stock" if control.get("disabled") is not None else stock_from_text(text)
    return _Option(squeeze(label).strip(_PUNCTUATION), amount, bool(sign), state)


def _surcharges(options: list[_Option], shown: Decimal | None) -> list[_Option]:
    """With what each adds to the price shown. Some shops leave out the plus, so a bare amount is a price only if
    every option has one, and the page shows one of them, or no other.
    """
    amounts = [option.amount for option in options]
    if any(option.is_surcharge for option in options):
        return [option._replace(amount=(option.amount or Decimal()) if shown else None) for option in options]
    are_prices = (shown is None or shown in amounts) and all(
        option.amount or option.availability == "out_of_stock" for option in options
    )
    return [
        option._replace(amount=option.amount - (shown or 0) if are_prices and option.amount else None)
        for option in options
    ]
