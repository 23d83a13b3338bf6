"""Which shop a person means by an address that may be any of its pages, and what to try when the address fails."""

from contextlib import suppress
from urllib.parse import urljoin, urlsplit

from scrapy.http import TextResponse

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.errors import ShopbotError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.reading.products.product import is_product_page
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.ways.detection import find_search_forms
from shopbot_scrapy.ways.links import safe_links
from shopbot_scrapy.ways.site import Site


async def shop_behind(visit: Visit, directory: ShopDirectory) -> Site:
    """A page of a known shop stands for that shop, and so does a new shop's product page."""
    site, known = visit.site, directory.shop_of(visit.site.home)
    with suppress(ShopbotError):  # learning reports a page that cannot be had
        page = await visit.fetch(site.home)
        links = [link.url for link in safe_links(page)]
        if is_product_page(page):
            return directory.shop_of(page.url) or directory.named(Site.around(page.url, links))
        if known and _stands_apart(site, page, links, known):
            return site
    return known or site


def _stands_apart(site: Site, page: TextResponse, links: list[str], known: Site) -> bool:
    """A shop in a folder of another's keeps its links in that folder, or has a search of its own there."""
    forms = (form for box in find_search_forms(page) for form in box.field.iterancestors("form"))
    searches = [urljoin(page.url, form.get("action", "")) for form in forms]
    has_own_search = any(site.holds(url) and urlsplit(url).path != urlsplit(page.url).path for url in searches)
    return not (site if has_own_search else site.extent(links)).holds(known.home)


def with_advice(home: str, outcome: Outcome, reason: str) -> str:
    """
    >>> with_advice("https://shop.example/x", "broken", "https://shop.example/x answered HTTP 404")
    'https://shop.example/x answered HTTP 404; try its home page, https://shop.example/'
    """
    root = urljoin(home, "/")
    advice = {
        "refuses connections": "check the address and its port, or try again later",
        "is unknown": "check its spelling",
        "does not speak https": f"try {home.replace('https:', 'http:', 1)}",
        "answered HTTP 4": f"try its home page, {root}" if home != root else "give the address of the shop's own pages",
        "a file, not a page": f"try its home page, {root}",
    }
    steps = [step for cause, step in advice.items() if cause in reason and outcome in ("unreachable", "broken")]
    return "; ".join([reason, *steps[:1]])
