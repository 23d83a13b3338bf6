import pytest

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.acceptance import assess

SSD = Product(name="Novrik S3 Portable SSD 2TB", mpn="NO-S32", gtin="0012345678905")


def sure_of(product, *offers, **options):
    offers = [Offer(title=offer) if isinstance(offer, str) else offer for offer in offers]
    return [one.offer.title for one in assess(product, offers, load_domain(), **options) if one.is_sure]


@pytest.mark.parametrize(
    "offer",
    [
        Offer(title="Novrik S3 2000 GB portable SSD"),
        Offer(title="Externe Festplatte", gtin="12345678905"),
        Offer(title="Novrik Festplatte", mpn="nos32"),
    ],
)
def test_the_product_under_another_title(offer):
    assert sure_of(SSD, "Novrik S3 Portable SSD 1TB", offer) == [offer.title]


@pytest.mark.parametrize(
    "offer",
    [
        Offer(title="Novrik S3 Portable SSD 1TB"),
        Offer(title="Schutzhülle für Novrik S3"),
        Offer(title="Case for Novrik NO-S32"),
        Offer(title="Garden hose", sku="NO-S32"),
        Offer(title=SSD.name, gtin="4006381333931"),
        Offer(title=SSD.name, condition="used"),
    ],
)
def test_what_is_not_surely_the_product(offer):
    assert sure_of(SSD, offer) == []


def test_a_code_outranks_a_title():
    assert sure_of(SSD, SSD.name, Offer(title="Novrik drive", gtin=SSD.gtin)) == ["Novrik drive"]


def test_any_kettle_meets_a_shopping_list_but_not_a_price_list():
    kettles = ["Alder K1 kettle", "Birch K2 kettle"]
    assert sorted(sure_of(Product(name="kettle"), *kettles, is_shopping_list=True)) == kettles
    assert sure_of(Product(name="kettle"), *kettles) == []
