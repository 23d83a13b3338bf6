"""The price is that of the variant that was named, on every surface."""

import json
from decimal import Decimal

import pytest
from scrapy.http import TextResponse

from shopbot_scrapy.items import Offer, Product
from shopbot_scrapy.matching.variants import named_by
from shopbot_scrapy.reading.results.json_wrapper import JsonWrapper
from shopbot_scrapy.storage.descriptions import Correction
from shopbot_scrapy.storage.history import listings_of, record_prices
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.store import Store
from shopbot_scrapy.ways.catalogue import Catalogue
from tests.lists.rivals import Rival
from tests.plumbing import describe, description_of
from tests.search.drives import (
    GTINS,
    STATING_PRICES,
    TITLE,
    ChosenByScript,
    Drives,
    PricedOptions,
    ProductGroup,
    Shopify,
)
from tests.search.test_search import answer_to, stocked
from tests.support import Bot, serving

each_shop = pytest.mark.parametrize("kind", STATING_PRICES)


def first(tmp_path, query, shop, **others):
    return answer_to(Store(tmp_path), {"own": shop, **others}, {"q": query}).offers[0]


@each_shop
@pytest.mark.parametrize("query", ["novrik s3 2tb", "Novrik S3 portable SSD 2000 GB"])
def test_the_named_variant_leads_at_its_own_price(tmp_path, kind, query):
    offer = first(tmp_path, query, kind(), dear=stocked({f"{TITLE} 2TB": "160.00"}))
    assert (offer.shop, offer.title, offer.price, offer.match) == ("own", f"{TITLE}, 2TB", 150, "exact")
    assert (offer.variant, offer.price_from, offer.checked) == ("2TB", False, True)


@each_shop
def test_it_has_its_own_stock_and_link(tmp_path, kind):
    (shop := kind()).sold_out = {"2TB"}
    offers = [first(tmp_path, f"novrik s3 {size}", shop) for size in ("1tb", "2tb")]
    assert [offer.availability for offer in offers] == ["in_stock", "out_of_stock"]
    assert offers[0].url != offers[1].url


@each_shop
def test_with_none_named_the_cheapest_in_stock_leads(tmp_path, kind):
    (shop := kind()).sold_out = {"1TB"}
    offer = first(tmp_path, "novrik s3", shop)
    assert (offer.variant, offer.price, offer.price_from) == ("2TB", 150, True)


@each_shop
def test_a_variant_that_the_shop_lacks_is_not_exact(tmp_path, kind):
    assert first(tmp_path, "Novrik S3 portable SSD 8TB", kind()).match == "near"


@pytest.mark.parametrize("kind", [ProductGroup, Shopify])
def test_a_barcode_names_a_variant(tmp_path, kind):
    offer = first(tmp_path, GTINS["2TB"], kind())
    assert (offer.price, offer.gtin, offer.match) == (150, GTINS["2TB"], "exact")


@pytest.mark.parametrize("query", ["Novrik S3 portable SSD 2TB", GTINS["2TB"]])
def test_a_from_price_that_cannot_be_settled_says_so(tmp_path, query):
    offer = first(tmp_path, query, Drives())
    assert offer.match == "near" and "another variant" in offer.match_reason


def test_a_price_that_a_script_draws_for_an_option_is_read_in_the_browser(tmp_path):
    with serving(ChosenByScript()) as shop:
        describe(bot := Bot(tmp_path), shop)
        [offer] = bot.shop("novrik s3 2tb").offers
    assert (offer["variant"], offer["price"], offer["match"]) == ("2TB", "150.00", "exact")


@each_shop
def test_a_list_a_basket_and_an_address_get_the_named_variant(tmp_path, kind):
    (rows := tmp_path / "rows.csv").write_text(f"Product,Price\n{TITLE} 2TB,145.00\n{TITLE} 4TB,300.00\n")
    (lines := tmp_path / "lines.txt").write_text("2 x Novrik S3 2TB\n")
    with serving(kind()) as shop:
        describe(bot := Bot(tmp_path), shop)
        quickly = ("--json", "-s", "DOWNLOAD_DELAY=0")
        table, plan = (
            json.loads(bot.shopbot(*call, *quickly).stdout) for call in (("compare", rows), ("basket", lines))
        )
        cells = [row["shops"][shop.name] for row in table]
        pasted = bot.shopbot("shop", cells[0]["offer"]["url"], "-s", "DOWNLOAD_DELAY=0").stdout
    assert [(cell["status"], Decimal(cell["price"])) for cell in cells] == [("matched", 150), ("matched", 290)]
    assert Decimal(plan["total"]) == 300
    assert "2TB at 150.00 USD" in pasted


