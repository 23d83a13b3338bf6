"""Learns one shop (Figure 3 of the ShopBot paper).

Departures from the paper: it stops at the first way that scores well instead of trying every form, most test
queries come from the shop's own pages, and forms are only the first of several strategies.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import cast

from msgspec.structs import replace as replace_fields

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import InductionError, ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.learning.browsing import by_browser, by_demonstration
from shopbot_scrapy.learning.catalogue import by_catalogue
from shopbot_scrapy.learning.context import LearningContext, LearningOptions
from shopbot_scrapy.learning.corrections import corrected
from shopbot_scrapy.learning.discovery import Discovery
from shopbot_scrapy.learning.plain_requests import (
    by_candidates,
    by_example,
    by_opensearch,
    by_platform_routes,
    by_previous_way,
)
from shopbot_scrapy.learning.refining import refined
from shopbot_scrapy.learning.replacement import Standing, standing_of
from shopbot_scrapy.learning.trial import Sample, Trial
from shopbot_scrapy.learning.witnessing import witnessed
from shopbot_scrapy.reading.pages.page import tree_of
from shopbot_scrapy.storage.catalogue import CatalogueSnapshot, save_relearned
from shopbot_scrapy.storage.descriptions import Correction, SampleOffer, VendorDescription
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.registry import AnyWay

Strategy = Callable[[LearningContext], Awaitable[None]]

CHEAP_STRATEGIES: tuple[Strategy, ...] = (
    by_example,
    by_demonstration,
    by_previous_way,
    by_candidates,
    by_opensearch,
    by_platform_routes,
)
"""Tried until one scores well."""
LAST_RESORTS: tuple[Strategy, ...] = (by_browser, by_catalogue)
"""Tried only while nothing works at all."""
_KNOWN_QUERIES = 2
_SAMPLE_OFFERS = 3


@dataclass(frozen=True)
class LearningResult:
    description: VendorDescription
    samples: list[Offer]
    titles: list[str]
    snapshot: CatalogueSnapshot | None
    standing: Standing = "better"
    """Of what was learned, beside the shop's earlier description. If it was worse, `description` is the earlier one."""

    def save(self, shops: LearnedShops, name: str) -> None:
        if self.snapshot:
            save_relearned(shops.folder, name, self.snapshot)
        shops.save(name, self.description)


async def learn(visit: Visit, options: LearningOptions, tried: list[str]) -> LearningResult:
    """Adds a line to `tried` for each way that fails, and raises ShopError if they all do."""
    home = visit.site.home
    options.progress("looking for its search")
    context = LearningContext(visit, options, Discovery(visit, options.domain), tried)
    await context.discovery.discover()
    await context.gather_titles()
    trial = await refined(context, await witnessed(context, await _best_trial(context)))
    trial, corrections = await _with_corrections(context, trial)
    samples = _examples(trial.offers)
    description = VendorDescription(
        home=home,
        domain=options.domain.name,
        language=tree_of(context.discovery.home).get("lang") or None,
        network=visit.network or "public",
        obey_robots=visit.obey_robots,
        learned_at=datetime.now(UTC).isoformat(timespec="seconds"),
        score=trial.score,
        ask=cast(AnyWay, trial.way),
        read=trial.read,
        prices_on_product_pages=trial.prices_on_product_pages,
        known_queries=_likeliest_to_last(trial.samples),
        corrections=corrections,
        samples=tuple(SampleOffer(one.title, one.url, one.price, one.currency) for one in samples),
    )
    titles = list(dict.fromkeys([*(offer.title for offer in trial.offers), *context.titles]))
    return await _unless_worse(context, LearningResult(description, samples, titles, context.snapshot))


async def _unless_worse(context: LearningContext, result: LearningResult) -> LearningResult:
    """A fault that passes while a shop is learned again must not cost it a description that still works."""
    options, new = context.options, result.description
    old, is_taught = options.previous, options.example or options.demonstration or options.correction
    if old is None or is_taught or old.domain != new.domain:
        return result
    standing = await standing_of(context.visit, new, old, context.witnesses)
    kept = replace_fields(old, network=new.network, obey_robots=new.obey_robots)
    if standing == "worse":
        return replace(result, description=kept, snapshot=None, standing=standing)
    if standing == "equal" and new.prices_on_product_pages > old.prices_on_product_pages:
        # The old reader still knows where the list had its prices, should they come back.
        new = replace_fields(kept, prices_on_product_pages=True)
    return replace(result, description=new, standing=standing)


async def _best_trial(context: LearningContext) -> Trial:
    for strategy in CHEAP_STRATEGIES:
        # Looking for another way in would be getting round the block.
        if not context.is_satisfied and not any(refusal.outcome == "blocked" for refusal in context.refusals):
            await strategy(context)
    for strategy in LAST_RESORTS:
        # An outage will pass, and must not leave the shop with a worse way than it has.
        if context.best is None and all(refusal.outcome == "forbidden" for refusal in context.refusals):
            await strategy(context)
    if context.best:
        return context.best
    if context.refusals:
        raise min(context.refusals, key=lambda refusal: refusal.outcome == "forbidden")
    raise ShopError("broken", _why_nothing_worked(context))


def _why_nothing_worked(context: LearningContext) -> str:
    if context.options.previous:
        return "no way to search it works now, so it is kept as it was; try again later, or remove it and learn it anew"
    if context.options.domain.priced and not (any(context.titles.values()) or context.discovery.box_pages):
        return "it shows no search and no prices, so it may be no shop; if it is one, give a page that lists its goods"
    return "no way to search it worked; `shopbot teach` can show ShopBot one"


async def _with_corrections(context: LearningContext, trial: Trial) -> tuple[Trial, tuple[Correction, ...]]:
    previous, new = context.options.previous, context.options.correction
    by_field = {one.field: one for one in (*(previous.corrections if previous else ()), *filter(None, [new]))}
    for correction in by_field.values():
        try:
            read = await corrected(trial.read, context, trial.way, correction)
        except InductionError as error:
            if correction is new:
                raise
            context.tried.append(f"the correction of {correction.field}: {error}")
        else:
            trial = trial.reread(read)
    return trial, tuple(by_field.values())


def _examples(offers: list[Offer]) -> list[Offer]:
    distinct = {offer.title: offer for offer in offers}.values()
    return sorted(distinct, key=lambda offer: offer.price is None)[:_SAMPLE_OFFERS]


def _likeliest_to_last(samples: list[Sample]) -> tuple[str, ...]:
    fullest = sorted((sample for sample in samples if sample.words), key=lambda sample: -len(sample.offers))
    return tuple(sample.words for sample in fullest[:_KNOWN_QUERIES])
