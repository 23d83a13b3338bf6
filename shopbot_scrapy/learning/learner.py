"""Learns one shop (Figure 3 of the ShopBot paper).

Departures from the paper: it stops at the first way that scores well instead of trying every form, most test
queries come from the shop's own pages, and forms are only the first of several strategies.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import InductionError, ShopError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.learning.browsing import by_browser, by_demonstration
from shopbot_scrapy.learning.catalogue import by_catalogue
from shopbot_scrapy.learning.corrections import corrected
from shopbot_scrapy.learning.discovery import Survey
from shopbot_scrapy.learning.plain_requests import (
    by_candidates,
    by_example,
    by_opensearch,
    by_platform,
    by_previous_way,
)
from shopbot_scrapy.learning.refining import simplest, with_paging
from shopbot_scrapy.learning.study import Brief, Study
from shopbot_scrapy.learning.trial import Sample, Trial
from shopbot_scrapy.matching.shop_choice import vocabulary_of
from shopbot_scrapy.reading.page import tree_of
from shopbot_scrapy.searching.way import RequestWay
from shopbot_scrapy.shopping.asking import read_offers
from shopbot_scrapy.storage.catalogue import Stocktake, save_stocktake
from shopbot_scrapy.storage.descriptions import Correction, LearnedShops, VendorDescription
from shopbot_scrapy.storage.vocabularies import save_vocabularies

Strategy = Callable[[Study], Awaitable[None]]

CHEAP_STRATEGIES: tuple[Strategy, ...] = (
    by_example,
    by_demonstration,
    by_previous_way,
    by_candidates,
    by_opensearch,
    by_platform,
)
"""Tried until one scores well."""
LAST_RESORTS: tuple[Strategy, ...] = (by_browser, by_catalogue)
"""Tried only while nothing works at all."""
_KNOWN_QUERIES = 2


@dataclass(frozen=True)
class Lesson:
    description: VendorDescription
    samples: list[Offer]
    titles: list[str]
    stocktake: Stocktake | None

    def save(self, shops: LearnedShops, name: str) -> None:
        if self.stocktake:
            save_stocktake(shops.folder, name, self.stocktake)
        shops.save(name, self.description)

    def save_vocabulary(self, shops: LearnedShops, name: str) -> None:
        save_vocabularies(shops.folder, {name: vocabulary_of(self.titles)})


async def learn(visit: Visit, brief: Brief, tried: list[str]) -> Lesson:
    """Adds a line to `tried` for each way that fails, and raises ShopError if they all do."""
    home = visit.site.home
    brief.progress("looking for its search")
    study = Study(visit, brief, Survey(visit, brief.domain), tried)
    await study.survey.discover()
    await study.gather_titles()
    trial = await _refined(study, await _best_trial(study))
    trial, corrections = await _with_corrections(study, trial)
    description = VendorDescription(
        home=home,
        domain=brief.domain.name,
        language=tree_of(study.survey.home).get("lang") or None,
        network=visit.network or "public",
        obey_robots=visit.obey_robots,
        learned_at=datetime.now(UTC).isoformat(timespec="seconds"),
        score=trial.score,
        ask=trial.way,
        read=trial.read,
        prices_on_product_pages=trial.prices_on_product_pages,
        known_queries=_likeliest_to_last(trial.samples),
        corrections=corrections,
    )
    titles = list(dict.fromkeys([*(offer.title for offer in trial.offers), *study.titles]))
    samples = [offer for offer in trial.offers if offer.price is not None] or trial.offers
    return Lesson(description, samples, titles, study.stocktake)


async def _best_trial(study: Study) -> Trial:
    for strategy in CHEAP_STRATEGIES:
        # Looking for another way in would be getting round the block.
        if not study.is_satisfied and not any(refusal.outcome == "blocked" for refusal in study.refusals):
            await strategy(study)
    for strategy in LAST_RESORTS:
        # An outage will pass, and must not leave the shop with a worse way than it has.
        if study.best is None and all(refusal.outcome == "forbidden" for refusal in study.refusals):
            await strategy(study)
    if study.best:
        return study.best
    if study.refusals:
        raise min(study.refusals, key=lambda refusal: refusal.outcome == "forbidden")
    raise ShopError("broken", "no way to search it worked; `shopbot teach` can show ShopBot one")


async def _refined(study: Study, trial: Trial) -> Trial:
    if not isinstance(trial.way, RequestWay) or trial.read is None:
        return trial
    study.brief.progress("checking its further pages")
    way = await simplest(study.visit, trial.way, trial.read, trial.samples)
    return replace(trial, way=await with_paging(study.visit, way, trial.read, trial.samples))


async def _with_corrections(study: Study, trial: Trial) -> tuple[Trial, tuple[Correction, ...]]:
    previous, new = study.brief.previous, study.brief.correction
    by_field = {one.field: one for one in (*(previous.corrections if previous else ()), *filter(None, [new]))}
    for correction in by_field.values():
        try:
            read = await corrected(study, trial.way, trial.read, correction)
        except InductionError as error:
            if correction is new:
                raise
            study.tried.append(f"the correction of {correction.field}: {error}")
        else:
            samples = [replace(one, offers=read_offers(read, one.response, one.words)) for one in trial.samples]
            trial = replace(trial, read=read, samples=samples)
    return trial, tuple(by_field.values())


def _likeliest_to_last(samples: list[Sample]) -> tuple[str, ...]:
    fullest = sorted((sample for sample in samples if sample.words), key=lambda sample: -len(sample.offers))
    return tuple(sample.words for sample in fullest[:_KNOWN_QUERIES])
