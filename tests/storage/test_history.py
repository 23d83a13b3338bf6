from decimal import Decimal

from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.history import listing_of, load_history, record_prices


def test_a_listing_keeps_each_price_once_a_day_whatever_search_found_it(tmp_path):
    for now, price in enumerate(["20.00", "20.00", "18.50"]):
        offer = Offer(shop="s", title="Kettle", url=f"http://shop.example/k?q={now}", price=Decimal(price))
        record_prices(tmp_path, [offer, Offer(title="Unpriced")], now)
    assert [str(point.price) for point in load_history(tmp_path, [listing_of(offer)])] == ["20.00", "18.50"]
