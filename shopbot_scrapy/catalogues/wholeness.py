"""Whether a walk has had every product, and how that is known."""

from typing import NamedTuple

from shopbot_scrapy.shops.census import Census
from shopbot_scrapy.storage.catalogue_runs import CatalogueRun, Road
from shopbot_scrapy.text import counted

_VOUCHING: dict[Road, str] = {"listing": "its platform's listing", "sitemap": "its sitemap"}


class Wholeness(NamedTuple):
    is_whole: bool | None
    """None if nothing shows either."""
    evidence: str

    def __str__(self) -> str:
        return f"{ {True: 'whole', False: 'not whole', None: 'perhaps not whole'}[self.is_whole] }: {self.evidence}"


def wholeness_of(run: CatalogueRun, census: Census) -> Wholeness:
    pages, found, stated = run.page_counts(), run.offer_counts(), run.stated_count()
    voucher = next((road for road in _VOUCHING if found[road]), None)
    is_vouched_for = voucher and not (found["links"] or found["search"])
    roads = {road for road, _ in pages} - ({"links"} if is_vouched_for else set())
    if failed := sum(pages[road, "failed"] for road in roads):
        return Wholeness(False, f"{counted(failed, 'page')} could not be read")
    if stated > census.offers:
        return Wholeness(False, f"the shop counts {stated} products")
    if stated in (census.products, census.offers):
        return Wholeness(True, f"the shop itself counts {stated}")
    if voucher and is_vouched_for:
        if forbidden := pages[voucher, "forbidden"]:
            return Wholeness(None, f"robots.txt forbids {counted(forbidden, 'page')} of {_VOUCHING[voucher]}")
        return Wholeness(True, f"it has all of {_VOUCHING[voucher]}, and the lists that were tried show no more")
    if unread := pages["links", "due"]:
        return Wholeness(None, f"{counted(unread, 'link')} were left, after many had led to nothing new")
    return Wholeness(None, "every link was followed, but no count or sitemap of the shop's bears that out")
