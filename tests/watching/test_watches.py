import json
import re
import shlex
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from shopbot_scrapy.storage.watch_records import Plan, Rule, Verdict
from shopbot_scrapy.storage.watches import add_watch, claim_watch, load_watches, settle_check
from tests.support import ROOT, Answer, Shop
from tests.web.support import PATIENCE, Receiver, SaleShop, SlowShop, running_server

BARGAIN = ("alder", "kettle", "--below=11", "--currency=usd")


@pytest.fixture
def receiver(bot, serve):
    """For watches on a shop that has been learned."""
    assert bot.learn(serve(SaleShop())).returncode == 0
    return serve(Receiver())


def test_a_watch_is_added_listed_and_removed_in_a_terminal(bot, receiver):
    added = bot.shopbot("watch", "add", "kettle", "--drop=15%", "--every=30", "--notify", receiver.address)
    assert "Added watch 1" in added.stderr
    assert load_watches(bot.learned)[0].plan.minutes == 30
    assert bot.shopbot("watch", "list").stdout == "1  kettle: a drop of 15%, by json (not checked yet)\n"
    assert bot.shopbot("watch", "remove", "1").returncode == 0
    assert "there is no watch 1" in bot.shopbot("watch", "remove", "1").stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--drop=ten"], "plain number"),
        (["--below=5"], "currency"),
        (["--below=1,200", "--currency=EUR"], "plain number"),
        (["--new", "--every=1"], "5 minutes"),
        (["--new", "--rise=5"], "give one of"),
        (["--new"], "Apprise"),
    ],
)
def test_a_wrong_watch_is_refused_with_its_cause(bot, options, cause):
    refused = bot.shopbot("watch", "add", "kettle", "--notify=secret", *options)
    assert refused.returncode == 2
    assert cause in refused.stderr and "secret" not in refused.stderr


def test_an_hourly_watch_is_due_for_an_hourly_job_that_starts_a_little_sooner(tmp_path):
    add_watch(tmp_path, Plan({"q": "kettle"}, Rule("new"), minutes=60), "json://127.0.0.1/")
    [watch] = load_watches(tmp_path)
    settle_check(tmp_path, watch, 0, "checked", lambda memory: Verdict(memory, []))
    assert [claim_watch(tmp_path, watch, now, early=False) for now in (3000, 3595)] == [False, True]


def test_the_server_checks_a_watch_unasked(bot, receiver):
    with running_server(bot) as server:
        assert server.client.get("/api/watches").json() == []
        bot.shopbot("watch", "add", *BARGAIN, "--notify", receiver.address)
        assert "Alder kettle" in receiver.messages.get(timeout=PATIENCE)


def test_an_alert_that_could_not_be_sent_comes_later_and_once(bot, receiver):
    bot.shopbot("watch", "add", *BARGAIN, "--notify", receiver.address)
    receiver.status = 500
    failed = bot.shopbot("watch", "run")
    assert failed.returncode == 1
    assert "1 alert not sent yet" in failed.stdout and "secret" not in failed.stdout + failed.stderr
    receiver.status = 200
    assert [bot.shopbot("watch", "run", "--all").returncode for _ in range(2)] == [0, 0]
    assert receiver.messages.qsize() == 1


