"""Induces a wrapper from sample pages, with no labels.

This follows the learner of Doorenbos, Etzioni and Weld, "A Scalable Comparison-Shopping Agent for the World-Wide Web"
(1997): learn the failure page, set aside what does not depend on the query, and take the format that best explains
the rest. It departs from the paper in working on the DOM instead of on lines, and in naming each field of a record.
"""

from collections.abc import Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING

from msgspec.structs import replace

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import InductionError, UnreadablePageError
from shopbot_scrapy.induction.columns import Record, spread
from shopbot_scrapy.induction.details import learn_attributes, learn_hinted, learn_stock_noise
from shopbot_scrapy.induction.failure import learn_failure_text
from shopbot_scrapy.induction.links import learn_image, learn_link
from shopbot_scrapy.induction.lists import find_lists
from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.induction.pricing import PriceRule, learn_price
from shopbot_scrapy.induction.scope import record_selector
from shopbot_scrapy.induction.titles import learn_title
from shopbot_scrapy.reading.record import read_link, read_title, shows_text
from shopbot_scrapy.reading.wrapper import Wrapper

if TYPE_CHECKING:
    from scrapy.http import TextResponse

Sample = tuple[str | None, "TextResponse"]

_MOST_RECORDS = 150
_SURE_RECORDS = 6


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

    lists = find_lists(pages, failures, priced=domain.priced)
    if not lists:
        raise InductionError("the pages show no list of results")
    selector = record_selector(lists, failures)
    records = spread([Record(page, node.element) for page in pages for node in page.nodes_at(selector)], _MOST_RECORDS)
    wrapper = _learn_fields(selector, records, domain)
    return replace(wrapper, failure_text=failure_text, confidence=_confidence(wrapper, pages, records, domain))


def _outlines(samples: Iterable[Sample]) -> list[Outline]:
    try:
        return [Outline(query, response) for query, response in samples]
    except UnreadablePageError as error:
        raise InductionError(str(error)) from error


def _learn_fields(selector: str, records: Sequence[Record], domain: Domain) -> Wrapper:
    title = learn_title(records, priced=domain.priced)
    titles = {record: text for record in records if (text := read_title(title, record.element))}
    if not titles:
        raise InductionError("the repeating parts of the pages have no titles")
    url = learn_link(titles)
    price = learn_price(titles) if domain.priced else PriceRule()
    unlinked = [record for record in titles if not read_link(url, record.element, record.page.base_url)]
    return Wrapper(
        records=selector,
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
        link_optional=bool(url) and 4 * len(unlinked) > len(titles),
        stock_noise=learn_stock_noise(list(titles)),
    )


def _confidence(wrapper: Wrapper, pages: Sequence[Outline], records: Sequence[Record], domain: Domain) -> float:
    """How well the wrapper reads its own samples: the product of several shares, each softened to cost at most half."""
    offers = [
        (record.page, offer) for record in records if (offer := wrapper.read(record.element, record.page.base_url))
    ]
    if not offers:
        raise InductionError("the wrapper reads nothing from its own samples")
    searched = [page.query_share(offer.text) > 0 for page, offer in offers if page.query_words]
    shares = (
        len(offers) / len(records),
        len({page for page, _ in offers}) / len(pages),
        min(1, len(offers) / _SURE_RECORDS),
        sum(offer.url is not None for _, offer in offers) / len(offers),
        sum(offer.price is not None for _, offer in offers) / len(offers) if domain.priced else 1,
        sum(searched) / len(searched) if searched else 1,
    )
    return round(prod((1 + share) / 2 for share in shares), 2)
