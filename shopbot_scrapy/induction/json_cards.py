"""What a rendered page showed for each record of the JSON behind it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from scrapy.http import TextResponse

from shopbot_scrapy.items import Availability
from shopbot_scrapy.reading.pages.layout import Layout
from shopbot_scrapy.reading.pages.page import Element, absolute_url, base_url_of, tree_of
from shopbot_scrapy.reading.terms.money import find_amounts, learn_decimal_mark
from shopbot_scrapy.reading.terms.prices import choose_price, shown_amounts
from shopbot_scrapy.reading.terms.stock import stock_from_text
from shopbot_scrapy.vocabulary import phrases

_RECOGNISABLE = 20
_SHORTEST_TITLE = 3
_LONGEST_CARD = 1000
_CARD_LEVELS = 3


@dataclass(frozen=True, slots=True)
class Card:
    price: Decimal | None
    is_range: bool
    sign: str | None
    amounts: frozenset[Decimal]
    links: tuple[str, ...]
    stock: Availability
    can_be_bought: bool
    """It has a button for that."""


class RenderedPage:
    def __init__(self, response: TextResponse) -> None:
        self._base_url = base_url_of(response)
        self._layout = layout = Layout(tree_of(response))
        self._decimal_mark = learn_decimal_mark(amount.number for amount in find_amounts(layout.text))
        self._by_start: defaultdict[str, list[tuple[str, Element]]] = defaultdict(list)
        for element, (start, end) in layout.spans.items():
            if end - start <= _LONGEST_CARD:
                letters = _letters(layout.text[start:end])
                self._by_start[letters[:_SHORTEST_TITLE]].append((letters, element))

    def shows(self, title: str) -> bool:
        return bool(self._places(title))

    def cards(self, titles: Sequence[str | None]) -> list[Card | None]:
        """For each title, the largest block round it that holds no other."""
        taken: set[Element] = set()
        places = []
        for title in titles:
            # A heading may echo the query, and records may share a title: each takes the first free place by a price.
            free = [place for place in self._places(title or "") if taken.isdisjoint(place.iter())]
            place = min(free, key=self._lacks_a_price, default=None)
            places.append(place)
            taken.update(() if place is None else (place,))
        holders = Counter(holder for place in taken for holder in place.iterancestors())
        return [
            None if place is None else self._card(self._block(place, holders), title or "")
            for place, title in zip(places, titles, strict=True)
        ]

    def _places(self, title: str) -> list[Element]:
        """The elements, innermost first, whose whole text is the title or the title cut short."""
        letters = _letters(title)
        near = self._by_start.get(letters[:_SHORTEST_TITLE], []) if letters else []
        whole = [element for text, element in near if text == letters]
        return whole or [element for text, element in near if len(text) >= _RECOGNISABLE and letters.startswith(text)]

    def _text(self, element: Element) -> str:
        start, end = self._layout.spans[element]
        return self._layout.text[start:end]

    def _lacks_a_price(self, place: Element) -> bool:
        nearby = map(self._text, islice(place.iterancestors(), _CARD_LEVELS))
        return not any(len(text) <= _LONGEST_CARD and find_amounts(text) for text in nearby)

    def _block(self, place: Element, holders: Counter[Element]) -> Element:
        block = place
        for holder in place.iterancestors():
            if holders[holder] > 1 or holder.tag == "body" or len(self._text(holder)) > _LONGEST_CARD:
                break
            block = holder
        return block

    def _card(self, block: Element, title: str) -> Card:
        shown = shown_amounts([block], block, self._decimal_mark, title=title)
        shown = shown or shown_amounts([block], block, self._decimal_mark, title=title, bare=True)
        prices = choose_price(shown)
        links = (absolute_url(self._base_url, link.get("href", "")) for link in block.iter("a"))
        text = Layout(block, skip_hidden=True).text.replace(title, "")
        return Card(
            price=prices.current.value if prices else None,
            is_range=prices is not None and (prices.current.is_lowest or prices.current.range_end is not None),
            sign=prices.current.amount.sign if prices else None,
            amounts=frozenset(amount.value for amount in shown),
            links=tuple(dict.fromkeys(filter(None, links))),
            stock=stock_from_text(text),
            can_be_bought=bool(phrases("actions.add_to_cart").search(text)),
        )


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
