"""A learned shop in a fresh `scrapy startproject`, through LearnedShop and through `shopbot export`."""

import ast
import json
import os
import subprocess
import sys
from decimal import Decimal

import pytest
from msgspec.structs import replace
from scrapy.http import HtmlResponse, TextResponse

from shopbot_scrapy.demo.server import demo_sites
from shopbot_scrapy.errors import ShopError, StorageError, WrongCallError
from shopbot_scrapy.exporting.spider import export_spider
from shopbot_scrapy.reading.pages.locator import Locator
from shopbot_scrapy.reading.results.wrapper import Wrapper
from shopbot_scrapy.shops.learned_shop import LearnedShop
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.paging import Paging
from shopbot_scrapy.ways.route import Route
from shopbot_scrapy.ways.slots import RequestTemplate
from shopbot_scrapy.ways.way import Question
from tests.every_way import JSON_READER, shops_for
from tests.in_process import run_command
from tests.plumbing import description_of
from tests.support import ROOT, Bot

HOME = "https://shop.example/"
FORMATS = ROOT / "tests" / "formats"
OWN_SPIDER = """
import scrapy
from shopbot_scrapy import LearnedShop

class Mine(scrapy.Spider):
    name = "mine"

    async def start(self):
        self.shop = LearnedShop.load(self.file)
        yield self.shop.request(self.q, self.parse)

    def parse(self, response):
        yield from self.shop.offers(response)
        yield self.shop.next_request(response)
"""


def scrapy(project, *arguments, is_apart=False):
    """Only a process of its own shows that nothing of ShopBot's has to be set up first."""
    command = ["scrapy", *map(str, arguments)]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(project), str(ROOT)]),
        "SCRAPY_SETTINGS_MODULE": "theirs.settings",
        "TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": "",
    }
    if is_apart:
        done = subprocess.run(
            [sys.executable, "-m", *command], cwd=project, env=environment, capture_output=True, text=True, timeout=240
        )
    else:
        done = run_command(command, environment)
    assert (done.returncode, "ERROR" in done.stderr) == (0, False), done.stderr
    return done.stdout


def essentials(offers):
    return sorted((offer["title"], offer["url"], Decimal(offer["price"]), offer["currency"]) for offer in offers)


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    """The demo's shops as they are learned, and one with a token, one with linked pages and one with JSON."""
    bot = Bot(tmp_path_factory.mktemp("own"))
    assert bot.run("scrapy", "startproject", "theirs", bot.folder / "theirs").returncode == 0
    (bot.folder / "theirs" / "theirs" / "spiders" / "mine.py").write_text(OWN_SPIDER)
    with demo_sites() as sites:
        assert bot.crawl("learn", home=" ".join(sites.shops)).returncode == 0
        queries = dict.fromkeys(LearnedShops(bot.learned).names(), "aurio")
        with shops_for(bot, "token", "url", "route") as shops:
            yield bot, list((queries | dict.fromkeys(shops, "kettle")).items())


@pytest.mark.parametrize("number", range(6))
def test_both_get_the_offers_that_shop_gives(market, number):
    bot, (name, words) = market[0], market[1][number]
    project = bot.folder / "theirs"
    exported = project / "theirs" / "spiders" / f"exported_{number}.py"
    assert "repair" in bot.shopbot("export", name, "-o", exported).stderr
    assert "shopbot_scrapy" not in exported.read_text()

    offers = essentials(bot.shop(words, shops=name, match="all", check=0).offers)
    options = ("-a", f"q={words}", "-o", "-:json", "-s", "DOWNLOAD_DELAY=0", "-s", "REMOTE_CONTROL_ENABLED=0")
    own = scrapy(project, "crawl", "mine", "-a", f"file={bot.learned / name}.json", *options, is_apart=number == 0)
    assert essentials(json.loads(own)) == offers != []
    assert essentials(json.loads(scrapy(project, "crawl", name, *options, is_apart=number == 0))) == offers


def spider_for(shop, words="kettle"):
    module = {}
    exec(export_spider(shop, has_access=False).source, module)
    return module["ShopSpider"](words)


def sent(request):
    return request.method, request.url, request.body


def first_of(spider):
    with pytest.raises(StopIteration) as stop:
        anext(spider.start()).send(None)
    return stop.value.value


@pytest.mark.parametrize("name", ["form", "url", "route"])
def test_an_exported_spider_escapes_words_as_shopbot_does(name):
    description, words = LearnedShops(FORMATS).load(name), 'Zoë\'s "5/8" 茶 & {q}'
    way = replace(description.ask, session_page=None)
    shop = LearnedShop(name, replace(description, ask=way))
    assert sent(first_of(spider_for(shop, words))) == sent(way.request(Question(words)))


def test_an_exported_spider_follows_a_cursor():
    later = RequestTemplate(url=f"{HOME}api?q={{q|url}}&after={{cursor1|url}}&page={{0,1,...}}")
    paging = Paging(page_size=1, request=later, cursors={"cursor1": Locator(json="end")})
    way = Route(url=f"{HOME}api?q={{q|url}}", paging=paging)
    spider = spider_for(LearnedShop("x", description_of(HOME, ask=way, read=JSON_READER)))
    body = json.dumps({"found": [{"id": 1, "name": "Kettle", "cents": 950}], "end": "a=="})
    offer, request = spider.parse(TextResponse(HOME, body=body, encoding="utf-8"), page=1)
    assert (offer["price"], request.url) == (Decimal("9.50"), f"{HOME}api?q=kettle&after=a%3D%3D&page=1")


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ("<del>$30.00</del> $1,299.50 -20%", "1299.50"),
        ("Was $30 Now $.79", "0.79"),
        ("<b class='price-old'>30,00 $</b><b>1 200,5 $</b>", "1200.5"),
        ("<b class='price--regular'>USD 79</b>", "79"),
        ("Only 3 left", None),
        ("<i>Sleeve - Original</i><b>$31.00</b><b class='old'>$42.00</b>", "31"),
        ("<i>Model G7</i><b>$ 7,200.00</b>", "7200"),
        ("299.00 USD 349.00 USD", None),
        ("$12<sup>99</sup>", "12.99"),
        ("$20 Save $5", None),
    ],
)
def test_an_exported_price_is_right_or_unknown(shown, price):
    spider = spider_for(LearnedShop("x", description_of(HOME)))
    page = HtmlResponse(HOME, body=f"<li><h3><a href='/1'>Kettle</a></h3><span>{shown}</span></li>", encoding="utf-8")
    assert [offer["price"] for offer in spider.offers(page)] == [price and Decimal(price)]


def test_a_learned_files_text_stays_text_in_the_code():
    text = "\"\"\" + __import__('os').getcwd() + ''' \\"
    read = Wrapper(records="li", title=("h3",), attributes={text: ("p",)}, failure_text=text)
    tree = ast.parse(export_spider(LearnedShop(text, description_of(HOME, read=read)), has_access=False).source)
    assert [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)].count(text) == 3


@pytest.mark.parametrize(
    ("name", "error"), [("browser", WrongCallError), ("catalogue", WrongCallError), ("no", StorageError)]
)
def test_what_cannot_be_loaded_says_why(name, error):
    with pytest.raises(error, match=name):
        LearnedShop.load(FORMATS / f"{name}.json")


def test_a_block_is_not_an_empty_list():
    shop = LearnedShop("x", description_of(HOME))
    wall = "<title>Just a moment...</title><p>Verify you are human</p><div class='g-recaptcha'></div>"
    with pytest.raises(ShopError):
        shop.offers(HtmlResponse(HOME, body=wall, encoding="utf-8", request=shop.request("kettle")))
