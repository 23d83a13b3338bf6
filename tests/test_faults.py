"""Whatever a shop or the machine does wrong, the other shops' offers arrive and nothing stored is lost."""

import json
import os
import resource
import signal
import socket
import ssl
import struct
import sys
import time
import zlib
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from shopbot_scrapy.storage.batches import Batch
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.statistics import load_statistics
from tests.plumbing import PATIENCE_SECONDS, Stalling, describe, misbehaving, refusing, running, wait_until
from tests.support import Answer, Bot, Product, Shop, expected, matching, serving

MEGABYTE = 2**20
BOMB_MEGABYTES = 1024
HEAD = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n"
CRAWL = ("scrapy", "crawl", "-s", "DOWNLOAD_DELAY=0")


def hang(client):
    client.recv(1)


def trickle(client):
    client.sendall(HEAD + b"\r\n")
    while True:
        client.sendall(b" ")
        time.sleep(0.1)


def reset(client):
    client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))


def huge_page(client):
    """With no Content-Length to warn of it."""
    client.sendall(HEAD + b"\r\n")
    for _ in range(50):
        client.sendall(b"<p>a</p>" * (MEGABYTE // 8))


def bomb(client):
    packer = zlib.compressobj(wbits=31)
    first, further = (packer.compress(b" " * MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    client.sendall(HEAD + b"Content-Encoding: gzip\r\n\r\n" + first + further * BOMB_MEGABYTES)


def replying(content):
    return lambda client: client.sendall(content)


FAULTS = {
    "hangs": (hang, "timeout", "did not answer within"),
    "trickles": (trickle, "timeout", "did not answer within"),
    "resets": (reset, "unreachable", "dropped the connection"),
    "breaks off": (replying(HEAD + b"Content-Length: 999\r\n\r\n<ul>"), "unreachable", "dropped the connection"),
    "speaks no HTTP": (replying(b"220 mail ready\r\n\r\n"), "unreachable", "dropped the connection"),
    "loops": (replying(b"HTTP/1.0 302 Found\r\nLocation: /search\r\n\r\n"), "broken", "redirects without end"),
    "403": (replying(b"HTTP/1.0 403 Forbidden\r\n\r\n"), "blocked", "HTTP 403"),
    "429": (replying(b"HTTP/1.0 429 Too Many Requests\r\n\r\n"), "blocked", "HTTP 429"),
    "503": (replying(b"HTTP/1.0 503 Unavailable\r\n\r\n"), "unreachable", "HTTP 503"),
    "bomb": (bomb, "broken", "larger than 20 MB"),
    "huge page": (huge_page, "broken", "larger than 20 MB"),
    "false gzip": (replying(HEAD + b"Content-Encoding: gzip\r\n\r\n<ul>"), "broken", "gzip"),
    "nested": (replying(HEAD + b"\r\n" + b"<div>" * 10_000 + b"kettle"), "broken", "nests"),
    "picture": (replying(b"HTTP/1.0 200 OK\r\nContent-Type: image/png\r\n\r\n\x89PNG\x1a\2"), "broken", "not a page"),
}
VERDICTS = {name: fault[1:] for name, fault in FAULTS.items()} | {
    "refuses": ("unreachable", "refuses connections"),
    "bad certificate": ("unreachable", "certificate"),
}


class Endless(Shop):
    def results(self, words, page):
        return self.cards([Product(page, f"Model {page} kettle", 20)]) + self.pager(words, page + 1)


class WrongCharset(Shop):
    """Says UTF-8, and sends Latin-1."""

    def results(self, words, page):
        return Answer(self.frame(f"<p>Grüße</p>{super().results(words, page)}").encode("latin-1"))


def self_signed(folder):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=a"), datetime.now(UTC)
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem, path = serialization.Encoding.PEM, folder / "certificate.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + draft.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


def titles_and_prices(offers, shop):
    return sorted((offer["title"], offer["price"]) for offer in offers if offer["shop"] == shop.name)


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    servers = {name: misbehaving(fault) for name, (fault, *_) in FAULTS.items()} | {
        "refuses": refusing(),
        "bad certificate": misbehaving(replying(HEAD + b"\r\n"), self_signed(tmp_path_factory.mktemp("tls"))),
        "endless": serving(Endless()),
        "wrong charset": serving(WrongCharset()),
        "healthy": serving(Shop()),
        "healthy too": serving(Shop()),
    }
    with ExitStack() as stack:
        yield {name: stack.enter_context(server) for name, server in servers.items()}


@pytest.fixture(scope="module")
def search(shops, tmp_path_factory):
    """One search of all the shops."""
    bot = Bot(tmp_path_factory.mktemp("search"))
    describe(bot, *shops.values())
    feed, report = bot.folder / "offers.json", bot.folder / "report.json"
    options = ("-a", "q=kettle", "-a", f"report={report}", "-O", feed, "-s", "DOWNLOAD_TIMEOUT=5")
    with running(bot, *CRAWL, "shop", *options) as process:
        stderr = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    return SimpleNamespace(
        status=status,
        stderr=stderr,
        megabytes=usage.ru_maxrss / (MEGABYTE if sys.platform == "darwin" else 1024),
        offers=json.loads(feed.read_text()),
        reports={shop["shop"]: shop for shop in json.loads(report.read_text())["shops"]},
    )


@pytest.mark.parametrize("name", ["healthy", "healthy too", "wrong charset"])
def test_every_offer_arrives_beside_faulty_shops(shops, search, name):
    assert titles_and_prices(search.offers, shops[name]) == expected("kettle")


@pytest.mark.parametrize("name", VERDICTS)
def test_a_faulty_shop_has_the_right_outcome(shops, search, name):
    report, (outcome, reason) = search.reports[shops[name].name], VERDICTS[name]
    assert (report["outcome"], report["offers"]) == (outcome, 0), report
    assert reason in report["reason"]


def test_endless_pages_are_read_up_to_the_limit(shops, search):
    assert search.reports[shops["endless"].name]["offers"] == 3


def test_each_shop_gets_one_line_and_nothing_else_is_said(shops, search):
    assert search.status == 0
    assert sorted(line.partition(": ")[0] for line in search.stderr.splitlines()) == sorted(search.reports), (
        search.stderr
    )
    assert len(search.reports) == len(shops)


def test_the_bomb_is_never_unpacked(search):
    assert search.megabytes < BOMB_MEGABYTES / 2


def test_faulty_shops_are_not_learned_and_do_not_stop_the_rest(shops, bot):
    feed = bot.folder / "reports.json"
    tried = {name: shops[name] for name in (*VERDICTS, "healthy")}
    done = bot.learn(*tried.values(), options=("-O", feed, "-s", "DOWNLOAD_TIMEOUT=5"))
    outcomes = {report["shop"]: report["outcome"] for report in json.loads(feed.read_text())}
    assert done.returncode == 0 and "Traceback" not in done.stderr and "ShopBot failed" not in done.stderr, done.stderr
    assert {name: outcomes[shops[name].name] for name in VERDICTS} == {name: VERDICTS[name][0] for name in VERDICTS}
    assert LearnedShops(bot.learned).names() == [shops["healthy"].name]


def test_the_deadline_holds_with_downloads_in_flight(bot, serve):
    healthy, silent, halfway = serve(Shop()), serve(Stalling()), serve(Stalling(from_page=2))
    halfway.page_size = 4
    describe(bot, healthy, silent, halfway)
    search = bot.shop("kettle", "-s", "DOWNLOAD_TIMEOUT=3600", deadline=3)
    assert search.status == 0
    assert search.found(healthy) == expected("kettle")
    assert search.reports[silent.name]["outcome"] == "timeout"
    assert len(search.found(halfway)) == 4 and search.reports[halfway.name]["partial"]


@pytest.mark.parametrize("command", ["shopbot", "scrapy"])
def test_ctrl_c_keeps_what_has_arrived(bot, serve, command):
    shop, feed = serve(Stalling(from_page=2)), bot.folder / "offers.json"
    shop.page_size = 4
    describe(bot, shop)
    arguments = {
        "shopbot": ("shopbot_scrapy", "shop", "kettle", "--json", "--deadline", 3600),
        "scrapy": (*CRAWL, "shop", "-a", "q=kettle", "-a", "deadline=3600", "-O", feed),
    }
    with running(bot, *arguments[command], "-s", "DOWNLOAD_TIMEOUT=3600") as process:
        assert shop.reached.wait(PATIENCE_SECONDS)
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
    offers = json.loads(stdout or feed.read_text())
    assert [offer["title"] for offer in offers] == [
        p.title for p in sorted(matching("kettle")[:4], key=lambda p: p.price)
    ]
    assert process.returncode == 0 and len(stderr.splitlines()) == 1 and "stopped" in stderr, stderr


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_interrupted_learning_loses_nothing_and_resumes(bot, serve, interruption):
    quick, slow, homes = serve(Shop()), serve(Stalling()), bot.folder / "homes.txt"
    homes.write_text(f"{quick.home}\n{slow.home}\n")
    describe(bot, slow)
    before = bot.description(slow)
    with running(bot, *CRAWL, "learn", "-a", f"homes={homes}", "-s", "DOWNLOAD_TIMEOUT=3600") as process:
        wait_until(lambda: slow.reached.is_set() and Batch(bot.learned, [quick.name, slow.name], "").learned())
        process.send_signal(interruption)
        assert "Traceback" not in process.communicate(timeout=PATIENCE_SECONDS)[1]
    assert bot.description(slow) == before

    slow.is_stalling = False
    quick.asked.clear()
    resumed = bot.crawl("learn", homes=homes)
    assert resumed.returncode == 0 and f"{slow.name}: learned" in resumed.stderr, resumed.stderr
    assert not quick.asked
    assert bot.description(quick)["learned_at"] and bot.description(slow)["learned_at"]
    assert not Batch(bot.learned, [quick.name, slow.name], "").learned()


def price_history(bot):
    with transaction(bot.learned) as database:
        return sorted(price for (price,) in database.execute("SELECT DISTINCT price FROM prices"))


def on_a_full_disk(bot, *command):
    """No file can grow, though pipes still work."""
    bot.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    with running(bot, *command, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))) as process:
        stdout, stderr = process.communicate(timeout=PATIENCE_SECONDS)
    assert "Traceback" not in stderr, stderr
    return SimpleNamespace(status=process.returncode, stdout=stdout, stderr=stderr)


def test_a_full_disk_is_reported_and_loses_nothing(bot, serve):
    shop = serve(Shop())
    describe(bot, shop)
    bot.shop("kettle")
    before = bot.description(shop)

    learning = on_a_full_disk(bot, *CRAWL, "learn", "-a", f"home={shop.home}")
    assert learning.status == 1 and "cannot write" in learning.stderr
    to_a_feed = on_a_full_disk(bot, *CRAWL, "shop", "-a", "q=kettle", "-O", bot.folder / "offers.json")
    assert titles_and_prices(json.loads((bot.folder / "offers.json").read_text()), shop) == expected("kettle")
    assert to_a_feed.status == 1 and "cannot write" in to_a_feed.stderr
    to_the_screen = on_a_full_disk(bot, "shopbot_scrapy", "shop", "kettle", "--json")
    assert to_the_screen.status == 0 and titles_and_prices(json.loads(to_the_screen.stdout), shop) == expected("kettle")

    assert bot.description(shop) == before
    assert load_statistics(bot.learned)[shop.name].attempts == 1
    assert price_history(bot) == sorted(price for _, price in expected("kettle"))
    assert not list(bot.learned.glob("*.tmp"))


def test_what_is_stored_is_still_read_on_a_full_disk(bot, serve):
    describe(bot, shop := serve(Shop()))
    bot.shopbot("shops", "set", shop.name, "--shipping", "6")
    done = on_a_full_disk(bot, "shopbot_scrapy", "shop", "kettle", "--json")
    assert {offer["shipping"] for offer in json.loads(done.stdout)} == {"6"}
    assert done.stderr.count("not saved") == 1


def test_concurrent_runs_share_one_folder(bot, serve):
    shop = serve(Shop())
    describe(bot, shop)
    commands = [("learn", "-a", f"home={shop.home}"), ("shop", "-a", "q=kettle")] * 2
    with ExitStack() as stack:
        for process in [stack.enter_context(running(bot, *CRAWL, *command)) for command in commands]:
            stderr = process.communicate(timeout=PATIENCE_SECONDS)[1]
            assert process.returncode == 0 and "cannot" not in stderr, stderr
    assert LearnedShops(bot.learned).load(shop.name).learned_at
    assert load_statistics(bot.learned)[shop.name].attempts == 2
    assert price_history(bot) == sorted(price for _, price in expected("kettle"))
