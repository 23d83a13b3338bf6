from decimal import Decimal

import pytest

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.shops.directory import ShopDirectory
from shopbot_scrapy.shops.settings import set_shop
from shopbot_scrapy.storage.deliveries import Delivery, load_deliveries
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.site import Site
from tests.support import ROOT


@pytest.fixture
def learned(tmp_path):
    shops, description = LearnedShops(tmp_path), LearnedShops(ROOT / "tests" / "formats").load("url")
    shops.save("shop.example", description)
    shops.save("Other", description)
    return shops


def test_an_amount_stays_until_it_is_changed_or_unset(learned):
    set_shop(learned, "Other", shipping="0", free_from="40")
    set_shop(learned, "Other", name="other")
    assert load_deliveries(learned.folder) == {"other": Delivery(Decimal(0), Decimal(40))}
    set_shop(learned, "other", free_from="unset")
    assert load_deliveries(learned.folder) == {"other": Delivery(Decimal(0))}


@pytest.mark.parametrize(
    "change",
    [{"name": name} for name in ("", "../up", ".hidden", "a,b", "all", "OTHER", "x" * 61)]
    + [{"name": "New", "shipping": amount} for amount in ("-1", "1.200", "NaN", "six", "")],
)
def test_a_wrong_value_changes_nothing(learned, change):
    with pytest.raises(WrongCallError):
        set_shop(learned, "shop.example", **change)
    assert (learned.names(), load_deliveries(learned.folder)) == (["Other", "shop.example"], {})


def test_a_new_shop_does_not_overwrite_one_that_was_given_its_name(learned):
    set_shop(learned, "Other", name="new.example")
    assert ShopDirectory(learned).named(Site.at("new.example")).name not in learned.names()
