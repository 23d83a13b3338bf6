"""Shops that need JavaScript, in real Chromium."""

import json
import re
import socket
import subprocess
import sys
import time
from base64 import b64decode, b64encode
from contextlib import ExitStack
from urllib.parse import unquote
from uuid import uuid4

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


class SortingRouteShop(ScriptedShop):
    """Only its script knows how an order is asked for."""

    script = """
        const load = async () => {
            const ranking = window.by?.value == "2" ? {ranking: {sort: [{cents: "asc"}]}} : {ranking: {}};
            const body = JSON.stringify({match: {text: k.value}, offset: 0, ...ranking});
            const {found} = await (await fetch("/api", {method: "POST", body})).json();
            document.querySelector("main").innerHTML = `<select id=by onchange="load()"><option value=0>Best
                <option value=1>Price, highest first<option value=2>Price, lowest first</select><ul>${draw(found)}</ul>`;
        };
        onEnter(load);
    """  # noqa: E501

    def answer(self, request):
        if request.path != "/api":
            return super().answer(request)
        asked = json.loads(request.body)
        found = matching(asked["match"]["text"])
        if asked["ranking"] == {"sort": [{"cents": "asc"}]}:
            found.sort(key=lambda product: product.price)
        return Answer(json.dumps({"found": hits(found[asked["offset"] :][:4]), "total": len(found)}))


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


class CursorShop(ScriptedShop):
    """Its public key is in a bundle whose name changes with it. Only "load more" shows where the cursor goes."""

    key, is_blocking = "pk_first", False

    @property
    def script(self):
        return f"""
            const load = async (text, from) => {{
                const body = JSON.stringify({{query: `{{find(text: ${{JSON.stringify(text)}}${{from}}) {{cursor}}}}`}});
                const address = "/graph?currency=USD&account_id=7";
                const answer = await (await fetch(address, {{method: "POST", body, headers: {{"x-shop-key": "{self.key}"}}}})).json();
                if (!from) document.querySelector("main").innerHTML = "<ul id=list></ul><button id=more>Load more</button>";
                list.innerHTML += draw(answer.edges);
                more.onclick = () => load(text, `, resume: "${{answer.edges.at(-1).mark}}"`);
            }};
            onEnter(text => load(text, ""));
        """  # noqa: E501

    def frame(self, content):
        return super().frame(content).replace("/app.js", f"/app.js?v={len(self.key)}")

    def answer(self, request):
        if request.path != "/graph":
            return super().answer(request)
        if self.is_blocking or request.headers.get("X-Shop-Key") != self.key:
            return Answer("{}", 403)
        assert (request.values["currency"], request.values["account_id"]) == ("USD", "7")
        text, *mark = map(json.loads, re.findall(r'"(?:[^"\\]|\\.)*"', json.loads(request.body)["query"]))
        found = [one for one in hits(matching(text)) if not mark or one["id"] > int(b64decode(mark[0])[3:])]
        edges = [hit | {"mark": b64encode(f"id:{hit['id']}".encode()).decode()} for hit in found[:2]]
        return Answer(json.dumps({"edges": edges}), 206, {"Content-Type": "application/json"})


class TokenRouteShop(ScriptedShop):
    """Each page has a token of its own, which serves once."""

    script = """
        onEnter(async text => {
            const headers = {"x-csrf-token": document.querySelector("meta[name=csrf]").content};
            const answer = await fetch(`/api/${encodeURIComponent(text)}/page1.json`, {headers});
            document.querySelector("main").innerHTML = `<ul>${draw((await answer.json()).found)}</ul>`;
        });
    """

    def __init__(self):
        super().__init__()
        self.tokens = set()

    def frame(self, content):
        self.tokens.add(token := uuid4().hex)
        return super().frame(content).replace("<title>", f'<meta name="csrf" content="{token}"><title>')

    def answer(self, request):
        if not (asked := re.fullmatch(r"/api/(.*)/page(\d+).json", request.path)):
            return super().answer(request)
        if (token := request.headers.get("X-Csrf-Token")) not in self.tokens:
            return Answer("{}", 403)
        self.tokens.remove(token)
        found = matching(unquote(asked[1]))
        answer = {"found": hits(found[4 * int(asked[2]) - 4 :][:4]), "count": len(found), "catalogue_total": 30}
        return Answer(json.dumps(answer), headers={"Content-Type": "application/json"})


class EmbeddingShop(Shop):
    """Its results are in a script's variable."""

    def results(self, words, page):
        state = json.dumps({"list": hits(matching(words)[4 * page - 4 :][:4]), "total": len(matching(words))})
        script = f"{DRAW} window.__STATE__ = {state}; list.innerHTML = draw(__STATE__.list)"
        return f"<ul id=list></ul><script>{script}</script>"


