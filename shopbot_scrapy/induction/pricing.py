"""Learns where a record keeps its price, and how the shop writes money.

The selector points at a block, not at one amount: a sale adds amounts to the block that no sample may have shown, and
the reader tells them apart by their cues.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from shopbot_scrapy.induction.columns import Record, lineage, spread
from shopbot_scrapy.induction.paths import paths_to
from shopbot_scrapy.reading.cues import markup_cues
from shopbot_scrapy.reading.money import DecimalMark, learn_decimal_mark, page_currency
from shopbot_scrapy.reading.page import Element
from shopbot_scrapy.reading.prices import Prices, ShownAmount, choose_price, shown_amounts
from shopbot_scrapy.reading.record_terms import read_prices
from shopbot_scrapy.reading.selectors import select

_LEAST_PRICED_SHARE = 0.25
_SEED_RECORDS = 3
_JUDGED_RECORDS = 20
_MOST_SELECTORS = 3
_BLOCK_LETTERS = 120
_AGREES = 0.3
_FRAILTY = 0.008
_NARROWNESS = 0.01
_UNNAMED = 0.02
_PER_EXTRA_BLOCK = 0.01
_LEAST_REPEATS = 3

_Slot = tuple[str, ...]


class PriceRule(NamedTuple):
    selectors: tuple[str, ...] = ()
    currency: str | None = None
    decimal_mark: DecimalMark | None = None
    bare: bool = False


def learn_price(titles: dict[Record, str]) -> PriceRule:
    """An empty rule when the list shows no prices."""
    for bare in (False, True):
        prices = _prices(titles, None, bare)
        is_called_price = not bare and any(found.current.cues - {None} == {"price"} for found in prices.values())
        if is_called_price or len(prices) >= _LEAST_PRICED_SHARE * len(titles):
            break
    else:
        return PriceRule()
    mark = learn_decimal_mark(found.current.amount.number for found in prices.values())
    if any(found.current.value != found.current.amount.value(mark) for found in prices.values()):
        prices = _prices(titles, mark, bare)
    sign = Counter(found.current.amount.sign for found in prices.values()).most_common(1)[0][0]
    rule = PriceRule((), page_currency(next(iter(prices)).page.response, sign), mark, bare)
    return rule._replace(selectors=_Search(titles, prices, rule).selectors())


def _prices(titles: dict[Record, str], mark: DecimalMark | None, bare: bool) -> dict[Record, Prices]:
    """Each record's price, judged on the whole record and with what the other records show."""
    shown = {
        record: shown_amounts([record.element], record.element, mark, bare=bare, title=title)
        for record, title in titles.items()
    }
    constant, listed = _odd_slots(shown)

    def price_of(record: Record) -> Prices | None:
        slots = [(amount, _slot(amount, record)) for amount in shown[record]]
        varying = [(amount, slot) for amount, slot in slots if slot not in constant or "price" in amount.cues]
        single = [amount for amount, slot in varying if slot not in listed]
        return choose_price(single) or choose_price([amount for amount, _ in varying])

    prices = {record: found for record in shown if (found := price_of(record))}
    return prices or {record: found for record, amounts in shown.items() if (found := choose_price(amounts))}


def _odd_slots(shown: dict[Record, list[ShownAmount]]) -> tuple[set[_Slot], set[_Slot]]:
    """The places that hold one amount in every record, such as a fee; and those that list several, such as editions."""
    values: dict[_Slot, dict[Record, set[Decimal]]] = defaultdict(lambda: defaultdict(set))
    for record, amounts in shown.items():
        for amount in amounts:
            if amount.may_be_price:
                values[_slot(amount, record)][record].add(amount.value)
    constant = {
        slot for slot, seen in values.items() if len(seen) >= _LEAST_REPEATS and len(set().union(*seen.values())) == 1
    }
    return constant, {slot for slot, seen in values.items() if max(map(len, seen.values())) >= _LEAST_REPEATS}


def _slot(amount: ShownAmount, record: Record) -> _Slot:
    return tuple(f"{holder.tag}.{holder.get('class', '')}" for holder in lineage(amount.element, record, 2))


class _Search:
    """Looks for the selectors whose blocks give the same prices as the whole records did."""

    def __init__(self, titles: dict[Record, str], prices: dict[Record, Prices], rule: PriceRule) -> None:
        self._titles = titles
        self._prices = prices
        self._rule = rule
        self._readings: dict[tuple[object, ...], Decimal | None] = {}

    def selectors(self) -> tuple[str, ...]:
        selectors: list[str] = []
        unread = list(self._titles)
        while len(selectors) < _MOST_SELECTORS and (best := self._best(unread)):
            selectors.append(best)
            unread = [record for record in unread if self._read(best, record) is None]
        checked = (*unread, *spread(list(self._prices), _JUDGED_RECORDS))
        if "." not in selectors and all(self._agreement(".", record) >= 0 for record in checked):
            selectors.append(".")
        return tuple(selectors)

    def _best(self, records: list[Record]) -> str | None:
        seeds = spread([record for record in records if record in self._prices], _SEED_RECORDS)
        judged = {*spread(records, _JUDGED_RECORDS), *seeds}
        costs = {xpath: cost for record in seeds for xpath, cost in self._candidates(record)}
        best, best_merit = None, 0.0
        for xpath in sorted(costs, key=costs.__getitem__):
            if best_merit >= _AGREES * sum(record in self._prices for record in judged) / len(judged) - costs[xpath]:
                break
            merit = sum(self._agreement(xpath, record) for record in judged) / len(judged) - costs[xpath]
            if merit > best_merit:
                best, best_merit = xpath, merit
        return best

    def _candidates(self, record: Record) -> Iterator[tuple[str, float]]:
        line = lineage(self._prices[record].current.element, record)
        ideal = self._ideal_level(line, record)
        for level, block in enumerate(line):
            for path in paths_to(block, record.element):
                cost = _FRAILTY * path.cost + _NARROWNESS * abs(level - ideal)
                cost += _PER_EXTRA_BLOCK * (len(select(path.xpath, record.element)) - 1)
                yield path.xpath, cost + (0 if "price" in markup_cues(path.xpath) else _UNNAMED)

    def _ideal_level(self, line: list[Element], record: Record) -> int:
        """The widest block that holds little else; at least the amount's parent, where a sale price would be added."""
        level = 0
        for block in line[1:]:
            text = record.text(block)
            if self._titles[record][:20] in text or sum(map(str.isalpha, text)) > _BLOCK_LETTERS:
                break
            level += 1
        return max(level, 1)

    def _agreement(self, xpath: str, record: Record) -> float:
        """A wrong price costs more than a right one earns, since a later selector can fill a gap."""
        value = self._read(xpath, record)
        if value is None:
            return 0
        return _AGREES if record in self._prices and value == self._prices[record].current.value else -1

    def _read(self, xpath: str, record: Record) -> Decimal | None:
        key = tuple(select(xpath, record.element))
        if key not in self._readings:
            rule = self._rule
            found = read_prices((xpath,), record.element, rule.decimal_mark, bare=rule.bare, title=self._titles[record])
            self._readings[key] = found.current.value if found else None
        return self._readings[key]
