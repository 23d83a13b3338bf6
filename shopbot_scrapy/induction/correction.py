"""Mends one field of a wrapper from a person's word on one offer, and carries that rule over to a relearned wrapper."""

from collections.abc import Iterator
from decimal import Decimal

from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.columns import Place, Record, cell_in, records_on, text_places
from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.induction.paths import Path, is_xml_name, paths_to
from shopbot_scrapy.reading.pages.page import absolute_url, squeeze
from shopbot_scrapy.reading.pages.selectors import bare_value
from shopbot_scrapy.reading.results.wrapper import SELECTOR_FIELDS, Selectors, Wrapper
from shopbot_scrapy.reading.terms.money import DecimalMark, find_amounts, page_currency

_AMOUNTS = ("price", "regular_price")
_ADDRESSES = ("url", "image")
_ESSENTIALS = ("title", "url", "price")
_LONGEST_VALUE = 500
_FRAILTY = 0.03

Value = str | Decimal


def correct(wrapper: Wrapper, response: TextResponse, query: str | None, field: str, value: str) -> Wrapper:
    """The wrapper with `field` read from wherever one of the page's records shows `value`.

    A field that is not one of `SELECTOR_FIELDS` is an attribute. Raises InductionError if no record shows the value.
    """
    records = _records(wrapper, response, query)
    if field == "price" and not wrapper.price:
        signs = (amount.sign for record in records for amount in find_amounts(record.text(record.element)))
        wrapper = replace(wrapper, currency=page_currency(response, next(signs, None)))
    wanted = _meanings(field, value, response.url, wrapper.decimal_mark)
    misread = [record for record in records if _read(wrapper, field, record) not in wanted]
    fitting = {
        path
        for record in misread
        for path in _paths_showing(wanted, field, record, wrapper.decimal_mark)
        if _read(_with_rule(wrapper, field, (path.xpath,)), field, record) in wanted
    }
    if not fitting:
        if len(misread) < len(records):
            return wrapper
        raise InductionError(f"no result on the page shows {value!r} as its {field.replace('_', ' ')}")

    def merit(path: Path) -> float:
        return _coverage(_with_rule(wrapper, field, (path.xpath,)), field, records) - _FRAILTY * path.cost

    best = max(sorted(fitting), key=merit).xpath
    return _ahead_of_its_rule(wrapper, field, best, records)


def _ahead_of_its_rule(wrapper: Wrapper, field: str, selector: str, records: list[Record]) -> Wrapper:
    """The right place may be in some records only, as a sale price is, and the others must not lose what they had.

    But a later selector's plain price beats an earlier one's price without tax, and the person may want that.
    """
    alone = _with_rule(wrapper, field, (selector,))
    both = _with_rule(wrapper, field, tuple(dict.fromkeys((selector, *_rule(wrapper, field)))))
    holds = all(_read(alone, field, record) in (None, _read(both, field, record)) for record in records)
    return both if field in _ESSENTIALS and holds else alone


def keep_field(old: Wrapper, new: Wrapper, field: str, response: TextResponse, query: str | None) -> Wrapper:
    """`new`, trying the selector that was corrected in `old` first, if that still finds the field on this page."""
    corrected, records = _rule(old, field)[:1], _records(new, response, query)
    if not corrected or not _coverage(_with_rule(new, field, corrected), field, records):
        return new
    kept = _ahead_of_its_rule(new, field, corrected[0], records)
    return replace(kept, currency=new.currency or old.currency)


def _records(wrapper: Wrapper, response: TextResponse, query: str | None) -> list[Record]:
    return records_on(Outline(query, response), wrapper.records, run_on=wrapper.run_on)


def _rule(wrapper: Wrapper, field: str) -> Selectors:
    return getattr(wrapper, field) if field in SELECTOR_FIELDS else wrapper.attributes.get(field, ())


def _with_rule(wrapper: Wrapper, field: str, selectors: Selectors) -> Wrapper:
    if field in SELECTOR_FIELDS:
        return replace(wrapper, **{field: selectors})
    return replace(wrapper, attributes=wrapper.attributes | {field: selectors})


def _read(wrapper: Wrapper, field: str, record: Record) -> Value | None:
    offer = wrapper.read(record.element, record.page.base_url, only_selected=True)
    if not offer:
        return None
    value: Value | None = getattr(offer, field) if field in SELECTOR_FIELDS else offer.attributes.get(field)
    return value.casefold() if isinstance(value, str) else value


def _coverage(wrapper: Wrapper, field: str, records: list[Record]) -> float:
    return sum(_read(wrapper, field, record) is not None for record in records) / (len(records) or 1)


def _meanings(field: str, text: str, base_url: str, decimal_mark: DecimalMark | None) -> set[Value]:
    """What the text could stand for, as `_read` gives it. A person may type an amount the shop's way or with a dot."""
    meanings: list[Value | None]
    if field in _AMOUNTS:
        meanings = [amount.value(mark) for amount in find_amounts(text, bare=True) for mark in (decimal_mark, ".")]
    elif field in _ADDRESSES:
        meanings = [absolute_url(base_url, text)]
    else:
        meanings = [squeeze(text), bare_value(squeeze(text))]
    return {meaning.casefold() if isinstance(meaning, str) else meaning for meaning in meanings if meaning}


def _paths_showing(wanted: set[Value], field: str, record: Record, mark: DecimalMark | None) -> Iterator[Path]:
    attributes = (
        Place(part, f"/@{name}") for part in record.parts for name in map(str, part.attrib) if is_xml_name(name)
    )
    for place in (*text_places(record, _LONGEST_VALUE), *attributes):
        cell = cell_in(record, place)
        if cell and wanted & _meanings(field, cell.value, record.page.base_url, mark):
            is_unseen = place.suffix.startswith("/@")
            paths = paths_to(place.element, record.element)
            yield from (Path(path.cost + is_unseen, path.xpath + place.suffix) for path in paths)
