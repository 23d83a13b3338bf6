"""`--node`, against real Scrapyd processes that ask for a password."""

import json
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from shopbot_scrapy.search.results import STORED_NOTE
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.hosts import load_hosts
from shopbot_scrapy.storage.statistics import load_statistics
from tests.cluster.nodes import PASSWORD, USER, running, wait_for
from tests.plumbing import paths
from tests.support import PRODUCTS, ROOT, Answer, Bot, Shop, expected, serving

QUICKLY = ("-s", "DOWNLOAD_DELAY=0")
BUDGET = 40
KITCHEN = 'popular = [{ q = "kettle" }, { q = "toaster" }, { q = "blender" }]\n'


class HeldShop(Shop):
    """Keeps its results back while `released` is clear."""

    def __init__(self):
        super().__init__()
        self.released = threading.Event()
        self.released.set()

    def results(self, words, page):
        self.released.wait(60)
        return super().results(words, page)

    def searches(self):
        return sum(request.path == self.search_path for request in self.asked)


class ShopWithoutSearch(Shop):
    def box(self):
        return ""

    def answer(self, request):
        return Answer("Not found", 404) if request.path == self.search_path else super().answer(request)

    def front(self):
        return f"<h1>Everything</h1>{self.cards(PRODUCTS)}"


def node_options(nodes):
    return [part for node in nodes for part in ("--node", node.url_with_password)]


def offers_of(done):
    assert done.returncode == 0, done.stderr
    ageless = re.sub(f"{STORED_NOTE} .*? old", STORED_NOTE, done.stdout)
    return [offer | {"seen_at": None} for offer in json.loads(ageless)]


def found(done, shop):
    return sorted((offer["title"], offer["price"]) for offer in offers_of(done) if offer["shop"] == shop.name)


def prices_seen(bot):
    with transaction(bot.learned) as database:
        return {tuple(row) for row in database.execute("SELECT listing, price FROM prices")}


def search(bot, *options):
    return bot.shopbot("shop", "kettle", "--json", *QUICKLY, *options)


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with running(tmp_path_factory.mktemp("node"), tmp_path_factory.mktemp("node")) as started:
        yield started


@pytest.fixture
def doomed(tmp_path_factory):
    with running(tmp_path_factory.mktemp("doomed")) as (node,):
        yield node


@pytest.fixture(scope="module")
def market(tmp_path_factory, nodes):
    """Four shops, learned on the nodes from a file, in a domain of the person's own."""
    bot = Bot(tmp_path_factory.mktemp("caller"))
    bot.environment |= {"SHOPBOT_NODE_USER": USER, "SHOPBOT_NODE_PASSWORD": PASSWORD}
    (bot.learned / "domains").mkdir(parents=True)
    (bot.learned / "domains" / "kitchen.toml").write_text(KITCHEN)
    with ExitStack() as servers:
        shops = [servers.enter_context(serving(kind())) for kind in (HeldShop, HeldShop, HeldShop, ShopWithoutSearch)]
        homes = bot.folder / "homes.txt"
        homes.write_text("\n".join(shop.home for shop in shops))
        addresses = [part for node in nodes for part in ("--node", node.url)]
        learning = bot.shopbot("learn", "--file", homes, "--domain", "kitchen", *QUICKLY, *addresses)
        yield SimpleNamespace(bot=bot, shops=shops, learning=learning, local=search(bot, "--max-price", BUDGET))


@pytest.fixture
def bot(bot, market):
    shutil.copytree(market.bot.learned, bot.learned)
    for shop in market.shops:
        shop.asked.clear()
    return bot


@pytest.fixture
def held(market):
    """The first of the market's shops by name, held. It goes to the first node."""
    shop = min(market.shops[:3], key=lambda shop: shop.name)
    shop.released.clear()
    yield shop
    shop.released.set()


def test_what_nodes_learn_is_kept_by_the_caller(market, nodes):
    assert market.learning.returncode == 0, market.learning.stderr
    assert market.learning.stderr.count(": learned: ") == len(market.shops)
    for shop in market.shops:
        assert market.bot.description(shop)["domain"] == "kitchen"
        assert found(market.local, shop) == [offer for offer in expected("kettle") if float(offer[1]) <= BUDGET]
    assert all(list(node.folder.glob("logs/shopbot/learn_shard/*.log")) for node in nodes)


def test_nodes_give_a_local_runs_result_and_keep_nothing(bot, market, nodes):
    prices = prices_seen(bot)
    with transaction(bot.learned) as database:
        database.execute("DELETE FROM prices")

    done = search(bot, "--max-price", BUDGET, "--verbose", *node_options(nodes))

    assert offers_of(done) == offers_of(market.local)
    assert prices_seen(bot) == prices
    assert len(prices) > len(offers_of(done)) > 0  # the history has those that were set aside too
    searches = [[path for path in paths(shop) if not path.startswith("/item/")] for shop in market.shops]
    assert list(map(len, searches)) == [1, 1, 1, 1]  # robots.txt went along
    assert searches[-1] == ["/"]  # and so did the catalogue: its shop is only seen to be up
    assert PASSWORD not in done.stderr
    assert not any(node.eggs() for node in nodes)
    wait_for(lambda: not any(list(node.folder.glob("shopbot-*")) for node in nodes))


