"""The last strategy: where no search can be used, keep a catalogue of the pages that may be read."""

from contextlib import suppress
from statistics import fmean
from urllib.parse import urljoin

from scrapy import Request

from shopbot_scrapy.crawling.manners import MannersMiddleware
from shopbot_scrapy.crawling.robots import parse_robots
from shopbot_scrapy.errors import InductionError, ShopError
from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.learning.study import Study
from shopbot_scrapy.learning.thinking import think
from shopbot_scrapy.learning.trial import Sample, Trial
from shopbot_scrapy.reading.product import is_product_page
from shopbot_scrapy.reading.syndication import feed_links
from shopbot_scrapy.reading.wrapper import Wrapper
from shopbot_scrapy.searching.platforms import platform_listing
from shopbot_scrapy.searching.probes import shown_titles
from shopbot_scrapy.searching.ways import Catalogue
from shopbot_scrapy.shopping.stocktaking import Walk
from shopbot_scrapy.storage.catalogue import Stocktake
from shopbot_scrapy.storage.descriptions import Reader

SCORE = 0.5
"""Below any search that works, since its prices are as old as the last walk."""
_PAGES_FOR_LISTS = 10
_WANTED_LISTS = 4
_LEAST_LIST = 2
_SCOUTING_PAGES = 40
_MOST_SITEMAPS = 5
_SHARE_OF_LEARNING_TIME = 0.3


async def by_catalogue(study: Study) -> None:
    if not study.brief.may_take_stock:
        return
    home, within = study.survey.home, study.survey.extent.home
    if listing := platform_listing(home):
        await _take_stock(study, Catalogue((listing[0],), within), listing[1])
    if study.best is None:
        starts = (home.url, *filter(study.visit.site.hosts, feed_links(home)), *await _sitemaps(study))
        await _take_stock(study, Catalogue(tuple(dict.fromkeys(starts)), within), await _list_wrapper(study))


async def _take_stock(study: Study, catalogue: Catalogue, read: Reader | None) -> None:
    settings, stocktake = study.visit.crawler.settings, Stocktake()
    walk = Walk(study.visit, catalogue, read, stocktake, study.brief.domain.priced)
    seconds = settings.getfloat("SHOPBOT_LEARNING_SECONDS") * _SHARE_OF_LEARNING_TIME
    budget = settings.getint("SHOPBOT_CATALOGUE_PAGES")
    try:
        # A site that shows no product on its first pages is no shop, and is not worth the whole budget.
        for pages in (min(_SCOUTING_PAGES, budget), budget):
            await walk.run(pages=pages, seconds=seconds, progress=study.brief.progress)
            if not any(stocktake.fresh.values()):
                raise InductionError(f"no product was found on {len(stocktake.fresh)} of its pages")
    except (InductionError, ShopError) as error:
        study.give_up("a catalogue", error)
        return
    offers = [offer for offers in stocktake.fresh.values() for offer in offers]
    study.stocktake = stocktake
    study.consider(Trial(catalogue, read, SCORE, [Sample("", study.survey.home, offers)]))


async def _list_wrapper(study: Study) -> Wrapper | None:
    """For category pages. Without one, every product is read from its own page."""
    domain, survey = study.brief.domain, study.survey
    for _ in range(_PAGES_FOR_LISTS):
        await survey.look_for_goods()
    sizes = {
        page: sum(priced or not domain.priced for priced in shown_titles(page).values())
        for page in survey.pages
        if not is_product_page(page)
    }
    # A home page often lays its products out in a way of its own.
    inner = [page for page in sizes if page is not survey.home and sizes[page] >= _LEAST_LIST]
    lists = sorted(inner, key=sizes.__getitem__, reverse=True)[:_WANTED_LISTS] or [survey.home]
    with suppress(InductionError):
        wrapper = await think(induce, [(None, page) for page in lists], domain=domain)
        offers = [offer for page in lists for offer in wrapper.extract(page, None)]
        if offers and (not domain.priced or fmean(offer.price is not None for offer in offers) >= 0.5):
            return wrapper
    return None


async def _sitemaps(study: Study) -> list[str]:
    home, manners = study.survey.home.url, study.visit.crawler.get_downloader_middleware(MannersMiddleware)
    declared = []
    with suppress(ShopError):
        declared = list(parse_robots(await manners.robots_of(Request(home), study.visit)).sitemaps) if manners else []
    return [url for url in declared if study.visit.site.hosts(url)][:_MOST_SITEMAPS] or [urljoin(home, "sitemap.xml")]
