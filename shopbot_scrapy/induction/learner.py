"""Induces a wrapper from sample pages, with no labels.

This follows the learner of Doorenbos, Etzioni and Weld, "A Scalable Comparison-Shopping Agent for the World-Wide Web"
(1997): learn the failure page, set aside what does not depend on the query, and take the format that best explains
the rest. It departs from the paper in working on the DOM instead of on lines, and in naming each field of a record.
"""

from collections.abc import Iterable, Sequence
from math import prod
from statistics import fmean
from typing import TYPE_CHECKING

from msgspec.structs import replace

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import InductionError, UnreadablePageError
from shopbot_scrapy.induction.columns import Record, records_on, spread
from shopbot_scrapy.induction.details import learn_attributes, learn_hinted, learn_stock_noise
from shopbot_scrapy.induction.failure import learn_failure_text
from shopbot_scrapy.induction.links import learn_image, learn_link
from shopbot_scrapy.induction.lists import GOODS, HEADS, POSTINGS, are_single, find_lists
from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.induction.pricing import PriceRule, learn_price
from shopbot_scrapy.induction.scope import record_selector
from shopbot_scrapy.induction.titles import learn_title
from shopbot_scrapy.reading.record import read_link, read_title, shows_text
from shopbot_scrapy.reading.wrapper import Wrapper

if TYPE_CHECKING:
    from scrapy.http import TextResponse

Sample = tuple[str | None, "TextResponse"]

_MOST_RECORDS = 100
_CHECKED_RECORDS = 30
_SURE_RECORDS = 3
_STRAY_SHARE = 0.25
_GOOD_ENOUGH = 0.6


def induce(samples: Iterable[Sample], empty: Iterable[Sample] = (), domain: str | Domain = "general") -> Wrapper:
    """The wrapper for pages like the `samples`, each a query and its result page. `empty` are pages that found nothing.

    Raises InductionError, with the reason, when the samples show no list that can be read.
    """
    domain = load_domain(domain) if isinstance(domain, str) else domain
    pages, failures = _outlines(samples), _outlines(empty)
    if not pages:
        raise InductionError("there is no result page to learn from")
    failure_text = learn_failure_text(pages, failures)
    pages = [page for page in pages if not (failure_text and shows_text(page.root, failure_text))]

    lists = find_lists(pages, failures, GOODS if domain.priced else POSTINGS)
    if not lists:
        raise InductionError("the pages show no list of results")
    wrapper = _learn_wrapper(record_selector(lists, failures), pages, domain, run_on=False)
    confidence = wrapper.confidence if wrapper else 0
    if domain.priced and (confidence < _GOOD_ENOUGH or are_single(lists)):
        rival = _learn_run_on(pages, failures, domain)
        wrapper = rival if rival and rival.confidence >= max(confidence, _GOOD_ENOUGH) else wrapper
    if not wrapper or not wrapper.confidence:
        raise InductionError("the repeating parts of the pages have no titles")
    return replace(wrapper, failure_text=failure_text)


def _learn_run_on(pages: Sequence[Outline], failures: Sequence[Outline], domain: Domain) -> Wrapper | None:
    """For a list with no element round each record: lines, pairs of table rows, or headings and paragraphs."""
    lists = find_lists(pages, failures, HEADS)
    if are_single(lists) or all(found.page.has_price(found.nodes[0]) for found in lists):
        return None
    selector = f"{record_selector(lists, failures)}[descendant-or-self::a[@href][normalize-space()]]"
    wrapper = _learn_wrapper(selector, pages, domain, run_on=True)
    return wrapper if wrapper and wrapper.price else None


def _outlines(samples: Iterable[Sample]) -> list[Outline]:
    try:
        return [Outline(query, response) for query, response in samples]
    except UnreadablePageError as error:
        raise InductionError(str(error)) from error


def _learn_wrapper(selector: str, pages: Sequence[Outline], domain: Domain, *, run_on: bool) -> Wrapper | None:
    records = spread([record for page in pages for record in records_on(page, selector, run_on=run_on)], _MOST_RECORDS)
    title = learn_title(records, priced=domain.priced)
    titles = {record: text for record in records if (text := read_title(title, record.element))}
    if not titles:
        return None
    url = learn_link(titles)
    price = learn_price(titles) if domain.priced else PriceRule()
    unlinked = [record for record in titles if not read_link(url, record.element, record.page.base_url)]
    wrapper = Wrapper(
        records=selector,
        run_on=run_on,
        title=title,
        url=url,
        price=price.selectors,
        image=learn_image(list(titles)),
        sku=learn_hinted(list(titles), "sku"),
        brand=learn_hinted(list(titles), "brand"),
        attributes=learn_attributes(titles, domain.attributes),
        currency=price.currency,
        decimal_mark=price.decimal_mark,
        bare_prices=price.bare,
        link_optional=bool(url) and len(unlinked) > _STRAY_SHARE * len(titles),
        stock_noise=learn_stock_noise(list(titles)),
    )
    return replace(wrapper, confidence=_confidence(wrapper, len(pages), spread(records, _CHECKED_RECORDS), domain))


def _confidence(wrapper: Wrapper, page_count: int, records: Sequence[Record], domain: Domain) -> float:
    """How well the wrapper reads its own samples: the product of several shares, each softened to cost at most half."""
    read = [(record.page, offer) for record in records if (offer := wrapper.read(record.element, record.page.base_url))]
    if not read:
        return 0
    offers = [offer for _, offer in read]
    on_topic = [page.query_share(offer.text) > 0 for page, offer in read if page.query_words]
    shares = (
        len(offers) / len(records),
        len({page for page, _ in read}) / min(page_count, len(records)),
        min(1, len(offers) / _SURE_RECORDS),
        min(1, 2 * len({offer.title for offer in offers}) / len(offers)),
        fmean(offer.url is not None for offer in offers),
        fmean(offer.price is not None for offer in offers) if domain.priced else 1,
        fmean(on_topic or [1]),
    )
    return round(prod((1 + share) / 2 for share in shares), 2)
