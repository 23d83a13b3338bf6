"""Learns a JSON wrapper from the answers that a page's own script fetched, checked against what the page showed.

Every list of objects is tried as the records. Its titles are looked up on the rendered page, which gives each record a
card; the cards then settle the price, its units and the link. Without a page, the names in the JSON have to do.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import mean
from typing import Any, NamedTuple

from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.errors import InductionError, UnreadablePageError
from shopbot_scrapy.induction.json_cards import Card, RenderedPage
from shopbot_scrapy.induction.json_links import find_link, holds_addresses
from shopbot_scrapy.induction.json_pricing import (
    AGREEMENT,
    agreement,
    find_currency,
    find_max_price,
    find_pricing,
    find_regular_price,
)
from shopbot_scrapy.induction.json_stock import find_availability
from shopbot_scrapy.induction.json_table import Column, Table, columns_of, list_paths
from shopbot_scrapy.reading.pages.json_data import is_json, value_at
from shopbot_scrapy.reading.pages.locator import Locator, embedded_json
from shopbot_scrapy.reading.pages.page import base_url_of
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper, text_in
from shopbot_scrapy.reading.terms.money import page_currency

_RECORDS_PER_SAMPLE = 30
_LEAST_SHOWN = 0.3  # a page may draw only the records that are in view
_UNCHECKED_CONFIDENCE = 0.6


class _Sample(NamedTuple):
    query: str
    blocks: list[Any]
    """The answer's JSON. A page may embed several blocks in like places."""
    page: RenderedPage | None


class _Row(NamedTuple):
    record: Any
    sample: _Sample


class _ScoredWrapper(NamedTuple):
    wrapper: JsonWrapper
    merit: float


def induce_json(samples: Sequence[tuple[str, TextResponse, TextResponse | None]], domain: Domain) -> JsonWrapper:
    """Each sample is a query, the JSON that answered it (or a page that embeds it), and the rendered page, if any."""
    answer, page = samples[0][1], next((page for _, _, page in samples if page), None)
    candidates, failures = [], []
    try:
        drawn = [RenderedPage(page) if page else None for _, _, page in samples]
        for place in [None] if is_json(answer) or page is None else embedded_json(answer):
            parsed = [
                _Sample(query, list((place or Locator()).json_blocks(response)), shown)
                for (query, response, _), shown in zip(samples, drawn, strict=True)
            ]
            for path in dict.fromkeys(path for one in parsed for block in one.blocks for path in list_paths(block)):
                if not (rows := _rows(path, parsed)):
                    continue
                try:
                    wrapper, merit = _candidate(path, rows, page, answer.url, domain)
                    candidates.append(_ScoredWrapper(replace(wrapper, embedded=place), merit))
                except InductionError as error:
                    failures.append((len(str(rows[0].record)) * len(rows), error))
    except UnreadablePageError as error:
        raise InductionError(str(error)) from error
    if candidates:
        return max(candidates, key=lambda candidate: candidate.merit).wrapper
    if failures:
        raise max(failures, key=lambda failure: failure[0])[1]
    raise InductionError("the JSON holds no list of records")


def _rows(path: str, samples: Sequence[_Sample]) -> list[_Row]:
    rows = []
    for sample in samples:
        lists = (found for block in sample.blocks if isinstance(found := value_at(path, block), list))
        rows += [_Row(record, sample) for record in next(lists, [])[:_RECORDS_PER_SAMPLE]]
    return rows


