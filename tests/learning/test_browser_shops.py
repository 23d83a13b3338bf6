"""Shops that need JavaScript, in real Chromium."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from urllib.parse import unquote

import pytest
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import sync_playwright

from tests.support import ROOT, Answer, Bot, Shop, expected, matching, serving

NO_BROWSER = ("-s", "SHOPBOT_CHROMIUM=no-such-browser")
DRAW = """
const draw = hits => hits.map(hit => `<li class="product"><h3><a href="/item/${hit.id}">${hit.name}</a></h3>
    <span class="price">$${(hit.cents / 100).toFixed(2)}</span></li>`).join("");
const onEnter = act => k.addEventListener("keydown", event => event.key === "Enter" && act(k.value));
"""


def hits(products):
    return [{"id": product.id, "name": product.title, "cents": int(product.price * 100)} for product in products]


class ScriptedShop(Shop):
    script = ""
    search_path = None

    def box(self):
        return '<input type="search" id="k">'

    def frame(self, content):
        return super().frame(content).replace("</body>", '<script src="/app.js"></script></body>')

    def answer(self, request):
        if request.path == "/app.js":
            return Answer(DRAW + self.script, headers={"Content-Type": "text/javascript"})
        return super().answer(request)


class HiddenBoxShop(ScriptedShop):
    robots = "User-agent: *\nDisallow: /tracker"
    script = """
        opener_.onclick = () => { k.hidden = false };
        onEnter(words => location.assign(["", "look", encodeURIComponent(words)].join("/")));
        fetch("/tracker");
    """

    def box(self):
        return '<button id="opener_" aria-label="Open search"></button><input type="search" id="k" hidden>'

    def answer(self, request):
        if request.path.startswith("/look/"):
            return self.results(unquote(request.path.removeprefix("/look/")), 1)
        return super().answer(request)


class JsonShop(ScriptedShop):
    script = """
        onEnter(async text => {
            const answer = await fetch("/api", {method: "POST", body: JSON.stringify({text, offset: 0})});
            document.querySelector("main").innerHTML = `<ul>${draw((await answer.json()).found)}</ul>`;
        });
    """

    def answer(self, request):
        if request.path != "/api":
            return super().answer(request)
        asked = json.loads(request.body)
        found = matching(asked["text"])[asked["offset"] :][:4]
        return Answer(json.dumps({"found": hits(found)}), headers={"Content-Type": "application/json"})


class InPageShop(ScriptedShop):
    """Searches a list inside its script, so there is no request to copy."""

    script = f"""
        const all = {json.dumps(hits(matching("")))};
        const show = (words, count) => {{
            const found = all.filter(hit => hit.name.toLowerCase().includes(words));
            document.querySelector("main").innerHTML = !found.length ? `<p>Nothing for ${{words}}</p>`
                : `<ul>${{draw(found.slice(0, count))}}</ul>`
                + (found.length > count ? "<button id=more>Load more</button>" : "");
            if (found.length > count) more.onclick = () => show(words, count + 4);
        }};
        onEnter(words => show(words, 4));
    """


class HangingShop(ScriptedShop):
    script = "while (true) {}"


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    with ExitStack() as servers:
        shops = {kind: servers.enter_context(serving(kind())) for kind in (HiddenBoxShop, JsonShop, InPageShop)}
        bot = Bot(tmp_path_factory.mktemp("browser"))
        done = bot.learn(*shops.values(), options=("-s", "SHOPBOT_BROWSER_SECONDS=90"))
        assert done.stderr.count(": learned") == len(shops), done.stderr
        yield bot, shops


def test_an_address_or_a_route_is_shopped_without_a_browser(market):
    bot, shops = market
    search = bot.shop("kettle", *NO_BROWSER)
    assert bot.description(shops[HiddenBoxShop])["ask"]["url"] == shops[HiddenBoxShop].home + "look/{q}"
    assert bot.description(shops[JsonShop])["ask"]["kind"] == "route"
    assert search.found(shops[HiddenBoxShop]) == search.found(shops[JsonShop]) == expected("kettle")
    assert "playwright install chromium" in search.reports[shops[InPageShop].name]["reason"]


def test_a_page_is_drawn_when_nothing_else_works(market):
    bot, shops = market
    assert bot.description(shops[InPageShop])["ask"]["kind"] == "browser"
    assert bot.shop("kettle", deadline=90).found(shops[InPageShop]) == expected("kettle")


def test_the_browser_keeps_to_robots_txt_and_says_who_it_is(market):
    asked = market[1][HiddenBoxShop].asked
    assert "/app.js" in {request.path for request in asked}
    assert "/tracker" not in {request.path for request in asked}
    assert {request.headers["User-Agent"].partition("/")[0] for request in asked} == {"ShopBot"}


def test_a_hung_page_is_a_timeout_and_stalls_no_other_shop(bot, serve):
    hanging, plain = serve(HangingShop()), serve(Shop())
    done = bot.learn(hanging, plain, options=("-s", "SHOPBOT_BROWSER_SECONDS=8"))
    assert f"{hanging.name}: timeout" in done.stderr
    assert f"{plain.name}: learned" in done.stderr


def test_a_person_teaches_by_searching_once(bot, serve):
    shop = serve(HiddenBoxShop())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = json.dumps({"headless": True, "args": [f"--remote-debugging-port={port}"]})
    command = ["scrapy", "crawl", "teach", "-a", f"home={shop.home}", "-s", f"PLAYWRIGHT_LAUNCH_OPTIONS={launch}"]
    with subprocess.Popen([sys.executable, "-m", *command], cwd=ROOT, env=bot.environment) as teaching:
        try:
            with sync_playwright() as playwright:
                page = _shown_page(playwright, shop, port)
                page.click("#opener_")
                page.type("#k", "birch toaster")
                page.press("#k", "Enter")
            assert teaching.wait(120) == 0
        finally:
            teaching.kill()
    assert bot.shop("kettle", *NO_BROWSER).found(shop) == expected("kettle")


def _shown_page(playwright, shop, port):
    """The person's hands: a second connection to the browser that ShopBot has opened."""
    for _ in range(600):
        time.sleep(0.1)
        if any(request.path == "/app.js" for request in shop.asked):
            browser = playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}")
            (page,) = [page for context in browser.contexts for page in context.pages if page.url == shop.home]
            page.wait_for_function("window.shopbotIsListening")
            return page
    raise PlaywrightError("the browser never opened the shop")
