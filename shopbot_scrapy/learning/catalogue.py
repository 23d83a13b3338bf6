"""The last strategy: where no search can be used, keep a catalogue of the pages that may be read."""

from contextlib import suppress
from statistics import fmean
from urllib.parse import urljoin

from shopbot_scrapy.crawling.robots import parse_robots
from shopbot_scrapy.errors import InductionError, ShopError
from shopbot_scrapy.induction.learner import induce
from shopbot_scrapy.learning.context import LearningContext
from shopbot_scrapy.learning.discovery import Discovery
from shopbot_scrapy.learning.executor import run_off_loop
from shopbot_scrapy.learning.trial import Sample, Trial
from shopbot_scrapy.reading.markup.syndication import feed_links
from shopbot_scrapy.reading.products.product import is_product_page
from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.shops.catalogue_crawl import CatalogueCrawl
from shopbot_scrapy.storage.catalogue import CatalogueSnapshot
from shopbot_scrapy.ways.catalogue import Catalogue
from shopbot_scrapy.ways.platforms import platform_listing
from shopbot_scrapy.ways.probes import shown_titles
from shopbot_scrapy.ways.way import Reader

SCORE = 0.5
"""Below any search that works, since its prices are as old as the last walk."""
_PAGES_FOR_LISTS = 10
_WANTED_LISTS = 4
_LEAST_LIST = 2
_SCOUTING_PAGES = 40
_SHARE_OF_LEARNING_TIME = 0.3


async def by_catalogue(context: LearningContext) -> None:
    previous = context.options.previous
    # A search that fails may be back tomorrow. Only robots.txt, the one refusal that gets this far, ends it for good.
    if not context.options.may_crawl_catalogue or (previous and previous.ask.is_live and not context.refusals):
        return
    home, within = context.discovery.home, context.discovery.extent.home
    if listing := platform_listing(home):
        await _crawl_catalogue(context, Catalogue((listing[0],), within), listing[1])
    if context.best is None:
        starts = (home.url, *filter(context.visit.site.hosts, feed_links(home)), *await sitemaps_of(context.discovery))
        await _crawl_catalogue(
            context, Catalogue(tuple(dict.fromkeys(starts)), within), await list_wrapper(context.discovery)
        )


async def _crawl_catalogue(context: LearningContext, catalogue: Catalogue, read: Reader | None) -> None:
    settings, snapshot = context.visit.fetcher.settings, CatalogueSnapshot()
    walk = CatalogueCrawl(context.visit, catalogue, read, snapshot, context.options.domain.priced)
    seconds = settings.getfloat("SHOPBOT_LEARNING_SECONDS") * _SHARE_OF_LEARNING_TIME
    budget = settings.getint("SHOPBOT_CATALOGUE_PAGES")
    try:
        # A site that shows no product on its first pages is no shop, and is not worth the whole budget.
        for pages in (min(_SCOUTING_PAGES, budget), budget):
            await walk.run(pages=pages, seconds=seconds, progress=context.options.progress)
            if not any(snapshot.fresh.values()):
                raise InductionError(f"no product was found on {len(snapshot.fresh)} of its pages")
    except (InductionError, ShopError) as error:
        context.give_up("a catalogue", error)
        return
    offers = [offer for offers in snapshot.fresh.values() for offer in offers]
    context.snapshot = snapshot
    context.consider(Trial(catalogue, read, SCORE, [Sample("", context.discovery.home, offers)]))


async def list_wrapper(discovery: Discovery) -> Wrapper | None:
    """For category pages. Without one, every product is read from its own page."""
    domain = discovery.domain
    for _ in range(_PAGES_FOR_LISTS):
        await discovery.look_for_goods()
    sizes = {
        page: sum(priced or not domain.priced for priced in shown_titles(page).values())
        for page in discovery.pages
        if not is_product_page(page)
    }
    # A home page often lays its products out in a way of its own.
    inner = [page for page in sizes if page is not discovery.home and sizes[page] >= _LEAST_LIST]
    lists = sorted(inner, key=sizes.__getitem__, reverse=True)[:_WANTED_LISTS] or [discovery.home]
    with suppress(InductionError):
        wrapper = await run_off_loop(induce, [(None, page) for page in lists], domain=domain)
        offers = [offer for page in lists for offer in wrapper.extract(page, None)]
        if offers and (not domain.priced or fmean(offer.price is not None for offer in offers) >= 0.5):
            return wrapper
    return None


async def sitemaps_of(discovery: Discovery) -> list[str]:
    home, visit = discovery.home.url, discovery.visit
    declared = parse_robots(await visit.robots_of(home)).sitemaps
    return [url for url in declared if visit.site.hosts(url)] or [urljoin(home, "sitemap.xml")]