def _candidate(
    path: str, rows: list[_Row], page: TextResponse | None, answer_url: str, domain: Domain
) -> _ScoredWrapper:
    columns = columns_of([row.record for row in rows])
    title = _title(columns, rows)
    table = Table(columns, _cards(title, rows))
    base_url = base_url_of(page) if page else answer_url
    link = find_link(table, base_url)
    images = (column for column in table.named("image") if column.is_single and holds_addresses(column))
    wrapper = JsonWrapper(
        records=path,
        title=title.path,
        url=link.url,
        url_template=link.url_template,
        base_url=base_url.partition("?")[0] if page else None,
        availability=find_availability(table),
        sku=_text_path(table.named("sku")),
        gtin=_text_path(table.named("gtin")),
        brand=_text_path(table.named("brand")),
        image=next((column.path for column in images), None),
        attributes=_attributes(table, title, domain),
        confidence=1.0 if page else _UNCHECKED_CONFIDENCE,
    )
    if domain.priced:
        wrapper = _with_prices(wrapper, table, page)
    evidence = sum(map(bool, table.cards)) if page else len(rows)
    return _ScoredWrapper(
        wrapper, evidence * wrapper.confidence * len(wrapper.explain()) * (1 + _query_share(title, rows))
    )


def _title(columns: Sequence[Column], rows: list[_Row]) -> Column:
    def merit(column: Column) -> float:
        texts = list(map(text_in, column.values))
        return (
            3 * _shown_share(column, rows)
            + 2 * len(set(filter(None, texts))) / len(texts)
            + _query_share(column, rows)
            + column.suggests("title")
            - 1.5 * column.suggests("not_title")
        )

    best = max((column for column in columns if column.is_single and _holds_words(column)), key=merit, default=None)
    if best is None:
        raise InductionError("the JSON records have no titles")
    if any(row.sample.page for row in rows) and _shown_share(best, rows) < _LEAST_SHOWN:
        raise InductionError("the page did not show the records that are in the JSON")
    return best


def _holds_words(column: Column) -> bool:
    worded = sum(any(map(str.isalpha, text_in(value) or "")) for value in column.values)
    return worded >= AGREEMENT * len(column.values) and not holds_addresses(column) and not column.suggests("price")


def _shown_share(column: Column, rows: list[_Row]) -> float:
    pages = (row.sample.page for row in rows)
    return mean([page.shows(text_in(v) or "") for v, page in zip(column.values, pages, strict=True) if page] or [0])


def _query_share(column: Column, rows: list[_Row]) -> float:
    texts = ((text_in(value) or "").casefold() for value in column.values)
    return mean(
        any(map(t.__contains__, row.sample.query.casefold().split())) for t, row in zip(texts, rows, strict=True)
    )


def _cards(title: Column, rows: list[_Row]) -> list[Card | None]:
    cards: list[Card | None] = []
    for page, group in groupby(zip(rows, title.values, strict=True), key=lambda pair: pair[0].sample.page):
        titles = [text_in(value) for _, value in group]
        cards += page.cards(titles) if page else [None] * len(titles)
    return cards


def _with_prices(wrapper: JsonWrapper, table: Table, page: TextResponse | None) -> JsonWrapper:
    pricing = find_pricing(table)
    signs = Counter(card.sign for card in table.cards if card and card.price).most_common(1)
    return replace(
        wrapper,
        price=pricing.column.path,
        max_price=find_max_price(table, pricing),
        regular_price=find_regular_price(table, pricing),
        minor_digits=pricing.scale.path if isinstance(pricing.scale, Column) else pricing.scale,
        decimal_mark=pricing.decimal_mark,
        currency=find_currency(table, pricing),
        default_currency=page_currency(page, signs[0][0]) if page and signs else None,
        confidence=round(agreement(table, pricing), 2) if signs else _UNCHECKED_CONFIDENCE,
    )


def _text_path(columns: Sequence[Column]) -> str | None:
    return next((column.path for column in columns if column.is_single and any(map(text_in, column.values))), None)


def _attributes(table: Table, title: Column, domain: Domain) -> dict[str, str]:
    columns = [
        column for column in table.columns if column != title and not column.words.endswith(("id", "url", "logo"))
    ]
    paths = {
        name: _text_path([c for c in columns if any(re.search(label, c.words, re.I) for label in attribute.labels)])
        for name, attribute in domain.attributes.items()
    }
    return {name: path for name, path in paths.items() if path}