def test_a_page_is_watched_edited_paused_and_tested_in_a_terminal(bot, serve):
    shop, receiver = serve(SaleShop()), serve(Receiver())

    def watch(*arguments):
        done = bot.shopbot("watch", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    watch("add", f"{shop.home}item/0", "--drop=50")
    assert f"best now: 10.00 USD, Alder kettle at {shop.name}\n   next check on" in watch("run")
    watch("edit", "1", "--below=9,50")
    watch("pause", "1")
    shop.discount = 1
    assert watch("run", "--all", "--quiet") == ""
    watch("resume", "1")
    assert "9.00 USD" in watch("run", "--quiet")
    assert watch("show", "1").count("Alert on") == 1
    assert "no notification address" in bot.shopbot("watch", "test", "1").stderr
    watch("edit", "1", "--notify", receiver.address)
    watch("test", "1")
    assert "This is a test" in receiver.messages.get_nowait()
    [listed] = json.loads(watch("list", "--json"))
    assert (listed["service"], listed["best"]["price"], listed["unsent"]) == ("json", "9.00", 0)


def test_watches_are_checked_in_one_crawl_and_equal_searches_once(bot, serve):
    shop = serve(Shop())
    assert bot.learn(shop).returncode == 0
    for words in ("kettle", "Kettle", "toaster", "blender"):
        for rule in (Rule("new"), Rule("below", Decimal(30), "EUR")):
            add_watch(bot.learned, Plan({"q": words}, rule), "")
    shop.asked.clear()
    done = bot.shopbot("watch", "run", "-sDOWNLOAD_DELAY=0", "-sLOG_LEVEL=INFO")
    assert done.stdout.count("1 of 1 shop answered") == 8
    assert sorted(one.values["q"] for one in shop.asked if one.path == "/search") == ["blender", "kettle", "toaster"]
    assert done.stderr.count("Spider opened") == 1


def test_a_price_list_that_is_under_way_holds_up_no_other_watch(server, serve):
    slow, quick, receiver = server.learn(serve(SlowShop())), serve(Shop()), serve(Receiver())
    server.client.put("/api/lists/kitchen", content="Alder kettle").raise_for_status()
    with slow.stalling():
        digest = server.client.post("/api/lists/kitchen/schedule").json()["id"]
        assert slow.stalled.wait(PATIENCE)
        server.watch({"q": f"{quick.home}item/0"}, "below", "11", notify=receiver.address)
        assert "Alder kettle" in receiver.messages.get(timeout=PATIENCE)
        assert server.client.get(f"/api/watches/{digest}").json()["checked_at"] is None
    refusal = server.client.patch(f"/api/watches/{digest}", json={"search": {"q": "kettle"}})
    assert "takes no q" in refusal.json()["detail"]


def test_watches_and_visitors_keep_to_one_pace_for_a_host(bot, serve):
    shop, delay = serve(Shop()), 0.4
    assert bot.learn(shop).returncode == 0
    with running_server(bot, f"--set=DOWNLOAD_DELAY={delay}") as server, ThreadPoolExecutor() as visitors:
        shop.asked.clear()
        started = time.monotonic()
        server.watch({"q": "blender"}, "new")
        searches = [visitors.submit(server.client.get, f"/api/offers?q={words}") for words in ("kettle", "toaster")]
        assert all(search.result().json()["offers"] for search in searches)
        assert time.monotonic() - started > delay * (len(shop.asked) - 2)


def test_a_pages_limit_counts_the_delivery_that_was_set(server, serve):
    shop = server.learn(serve(Shop()))
    server.client.patch(f"/api/shops/{shop.name}", json={"shipping": 3}).raise_for_status()
    watches = [server.watch({"q": f"{shop.home}item/0"}, "below", limit) for limit in ("11", "14")]
    server.check()
    assert [len(server.alerts(watch)) for watch in watches] == [0, 1]


def test_a_slow_webhook_holds_up_no_check(server, serve):
    shop, slow, released = server.learn(serve(SaleShop())), serve(Receiver()), threading.Event()
    slow.answer = lambda request: released.wait(PATIENCE) and Answer()
    watch = server.watch({"q": "alder kettle"}, "below", "11", notify=f"{slow.address}?rto={PATIENCE}")
    server.check()
    shop.discount = 1
    server.check()
    assert len(server.alerts(watch)) == server.client.get(f"/api/watches/{watch}").json()["unsent"] == 2
    released.set()


def documented(pattern):
    """The arguments of a command in the manual."""
    return shlex.split(re.search(rf"^{pattern}\S*shopbot (.*)$", (ROOT / "docs/watches.md").read_text(), re.M)[1])


def test_the_documented_cron_line_checks_a_watch_and_then_has_nothing_to_say(bot, receiver):
    bot.shopbot("watch", "add", *BARGAIN)
    bot.environment = {name: bot.environment[name] for name in ("SHOPBOT_LEARNED_DIR", "PATH")}
    first, second = (bot.shopbot(*documented(r"(?:[*/\d]+ ){5}")) for _ in range(2))
    assert "Alder kettle" in first.stdout
    assert (second.returncode, second.stdout + second.stderr) == (0, "")


def test_the_documented_systemd_unit_serves_and_stops_cleanly(bot):
    command, *options = documented("ExecStart=")
    assert command == "serve"
    with running_server(bot, *options, "--port=0") as server:
        assert server.client.get("/api/health").json()["status"] == "ok"
        server.process.terminate()
        assert server.process.wait(PATIENCE) == 0
