"""Several products' specifications under common names, to filter by and to set side by side."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.quantities import every_mention
from shopbot_scrapy.matching.parsing.statements import is_no, is_yes
from shopbot_scrapy.matching.specs.measures import Reading, measures_in, name_at_start, readings_of
from shopbot_scrapy.matching.text import fold, squeeze
from shopbot_scrapy.vocabulary import phrases

MOST_FILTERS, LONGEST_CHOICE = 8, 30
_OF_THE_LISTING = ("product.sku", "product.gtin", "product.mpn", "columns.quantity", "columns.price")
_NAMES_IN_A_TITLE = {"mass": "weight", "volume": "capacity", "length": "size", "frequency": "frequency"}


class SpecRow(Struct, frozen=True):
    name: str
    values: list[str | None]
    """For each product, as its shop wrote it; None where it does not say."""
    differs: bool


class _Stated(NamedTuple):
    name: str
    value: str
    key: object
    """Equal for values that mean the same: 2 TB and 2000 GB, "yes" and "ja"."""


def spec_rows(offers: Sequence[Offer]) -> list[SpecRow]:
    """Those in which the products differ come first, and then those that most of them state."""
    stated = list(map(_stated_by, offers))
    rows = []
    for key in dict.fromkeys(key for own in stated for key in own):
        cells = [own.get(key) for own in stated]
        known = [cell for cell in cells if cell]
        differs = len({cell.key for cell in known}) > 1
        rows.append(SpecRow(known[0].name, [cell.value if cell else None for cell in cells], differs))
    return sorted(rows, key=lambda row: (not row.differs, row.values.count(None)))


def spec_filters(products: Sequence[Sequence[Offer]]) -> dict[str, dict[str, list[int]]]:
    """For each specification that most products state, and not all alike: the places of those with each value."""
    by_key: defaultdict[str, dict[int, _Stated]] = defaultdict(dict)
    for place, offers in enumerate(products):
        for key, one in (pair for offer in offers for pair in _stated_by(offer).items()):
            by_key[key].setdefault(place, one)
    filters: dict[str, dict[str, list[int]]] = {}
    for stated in sorted(by_key.values(), key=len, reverse=True):
        counts = Counter(one.key for one in stated.values())
        if (
            2 * len(stated) > len(products)
            and len(counts) > 1
            and all(len(one.value) <= LONGEST_CHOICE for one in stated.values())
        ):
            shown = {one.key: one.value for one in stated.values()}
            filters[next(iter(stated.values())).name] = {
                shown[key]: [place for place, one in stated.items() if one.key == key]
                for key in sorted(shown, key=_rising)
            }
    return dict(list(filters.items())[:MOST_FILTERS])


def _rising(key: object) -> tuple[float, str]:
    return (key, "") if isinstance(key, float) else (0, str(key))


def _stated_by(offer: Offer) -> dict[str, _Stated]:
    """By a key that is one for all names of a measure, in any language."""
    stated: dict[str, _Stated] = {}
    for name, value in offer.specs.items():
        if not phrases(*_OF_THE_LISTING).fullmatch(name):
            stated.setdefault(_key_of(fold(name), value), _Stated(name, value, _value_key(value)))
    for reading in (one for one in readings_of(offer) if not one.is_spec):
        measure, amount = _measure_of(reading), _rounded(reading.quantity.amount)
        if measure and all(one.key != amount for one in stated.values()):
            stated.setdefault(measure, _Stated(measure.capitalize(), reading.said, amount))
    return stated


def _key_of(name: str, value: str) -> str:
    for dimension, _ in (one.quantity for one in every_mention(fold(value))[:1]):
        if name_at_start(name, dimension) == name and len(measures := measures_in(name, dimension)) == 1:
            return min(measures)
    return squeeze(name)


def _value_key(value: str) -> object:
    if is_yes(value) or is_no(value):
        return is_yes(value)
    text = fold(value)
    amounts = every_mention(text)
    return (
        _rounded(amounts[0].quantity.amount) if amounts and amounts[0].match[0] == text.rstrip(".") else squeeze(text)
    )


def _measure_of(reading: Reading) -> str | None:
    """By its name, or else by its unit and its size."""
    dimension, amount = reading.quantity
    if reading.measures:
        return min(reading.measures)
    if dimension in _NAMES_IN_A_TITLE:
        return _NAMES_IN_A_TITLE[dimension]
    fitting = [
        name
        for name, one in LEXICON.measures.items()
        if one.dimensions[0] == dimension and one.least <= amount <= one.most
    ]
    return fitting[-1] if fitting else None


def _rounded(amount: float) -> float:
    return float(f"{amount:.3g}")