def test_a_stored_catalogue_finds_a_variant_by_its_words_and_its_barcode(tmp_path):
    class Small(ProductGroup):
        def front(self):
            return self.cards(self.products)

    with serving(Small()) as shop:
        bot = Bot(tmp_path)
        LearnedShops(bot.learned).save(shop.name, description_of(shop.home, ask=Catalogue((shop.home,))))
        found = [bot.shop(words, check=0).offers for words in ("novrik 2tb", GTINS["4TB"], "novrik")]
    assert [[offer["price"] for offer in offers] for offers in found] == [["150.00"], ["290.00"], ["80.00"]]


class Tents(PricedOptions):
    """Its card has a plain price, and its page also offers extras and a subscription."""

    prices = {"1 Person": Decimal("80.00"), "2 Person": Decimal("150.00")}
    card = Rival.card

    def variants(self):
        extra = (
            '<select name="option[5]"><option value="0">No thanks</option><option>2 years (+$9.00)</option></select>'
        )
        plans = ("One-time purchase $80.00", "Subscribe & save 15% $68.00")
        radios = "".join(f'<label><input type="radio" name="plan"> {plan}</label>' for plan in plans)
        return f"{extra}{radios}{super().variants()}"


def test_a_basket_buys_the_named_variant_without_extras_and_never_another(tmp_path):
    (lines := tmp_path / "lines.txt").write_text(f"{TITLE} 2 person\n{TITLE} 6 person\n")
    with serving(Tents()) as shop:
        describe(bot := Bot(tmp_path), shop)
        plan = json.loads(bot.shopbot("basket", lines, "--json", "-s", "DOWNLOAD_DELAY=0").stdout)
    assert Decimal(plan["total"]) == 150


@pytest.mark.parametrize(("query", "price"), [("novrik s3", 150), (f"{TITLE} 2TB", 150), (f"{TITLE} 4TB", 290)])
def test_a_card_that_names_a_variant_keeps_it_unless_another_is_asked_for(tmp_path, query, price):
    (shop := ProductGroup()).stock({f"{TITLE} 2TB": "150.00"})
    assert first(tmp_path, query, shop).price == price


def test_an_excluded_variant_does_not_stand_for_the_product(tmp_path):
    assert first(tmp_path, "novrik s3 -1tb", ProductGroup()).variant == "2TB"


def test_a_platforms_listing_gives_each_variant():
    variants = [
        {"id": 1, "option1": "S", "price": "8.00", "available": False},
        {"id": 2, "option1": "L", "price": "9.50"},
    ]
    body = json.dumps({"products": [{"title": "Tent", "handle": "tent", "variants": variants}]})
    read = JsonWrapper(records="products", title="title", url_template="/p/{handle}", price="variants[].price")
    offers = read.extract_variants(TextResponse("http://shop.test/products.json", body=body, encoding="utf-8"))
    assert [(one.title, one.price, one.url) for one in offers] == [
        ("Tent, S", 8, "http://shop.test/p/tent?variant=1"),
        ("Tent, L", Decimal("9.50"), "http://shop.test/p/tent?variant=2"),
    ]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("black forest tent large", ["Large / Black", "Large / Green"]),
        ("tent x-large", ["X-Large / Black"]),
        ("Zelt grün large", ["Large / Green"]),
        ("black forest tent black x-large", ["X-Large / Black"]),
        ("tent m", ["M / Green"]),
        ("tent medium", ["M / Green"]),
        ("tent", []),
        ("tent m red", []),
    ],
)
def test_which_variants_some_words_name(words, named):
    labels = ["M / Green", "Large / Black", "Large / Green", "X-Large / Black"]
    variants = [Offer(title=f"Black Forest Tent, {label}", variant=label) for label in labels]
    assert [one.variant for one in named_by(Product(name=words), variants)] == named


def test_a_variants_history_is_its_own(tmp_path):
    card = Offer(shop="s", title=TITLE, url="http://s.test/s3-ssd", price=Decimal(80), price_from=True)
    [listing] = record_prices(tmp_path, [card], 0)
    cheapest, named = (
        Offer(shop="s", title=title, variant=size, url=f"{card.url}#{size}", price_from=title == TITLE)
        for title, size in ((TITLE, "1TB"), (f"{TITLE}, 2TB", "2TB"))
    )
    assert listings_of(tmp_path, [cheapest]) == [listing] != listings_of(tmp_path, [named])


class TwoPrices(Rival):
    def product_page(self, product):
        return (
            f'<h1>{product.title}</h1><p class="price">$21.90</p><p>Consumers: $27.37</p><button>Add to cart</button>'
        )


def test_a_corrected_price_outranks_the_page(tmp_path):
    with serving(TwoPrices()) as shop:
        shop.stock({"Alder kettle": "27.37"})
        corrected = description_of(shop.home, corrections=(Correction("price", "27.37", "kettle"),))
        LearnedShops((bot := Bot(tmp_path)).learned).save(shop.name, corrected)
        assert bot.shop("kettle").offers[0]["price"] == "27.37"
        assert "at 27.37 USD" in bot.shopbot("shop", shop.link("Alder kettle"), "-s", "DOWNLOAD_DELAY=0").stdout
