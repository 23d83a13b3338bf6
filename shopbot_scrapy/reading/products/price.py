"""The price that a product page shows for its own product."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from shopbot_scrapy.reading.pages.page import Element
from shopbot_scrapy.reading.products.outline import PageOutline, is_marked
from shopbot_scrapy.reading.terms.cues import element_cues
from shopbot_scrapy.reading.terms.money import Amount, DecimalMark, learn_decimal_mark
from shopbot_scrapy.reading.terms.prices import Prices, ShownAmount, choose_price, shown_amounts

_LONGEST_BLOCK = 120
_MOST_BLOCKS = 60
_LONGEST_LABEL = 8
_WORD = re.compile(r"[^\W\d]{2,}")
_NEAR = 200
_LEAST_SCORE = -1.0
_CONVINCING = 0.0
_TOO_CLOSE = 0.05
_LIKELY = -0.5
_REPEATED = 0.7


class ShownPrice(NamedTuple):
    prices: Prices
    score: float
    decimal_mark: DecimalMark | None
    rivals: frozenset[Decimal]
    """Every amount that the product's own part of the page could be read to ask."""

    @property
    def is_convincing(self) -> bool:
        """Enough to overrule what the page declares."""
        return self.score >= _CONVINCING

    @property
    def is_likely(self) -> bool:
        """As is an unmarked amount just under the heading."""
        return self.score >= _LIKELY


def shown_price(page: PageOutline, title: str, declared: Collection[Decimal], ranges: bool = True) -> ShownPrice | None:
    """Each small block of amounts is read like a card; the one by the heading, or that is `declared`, wins."""
    amounts = list(_own_amounts(page))
    decimal_mark = learn_decimal_mark(amount.number for amount, _ in amounts)
    found = []
    for block, is_bare in _blocks(page, amounts):
        parent = block.getparent()
        shown = shown_amounts([block], block if parent is None else parent, decimal_mark, bare=is_bare, title=title)
        if prices := choose_price(
            [amount for amount in shown if page.is_own(amount.element) and (ranges or not amount.is_lowest)]
        ):
            found.append(prices)
    repeats = Counter(prices.current.value for prices in found if "price" in prices.current.cues)
    rivals = frozenset(prices.current.value for prices in found if page.is_shown(prices.current.element))
    scores = [_score(page, prices, declared) + _REPEATED * (repeats[prices.current.value] > 1) for prices in found]
    if not scores or (best := max(scores)) < _LEAST_SCORE:
        return None
    chosen = found[scores.index(best)]
    close = (prices for prices, score in zip(found, scores, strict=True) if best - score < _TOO_CLOSE)
    if best < _CONVINCING and any(prices.current.value != chosen.current.value for prices in close):
        return None  # nothing marks it out from its neighbours, as in a table of quantities
    return ShownPrice(chosen, best, decimal_mark, rivals)


def _own_amounts(page: PageOutline) -> Iterator[tuple[Amount, Element]]:
    for amount in page.amounts:
        owner = page.layout.owners[page.layout.piece_at(amount.start)]
        if (amount.sign or "price" in element_cues(owner)) and page.is_own(owner):
            yield amount, owner


def _blocks(page: PageOutline, amounts: list[tuple[Amount, Element]]) -> list[tuple[Element, bool]]:
    """Those nearest the heading, each with whether its numbers all lack a currency sign."""
    bare: dict[Element, bool] = {}
    for amount, owner in amounts:
        fitting = [node for node in page.branch(owner) if page.length_of(node) <= _LONGEST_BLOCK]
        block = fitting[-1] if fitting else owner
        bare[block] = bare.get(block, True) and not amount.sign
    return sorted(bare.items(), key=lambda item: abs(page.distance(item[0])))[:_MOST_BLOCKS]


def _is_in_a_sentence(page: PageOutline, shown: ShownAmount) -> bool:
    """Offers of credit, gifts and coupons are made in sentences; a price has a label at most."""
    text, position = page.layout.text, page.layout.spans[shown.element][0] + 1
    line = text[text.rfind("\n", 0, position) + 1 :].partition("\n")[0]
    return len(_WORD.findall(line)) > _LONGEST_LABEL


def _score(page: PageOutline, prices: Prices, declared: Collection[Decimal]) -> float:
    current = prices.current
    distance = page.distance(current.element)
    controls = ("a", "button") if "announced" in current.cues else ("a", "button", "label")  # "One-time purchase"
    return (
        current.weight
        + 3.0 * (current.value in declared)
        + 0.5 * ("lowest" in current.cues and 0 <= distance < _NEAR)
        + 1.0 * (prices.regular is not None)
        + 1.0 * any(node.tag in ("h2", "h3") for node in page.branch(current.element))
        - 2.0 * (current.amount.sign is None)
        - 2.0 * any(node.tag in controls for node in page.branch(current.element))
        - 1.0 * any(is_marked(node, "variant") for node in page.branch(current.element))
        - 3.0 * ("hidden" not in current.cues and not page.is_shown(current.element))
        - 1.0 * (distance < 0)
        - 1.0 * ("price" not in current.cues and _is_in_a_sentence(page, current))
        - 0.7 * math.log1p(abs(distance) / _NEAR)
    )