class ScriptedButtonShop(Shop):
    """Its first page is plain, and only its script knows the address of the rest."""

    def results(self, words, page):
        if not matching(words):
            return super().results(words, page)
        return f"""{self.cards(matching(words)[:2])}<button id=more>Show more</button><script>
            let batch = 1;
            more.onclick = async () => {{
                const body = new URLSearchParams({{term: {json.dumps(words)}, have: 2 * batch++}});
                document.querySelector(".products").innerHTML += await (await fetch("/rest", {{method: "POST", body}})).text();
            }};</script>"""  # noqa: E501

    def answer(self, request):
        if request.path != "/rest":
            return super().answer(request)
        return Answer("".join(map(self.card, matching(request.values["term"])[int(request.values["have"]) :][:2])))


class HalfScriptedShop(Shop):
    """Its first page is plain, and the rest come as JSONP."""

    def results(self, words, page):
        if not matching(words):
            return super().results(words, page)
        return f"""{self.cards(matching(words)[:4])}<button id=more>Load more</button><script>{DRAW}
            var add = answer => document.querySelector(".products").innerHTML += draw(answer.hits);
            more.onclick = () => {{
                document.body.appendChild(document.createElement("script")).src = "/api?cb=add&page=2&q={words}";
            }};</script>"""

    def answer(self, request):
        if request.path != "/api":
            return super().answer(request)
        found = matching(request.values["q"])[4 * int(request.values["page"]) - 4 :][:4]
        return Answer(f"add({json.dumps({'hits': hits(found)})});", headers={"Content-Type": "text/javascript"})


class MarkupRouteShop(ScriptedShop):
    script = """
        onEnter(async text => {
            const answer = await fetch(`/api?paged=1&q=${encodeURIComponent(text)}`);
            document.querySelector("main").innerHTML = (await answer.json()).template;
        });
    """

    def answer(self, request):
        if request.path != "/api":
            return super().answer(request)
        found = matching(request.values["q"])[4 * int(request.values["paged"]) - 4 :][:4]
        return Answer(json.dumps({"template": self.cards(found)}), headers={"Content-Type": "application/json"})


PAGED = (JsonShop, CursorShop, TokenRouteShop, EmbeddingShop, ScriptedButtonShop, HalfScriptedShop, MarkupRouteShop)


class HangingShop(ScriptedShop):
    script = "while (true) {}"


@pytest.fixture(scope="module")
def market(tmp_path_factory):
    with ExitStack() as servers:
        shops = {kind: servers.enter_context(serving(kind())) for kind in (HiddenBoxShop, InPageShop, *PAGED)}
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


def test_further_pages_need_no_browser_either(market):
    bot, shops = market
    search = bot.shop("kettle", *NO_BROWSER, pages=4, check=0)
    outcomes = {kind: (search.found(shops[kind]), search.reports[shops[kind].name]["notes"]) for kind in PAGED}
    assert outcomes == dict.fromkeys(PAGED, (expected("kettle"), []))


def test_an_order_that_a_script_sets_is_learned_by_watching(bot, serve):
    shop = serve(SortingRouteShop())
    bot.learn(shop, options=("-s", "SHOPBOT_BROWSER_SECONDS=90"))
    search = bot.shop("e", *NO_BROWSER, pages=2, check=0, match="all")
    cheapest = sorted(matching("e"), key=lambda product: product.price)[:8]
    assert {product.title for product in cheapest} <= {title for title, _ in search.found(shop)}
    assert search.reports[shop.name]["notes"][0].endswith("its 8 cheapest are among them")


def test_a_total_in_json_is_reported(market):
    bot, shops = market
    search = bot.shop("kettle", *NO_BROWSER, pages=1, check=0)
    for kind in (TokenRouteShop, EmbeddingShop):
        assert search.reports[shops[kind].name]["notes"][0].startswith("read 4 of about 6 results")


def test_a_token_is_not_stored(market):
    bot, shops = market
    assert list(bot.description(shops[TokenRouteShop])["ask"]["keys"]["x-csrf-token"]) == ["at"]


def test_a_changed_key_is_fetched_and_kept_and_a_block_is_not_tried_again(market, monkeypatch):
    bot, shop = market[0], market[1][CursorShop]
    shop.key = "pk_the_second"
    assert bot.shop("kettle", *NO_BROWSER, shops=shop.name, check=0).found(shop) == expected("kettle")
    assert bot.description(shop)["ask"]["keys"]["x-shop-key"]["value"] == shop.key
    monkeypatch.setattr(shop, "is_blocking", True)
    shop.asked.clear()
    assert bot.shop("kettle", *NO_BROWSER, shops=shop.name).reports[shop.name]["outcome"] == "blocked"
    assert [asked.path for asked in shop.asked] == ["/graph", "/", "/app.js"]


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
