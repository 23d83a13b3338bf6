"""The browser with Playwright on a thread of its own, as scrapy-playwright has it on Windows."""

import json
from urllib.parse import unquote

from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.ways.browser_search import BrowserSearch
from tests.learning.test_browser_shops import NO_BROWSER, HangingShop, InPageShop, ScriptedShop
from tests.plumbing import description_of
from tests.support import expected

THREADED = ("-s", "_PLAYWRIGHT_THREADED_LOOP=1", "-s", "SHOPBOT_BROWSER_SECONDS=90")
TWO_SEARCHES = """
import json
from shopbot_scrapy.commands.running import crawl, crawler_process, run_to_end

async def search_twice():
    for words in ("kettle", "toaster"):
        spider = await crawl(process, "shop", {"q": words, "check": "0", "deadline": "90"}, {})
        print(json.dumps(sorted((offer.title, str(offer.price)) for offer in spider.answer.offers)))

process = crawler_process(["_PLAYWRIGHT_THREADED_LOOP=1", "SHOPBOT_BROWSER_SECONDS=90"], verbose=False)
run_to_end(process, search_twice())
"""


class ClickOnlyShop(ScriptedShop):
    script = """k.nextElementSibling.addEventListener("click", () =>
        location.assign(["", "katalog", encodeURIComponent(k.value) + ".html"].join("/")))"""

    def box(self):
        return '<input id="k"><span role="button" aria-label="Suchen"></span>'

    def answer(self, request):
        if request.path.startswith("/katalog/"):
            return self.results(unquote(request.path.removeprefix("/katalog/").removesuffix(".html")), 1)
        return super().answer(request)


def describe_drawn(bot, shop):
    LearnedShops(bot.learned).save(shop.name, description_of(shop.home, ask=BrowserSearch(shop.home)))


def test_a_box_that_answers_only_to_a_click_is_learned(bot, serve):
    shop = serve(ClickOnlyShop())
    done = bot.learn(shop, options=THREADED)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert bot.description(shop)["ask"]["url"] == shop.home + "katalog/{q}.html"
    assert bot.shop("kettle", *NO_BROWSER).found(shop) == expected("kettle")


def test_one_process_draws_pages_in_one_search_after_another(bot, serve):
    describe_drawn(bot, serve(InPageShop()))
    (bot.folder / "twice.py").write_text(TWO_SEARCHES)
    bot.environment["PYTHONPATH"] = str(bot.folder)
    done = bot.spawn("twice")
    found = [list(map(tuple, json.loads(line))) for line in done.stdout.splitlines()]
    assert (found, done.stderr) == ([expected("kettle"), expected("toaster")], "")


def test_a_hung_page_is_a_timeout(bot, serve):
    describe_drawn(bot, shop := serve(HangingShop()))
    search = bot.shop("kettle", *THREADED, "-s", "SHOPBOT_BROWSER_SECONDS=6")
    assert search.reports[shop.name]["outcome"] == "timeout"
