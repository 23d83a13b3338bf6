"""Uses the shop as the teacher: a few results' own pages say which title and amount on a card are the right ones."""

from contextlib import suppress
from dataclasses import replace

from msgspec.structs import replace as replace_fields

from shopbot_scrapy.crawling.concurrency import for_each
from shopbot_scrapy.errors import InductionError, ShopError, UnreadablePageError
from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES
from shopbot_scrapy.items import Offer
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.executor import run_off_loop
from shopbot_scrapy.learning.trial import Trial
from shopbot_scrapy.reading.terms.money import find_amounts
from shopbot_scrapy.shops.product_pages import ProductPage, has_own_page, open_product_page
from shopbot_scrapy.storage.summaries import SURE

WITNESSES = 3
CONTRADICTED = 0.5
"""The most confidence in a reader whose prices the product pages do not bear out."""


async def witnessed(context: LearningContext, trial: Trial) -> Trial:
    """The trial with the reader that agrees best with the product pages, which are kept in the context."""
    if not (context.options.domain.priced and trial.way.is_live and trial.read):
        return trial
    context.options.progress("checking some results on their own pages")
    offers = _most_telling(context, trial.offers)
    await _open(context, offers[:WITNESSES])
    if len(_contradicted(context, offers)) == 1:  # a stale page, or the first sign of a fault on some cards
        await _open(context, offers[WITNESSES : WITNESSES + LEAST_WITNESSES])
    is_in_doubt = _contradicted(context, offers) or trial.read.confidence < SURE
    if trial.induced_from and context.witnesses and is_in_doubt:
        with suppress(InductionError):
            lists, failures = trial.induced_from
            domain, witnesses = context.options.domain, context.witnesses
            return trial.reread(await run_off_loop(induce, lists, failures, domain, witnesses=witnesses))
    if len(_contradicted(context, offers)) >= LEAST_WITNESSES:
        return replace(trial, read=replace_fields(trial.read, confidence=min(trial.read.confidence, CONTRADICTED)))
    return trial


def _most_telling(context: LearningContext, offers: list[Offer]) -> list[Offer]:
    """Cards with the most amounts come first, since the wrong one may have been taken there."""
    priced = {offer.url: offer for offer in offers if offer.price is not None and has_own_page(context.visit, offer)}
    return sorted(priced.values(), key=lambda offer: -len(find_amounts(offer.text)))


async def _open(context: LearningContext, offers: list[Offer]) -> None:
    """The title is not held against the page, since the wrapper's title may be what is wrong."""

    async def open_one(url: str) -> None:
        with suppress(ShopError, UnreadablePageError):
            page = await open_product_page(context.visit, url)
            if page.product and not page.has_moved:
                context.witnesses[url] = page.product

    await for_each([str(offer.url) for offer in offers], open_one, WITNESSES)


def _contradicted(context: LearningContext, offers: list[Offer]) -> list[Offer]:
    pairs = [(offer, context.witnesses[offer.url]) for offer in offers if offer.url in context.witnesses]
    return [offer for offer, witness in pairs if not _agree(offer, witness)]


def _agree(offer: Offer, witness: Offer) -> bool:
    assert offer.price is not None
    is_variant = offer.price_from and offer.price <= (witness.price or 0)
    has_same_price = witness.price is None or is_variant or witness.confirms_price(offer.price, offer.max_price)
    return has_same_price and ProductPage(witness).offer_for(offer) is not None
