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


def wholeness_of(run: CatalogueRun, census: Census, before: CatalogueRun | None) -> Wholeness:
    found, stated = run.offer_counts(), run.stated_count()
    voucher = next((road for road in _VOUCHING if found[road]), None)
    is_vouched_for = voucher and not (found["links"] or found["search"])
    if failed := [url for road, url in run.failed_pages() if road != "links" or not is_vouched_for]:
        return Wholeness(False, f"{counted(len(failed), 'page')} could not be read, such as {failed[0]}")
    if stated > census.offers:
        return Wholeness(False, f"the shop counts {stated} products")
    if stated in (census.products, census.offers):
        return Wholeness(True, f"the shop itself counts {stated}")
    if doubtful := run.doubtful_pages(before):
        return Wholeness(None, f"{counted(len(doubtful), 'page')} no longer showed a product, such as {doubtful[0]}")
    if found["earlier"]:
        return Wholeness(None, f"{counted(found['earlier'], 'offer')} of the run before were on sale, but in no list")
    if voucher and is_vouched_for:
        if forbidden := run.forbidden_count(voucher):
            return Wholeness(None, f"robots.txt forbids {counted(forbidden, 'page')} of {_VOUCHING[voucher]}")
        return Wholeness(True, f"it has all of {_VOUCHING[voucher]}, and its lists show no more")
    if unread := run.due_count():
        return Wholeness(None, f"{counted(unread, 'link')} were left, after many had led to nothing new")
    return Wholeness(None, "every link was followed, but no count or sitemap of the shop's bears that out")