def test_a_shop_with_access_settings_is_learned_and_asked_here(tmp_path, serve):
    bot, shop, node = Bot(tmp_path), serve(Shop()), serve(Shop())
    learning = bot.shopbot("learn", shop.home, "--header", "X-Key: k7", "--node", node.home, *QUICKLY)
    assert learning.returncode == 0, learning.stderr
    assert found(search(bot, "--shops", shop.name, "--node", node.home), shop) == expected("kettle")
    assert {request.headers["X-Key"] for request in shop.asked} == {"k7"}
    assert not node.asked


def cut_the_power(node):
    time.sleep(1)  # for the caller to fetch the answer that is there
    node.kill()


def kill_the_job(node):
    node.signal_job(signal.SIGKILL)


def stop_the_job(node):
    node.signal_job(signal.SIGTERM)


@pytest.mark.parametrize("blow", [kill_the_job, stop_the_job, cut_the_power])
def test_every_shop_is_answered_once_when_a_node_fails(bot, market, nodes, doomed, held, blow):
    searched = sorted(market.shops[:3], key=lambda shop: shop.name)
    only = ",".join(shop.name for shop in searched)
    with ThreadPoolExecutor() as threads:
        searching = threads.submit(search, bot, "--shops", only, "--deadline", 120, *node_options([doomed, nodes[0]]))
        wait_for(lambda: held.searches() and doomed.answers())
        blow(doomed)
        wait_for(lambda: held.searches() == 2)
        held.released.set()
        done = searching.result()

    assert f"node {doomed.url} left 1 shop unanswered" in done.stderr
    assert [shop.searches() for shop in searched] == [2, 1, 1]
    statistics = load_statistics(bot.learned)
    for shop in searched:
        assert found(done, shop) == expected("kettle")
        assert done.stderr.count(f"{shop.name}: ") == 1
        assert (statistics[shop.name].attempts, statistics[shop.name].failures) == (2, 0)


def test_an_installed_shopbot_deploys_itself_and_gets_repairs_and_pauses_back(
    bot, market, nodes, monkeypatch, tmp_path
):
    installed = tmp_path / "site" / "shopbot_scrapy"
    shutil.copytree(ROOT / "shopbot_scrapy", installed)
    for package in ("spiders", "pipelines"):
        shutil.copytree(ROOT / package, installed / package)
    module = installed / "search" / "repairing.py"
    module.write_text(module.read_text().replace("was learned again", "was learned by the caller's code"))
    monkeypatch.setattr("tests.support.ROOT", installed.parent)
    shop, busy = market.shops[:2]
    monkeypatch.setattr(shop, "search_path", "/find")
    monkeypatch.setattr(busy, "results", lambda *_: Answer("Later", 429, {"Retry-After": "3600"}))
    domain = shutil.copy(bot.learned / "domains" / "kitchen.toml", tmp_path / "pantry.toml")

    options = ("--shops", f"{shop.name},{busy.name}", "--domain", domain, *node_options(nodes[:1]))
    done = bot.spawn("shopbot_scrapy", "shop", "kettle", "--json", *QUICKLY, *options)

    assert found(done, shop) == expected("kettle")
    assert "was learned by the caller's code" in done.stderr
    assert "/find" in json.dumps(bot.description(shop)["ask"])
    assert f"{busy.name}: blocked" in done.stderr
    assert load_hosts(bot.learned)[busy.home.rstrip("/")].paused_until


def test_ctrl_c_stops_the_jobs(bot, nodes, held):
    command = [sys.executable, "-m", "shopbot_scrapy", "shop", "kettle", "--json", *node_options(nodes[:1])]
    with subprocess.Popen(command, env=bot.environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as caller:
        for _ in range(3):
            assert b": ok" in caller.stderr.readline()
        caller.send_signal(signal.SIGINT)
        output, errors = caller.communicate(timeout=60)

    assert len(json.loads(output)) == 3 * len(expected("kettle"))
    assert f"{held.name}: skipped" in errors.decode()
    assert not nodes[0].eggs()
    wait_for(lambda: not nodes[0].jobs()["running"], seconds=15)


def test_nodes_that_cannot_be_used_are_named_with_the_cause(bot, market, nodes, serve):
    not_scrapyd = serve(Shop())

    done = search(bot, "--node", nodes[0].url.replace("//", f"//{USER}:mistyped@"), "--node", not_scrapyd.home)

    assert done.returncode == 1
    assert "the user or password is wrong" in done.stderr
    assert "it does not answer as Scrapyd does" in done.stderr
    assert done.stderr.count("skipped: no node was left") == len(market.shops)
    assert "mistyped" not in done.stderr
    assert not any(shop.asked for shop in market.shops)


def test_one_machine_imports_nothing_of_the_cluster(bot):
    done = subprocess.run(
        [sys.executable, "-v", "-m", "shopbot_scrapy", "shop", "kettle"], env=bot.environment, capture_output=True
    )

    assert b"import 'shopbot_scrapy.spiders.shop'" in done.stderr
    assert b"shopbot_scrapy.cluster" not in done.stderr
