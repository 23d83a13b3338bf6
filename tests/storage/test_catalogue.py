from datetime import UTC, datetime

import pytest

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.catalogue import (
    CataloguePage,
    CatalogueSnapshot,
    load_snapshot,
    save_refreshed,
    save_snapshot,
    search_catalogue,
)

SHOP = "shop.example"


@pytest.fixture
def refresh(tmp_path):
    """Takes each page's products, a letter for each, and gives those that are stored. All calls fall in one second."""
    now = datetime.now(UTC).replace(microsecond=500_000)
    seen_at = now.isoformat(timespec="seconds")

    def save(**pages):
        known = {url: CataloguePage(url, 0, now.timestamp(), offers=len(names)) for url, names in pages.items()}
        fresh = {url: [Offer(title=f"Kettle {name}", seen_at=seen_at) for name in pages[url]] for url in pages}
        save_refreshed(tmp_path, SHOP, CatalogueSnapshot(known, fresh))
        return "".join(sorted(offer.title[-1] for offer in search_catalogue(tmp_path, SHOP, "kettle").offers))

    return save


def test_what_was_kept_stays_while_its_page_only_repeats_another(refresh):
    refresh(first="abc", second="def")
    assert [refresh(first="abc", second="abc") for _ in range(3)] == ["abcdef"] * 3
    assert refresh(first="abc", second="de") == "abcde"


def test_a_page_that_once_failed_may_still_lose_a_product(refresh, tmp_path):
    refresh(everything="abcdef", category="def")
    snapshot = load_snapshot(tmp_path, SHOP)
    snapshot.pages["category"].missed = True
    save_snapshot(tmp_path, SHOP, snapshot)
    assert refresh(everything="abcde", category="de") == "abcde"
