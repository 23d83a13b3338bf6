"""Learns where a record keeps its price, and how the shop writes money.

The selector points at a block, not at one amount: a sale adds amounts to the block that no sample may have shown, and
the reader tells them apart by their cues. It is narrower only where the reader would take the wrong amount.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from shopbot_scrapy.induction.amounts import settle_prices
from shopbot_scrapy.induction.columns import Record, lineage, some_of, spread
from shopbot_scrapy.induction.paths import POSITIONAL, Path, paths_to, tag_of
from shopbot_scrapy.induction.scoring import Clues, score
from shopbot_scrapy.reading.pages.page import Element
from shopbot_scrapy.reading.pages.selectors import select
from shopbot_scrapy.reading.results.record_terms import read_prices
from shopbot_scrapy.reading.terms.cues import ICON_TAGS, markup_cues
from shopbot_scrapy.reading.terms.money import DecimalMark, learn_decimal_mark, page_currency
from shopbot_scrapy.reading.terms.prices import Prices, ShownAmount, choose_price, shown_amounts

_LEAST_PRICED_SHARE = 0.25
_SEED_RECORDS = 3
_JUDGED_RECORDS = 16
_MOST_SELECTORS = 3
_BLOCK_LETTERS = 120
_TITLE_START = 20
_HAS_ICON = " or ".join(ICON_TAGS)


class PriceRule(NamedTuple):
    selectors: tuple[str, ...] = ()
    currency: str | None = None
    decimal_mark: DecimalMark | None = None
    bare: bool = False


class Pricing(NamedTuple):
    rule: PriceRule = PriceRule()
    shown: dict[Record, list[ShownAmount]] = {}
    """All the amounts in each record."""


def learn_price(titles: dict[Record, str]) -> Pricing:
    """An empty rule when the list shows no prices."""
    for bare in (False, True):
        prices = settle_prices(shown := _amounts(titles, None, bare))
        is_called_price = not bare and any(found.current.cues - {None} == {"price"} for found in prices.values())
        if is_called_price or len(prices) >= _LEAST_PRICED_SHARE * len(titles):
            break
    else:
        return Pricing()
    mark = learn_decimal_mark(found.current.amount.number for found in prices.values())
    if any(found.current.value != found.current.amount.value(mark) for found in prices.values()):
        prices = settle_prices(shown := _amounts(titles, mark, bare))
    sign = Counter(found.current.amount.sign for found in prices.values()).most_common(1)[0][0]
    rule = PriceRule((), page_currency(next(iter(prices)).page.response, sign), mark, bare)
    overruled = [record for record in prices if _value(choose_price(shown[record])) != _value(prices[record])]
    return Pricing(rule._replace(selectors=_Search(titles, prices, overruled, rule).selectors()), shown)


def _amounts(titles: dict[Record, str], mark: DecimalMark | None, bare: bool) -> dict[Record, list[ShownAmount]]:
    return {
        record: shown_amounts([record.element], record.element, mark, bare=bare, title=title)
        for record, title in titles.items()
    }


def _value(prices: Prices | None) -> Decimal | None:
    return prices.current.value if prices else None


class _Search:
    """Looks for the selectors whose blocks give the settled prices."""

    def __init__(
        self, titles: dict[Record, str], prices: dict[Record, Prices], overruled: list[Record], rule: PriceRule
    ) -> None:
        """In the `overruled` records, the reader alone would take another amount."""
        self._titles = titles
        self._prices = prices
        self._overruled = overruled
        self._rule = rule
        self._readings: dict[tuple[object, ...], Decimal | None] = {}

    def selectors(self) -> tuple[str, ...]:
        """The last is the whole record, unless that would give a price to one that has none."""
        selectors: list[str] = []
        unread = list(self._titles)
        while len(selectors) < _MOST_SELECTORS and (best := self._best(unread)):
            selectors.append(best)
            unread = [record for record in unread if self._read((best,), record) is None]
        checked = {*unread, *spread(list(self._prices), _JUDGED_RECORDS), *spread(self._overruled, _SEED_RECORDS)}
        mistakes, with_whole = (
            self._agreement(chain, checked)["disagrees"] for chain in (selectors, [*selectors, "."])
        )
        return tuple(dict.fromkeys([*selectors, "."] if with_whole <= mistakes else selectors))

    def _best(self, records: list[Record]) -> str | None:
        overruled = spread([record for record in self._overruled if record in records], _SEED_RECORDS)
        seeds = [*spread([record for record in records if record in self._prices], _SEED_RECORDS), *overruled]
        if not seeds:
            return None
        judged = {*some_of(records, _JUDGED_RECORDS), *seeds}
        scores = {xpath: score("price", clues) for record in seeds for xpath, clues in self._candidates(record)}
        most = score("price", {"agrees": sum(record in self._prices for record in judged) / len(judged)})
        best, best_score = None, 0.0
        for xpath in sorted(scores, key=lambda xpath: -scores[xpath]):
            if best_score >= most + scores[xpath]:
                break
            if (total := score("price", self._agreement((xpath,), judged)) + scores[xpath]) > best_score:
                best, best_score = xpath, total
        return best

    def _candidates(self, record: Record) -> Iterator[tuple[str, Clues]]:
        line = lineage(self._prices[record].current.element, record)
        is_overruled = record in self._overruled
        ideal = self._ideal_level(line, record)
        for level, block in enumerate(line):
            paths = paths_to(block, record.element)
            for cost, xpath in (*paths, *(_narrow_paths(line, paths) if is_overruled and not level else ())):
                clues = {
                    "frailty": cost,
                    "off_level": abs(level - ideal),
                    "extra_blocks": max(0, len(select(xpath, record.element)) - 1),
                    "unnamed": "price" not in markup_cues(xpath),
                }
                yield xpath, clues

    def _ideal_level(self, line: list[Element], record: Record) -> int:
        """The widest block that holds little else; at least the amount's parent, where a sale price would be added."""
        level = 0
        for block in line[1:]:
            text = record.text(block)
            if self._titles[record][:_TITLE_START] in text or sum(map(str.isalpha, text)) > _BLOCK_LETTERS:
                break
            level += 1
        return max(level, 1)

    def _agreement(self, selectors: Collection[str], records: Collection[Record]) -> Clues:
        read = [(record, value) for record in records if (value := self._read(selectors, record)) is not None]
        right = sum(value == _value(self._prices.get(record)) for record, value in read)
        return {"agrees": right / len(records), "disagrees": (len(read) - right) / len(records)}

    def _read(self, selectors: Collection[str], record: Record) -> Decimal | None:
        key = (record, *[tuple(select(xpath, record.element)) for xpath in selectors])
        if key not in self._readings:
            mark, bare, title = self._rule.decimal_mark, self._rule.bare, self._titles[record]
            self._readings[key] = _value(read_prices(tuple(selectors), record.element, mark, bare=bare, title=title))
        return self._readings[key]


def _narrow_paths(line: list[Element], paths: list[Path]) -> Iterator[Path]:
    """Ways to an amount that no name sets apart from its rival: as loose text, as the one with no icon, or the last."""
    element, *above = line
    yield from (Path(cost + 1, f"{xpath}/text()") for cost, xpath in paths)
    for cost, xpath in paths_to(above[0], line[-1]) if above else ():
        step = f"{xpath}/{tag_of(element)}"
        yield Path(cost + 1, f"{step}[not({_HAS_ICON})]")
        yield Path(cost + POSITIONAL / 2, f"{step}[last()]")
