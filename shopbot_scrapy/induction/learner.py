"""Induces a wrapper from sample pages, with no labels.

This follows the learner of Doorenbos, Etzioni and Weld, "A Scalable Comparison-Shopping Agent for the World-Wide Web"
(1997): learn the failure page, set aside what does not depend on the query, and take the format that best explains
the rest. It departs from the paper in working on the DOM instead of on lines, and in naming each field of a record.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace
from scrapy.http import TextResponse

from shopbot_scrapy.domains.description import Domain
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import InductionError, UnreadablePageError
from shopbot_scrapy.induction.attributes import learn_attributes
from shopbot_scrapy.induction.badges import learn_badges
from shopbot_scrapy.induction.columns import records_on, some_of
from shopbot_scrapy.induction.confidence import Evidence, confidence_clues
from shopbot_scrapy.induction.details import learn_hinted, learn_stock_noise
from shopbot_scrapy.induction.failure import learn_failure_text
from shopbot_scrapy.induction.links import learn_image, learn_link
from shopbot_scrapy.induction.lists import CandidateList, rank_lists
from shopbot_scrapy.induction.members import GOODS, HEADS, POSTINGS
from shopbot_scrapy.induction.outline import Outline
from shopbot_scrapy.induction.pricing import PriceRule, learn_price
from shopbot_scrapy.induction.scope import record_selector
from shopbot_scrapy.induction.scoring import Clues, probability
from shopbot_scrapy.induction.titles import learn_title
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.results.record import read_address, read_title, shows_text
from shopbot_scrapy.reading.results.wrapper import Wrapper

Sample = tuple[str | None, TextResponse]

_MOST_RECORDS = 64
_STRAY_SHARE = 0.25
_GOOD_ENOUGH = 0.6


class Induction(NamedTuple):
    wrapper: Wrapper
    evidence: Evidence
    clues: Clues
    """Those behind the wrapper's confidence."""


def induce(
    samples: Iterable[Sample],
    empty: Iterable[Sample] = (),
    domain: str | Domain = "general",
    *,
    witnesses: Mapping[str, Offer] | None = None,
) -> Wrapper:
    """The wrapper for pages like the `samples`, each a query and its result page. `empty` are pages that found nothing.

    `witnesses` maps the URLs of some results to the offers that their product pages show. The list, the title and the
    price that agree with two or more of them are preferred, and their agreement moves the confidence.

    Raises InductionError, with the reason, when the samples show no list that can be read.
    """
    return run_induction(samples, empty, domain, witnesses).wrapper


def run_induction(
    samples: Iterable[Sample], empty: Iterable[Sample], domain: str | Domain, witnesses: Mapping[str, Offer] | None
) -> Induction:
    """As `induce`, with all that was weighed on the way."""
    domain = load_domain(domain) if isinstance(domain, str) else domain
    pages, failures = _outlines(samples, witnesses), _outlines(empty, None)
    if not pages:
        raise InductionError("there is no result page to learn from")
    failure_text = learn_failure_text(pages, failures)
    pages = [page for page in pages if not (failure_text and shows_text(page.root, failure_text))]

    lists = rank_lists(pages, failures, GOODS if domain.priced else POSTINGS)
    if not lists:
        raise InductionError("the pages show no list of results")
    best = _learn_wrapper(lists, record_selector(lists[0].lists, failures), pages, domain, run_on=False)
    confidence = best.wrapper.confidence if best else 0
    if domain.priced and (confidence < _GOOD_ENOUGH or lists[0].is_single):
        rival = _learn_run_on(pages, failures, domain)
        best = rival if rival and rival.wrapper.confidence >= max(confidence, _GOOD_ENOUGH) else best
    if not best:
        raise InductionError("the repeating parts of the pages have no titles")
    return best._replace(wrapper=replace(best.wrapper, failure_text=failure_text))


def _outlines(samples: Iterable[Sample], witnesses: Mapping[str, Offer] | None) -> list[Outline]:
    try:
        return [Outline(query, response, witnesses) for query, response in samples]
    except UnreadablePageError as error:
        raise InductionError(str(error)) from error


def _learn_run_on(pages: Sequence[Outline], failures: Sequence[Outline], domain: Domain) -> Induction | None:
    """For a list with no element round each record: lines, pairs of table rows, or headings and paragraphs."""
    lists = rank_lists(pages, failures, HEADS)
    if not lists or lists[0].is_single or all(found.page.has_price(found.nodes[0]) for found in lists[0].lists):
        return None
    selector = f"{record_selector(lists[0].lists, failures)}[descendant-or-self::a[@href][normalize-space()]]"
    found = _learn_wrapper(lists, selector, pages, domain, run_on=True)
    return found if found and found.wrapper.price else None


def _learn_wrapper(
    lists: Sequence[CandidateList], selector: str, pages: Sequence[Outline], domain: Domain, *, run_on: bool
) -> Induction | None:
    records = some_of([record for page in pages for record in records_on(page, selector, run_on=run_on)], _MOST_RECORDS)
    title, title_columns = learn_title(records, priced=domain.priced)
    badges = learn_badges(records, title)
    titles = {record: text for record in records if (text := read_title(title, record.element, badges))}
    if not titles:
        return None
    url = learn_link(titles)
    pricing = learn_price(titles) if domain.priced else None
    price = pricing.rule if pricing else PriceRule()
    unlinked = [record for record in titles if not read_address(url, record.element, record.page.base_url)]
    wrapper = Wrapper(
        records=selector,
        run_on=run_on,
        title=title,
        badges=badges,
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
    evidence = Evidence(lists, records, title_columns, pricing)
    if (clues := confidence_clues(wrapper, evidence)) is None:
        return None
    return Induction(replace(wrapper, confidence=round(probability("confidence", clues), 2)), evidence, clues)
