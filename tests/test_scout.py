import json
import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack
from http import HTTPStatus

import pytest

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites
from shopbot_scrapy.demo.server import serve as serve_site
from shopbot_scrapy.demo.site import NOT_FOUND, Reply
from tests.in_process import run_command
from tests.support import Answer, Shop


@pytest.fixture(scope="module")
def sites():
    with demo_sites() as running:
        yield running


@pytest.fixture
def host():
    """Serves a function of the path, and returns its address and the list of the paths asked for."""

    def host(answer):
        asked = []

        def site(call):
            asked.append(call.path)
            reply = answer(call.path) or NOT_FOUND
            return Reply(reply) if isinstance(reply, str) else reply

        return running.enter_context(serve_site(site)), asked

    with ExitStack() as running:
        yield host


@pytest.fixture
def dead_host():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


class Crawls:
    def __init__(self, folder):
        self.feed = folder / "feed.json"
        self.env = {
            **os.environ,
            "SHOPBOT_LEARNED_DIR": str(folder / "learned"),
            "SHOPBOT_SEARXNG": "",
            "SCRAPY_SETTINGS_MODULE": "shopbot_scrapy.settings",
        }

    def command(self, spider="scout", **arguments):
        options = [f"-a{name}={value}" for name, value in arguments.items()]
        return ["scrapy", "crawl", spider, "-sDOWNLOAD_DELAY=0", "-O", str(self.feed), *options]

    def run(self, spider="scout", **arguments):
        return run_command(self.command(spider, **arguments), self.env)

    def found(self):
        return json.loads(self.feed.read_text())


@pytest.fixture
def crawls(tmp_path):
    return Crawls(tmp_path)


def links(*targets):
    return "".join(f"<a href='{target}'>kettle</a> " for target in targets)


def redirect(target):
    return Reply(status=HTTPStatus.FOUND, headers={"Location": target})


def endless(path):
    return f"x{path[1:]} " + links(f"{path}a", f"{path}b")


@pytest.mark.parametrize("strategy", ["best-first", "infospiders"])
def test_reviews_lead_to_the_hidden_shop(crawls, sites, strategy):
    result = crawls.run(q=DEMO_QUERY, seeds=sites.reviews, strategy=strategy)
    found = crawls.found()
    assert (result.returncode, result.stderr) == (0, "")
    assert (found[0]["url"], found[0]["kind"]) == (f"{sites.reviews}articles/aurio-h7-review", "review")
    assert [page["score"] for page in found] == sorted((page["score"] for page in found), reverse=True)
    assert ("product", sites.hidden_shop) in {(page["kind"], page["home"]) for page in found}


def test_learned_shops_give_the_seeds(crawls, sites):
    assert crawls.run("learn", home=sites.shops[0]).returncode == 0
    assert crawls.run(q=DEMO_QUERY).returncode == 0
    assert sites.hidden_shop in {page["home"] for page in crawls.found()}


class Searxng(Shop):
    """Its search API: /search takes `q` and `format`, and answers 403 for a format that is not enabled."""

    robots = "User-agent: *\nDisallow: /*?*q=*"

    def __init__(self, urls, formats=("html", "json")):
        super().__init__()
        self.urls, self.formats = urls, formats

    def answer(self, request):
        if request.path != "/searx/search" or "q" not in request.values:
            return super().answer(request)
        if (wanted := request.values.get("format", "html")) not in self.formats:
            return Answer("Forbidden", 403)
        results = [
            {"url": url, "title": "Kettle", "content": "", "engine": "mojeek", "score": 1.0} for url in self.urls
        ]
        answer = {"query": request.values["q"], "results": results, "answers": [], "unresponsive_engines": []}
        return (
            Answer(json.dumps(answer), headers={"Content-Type": "application/json"}) if wanted == "json" else "Results"
        )


def test_searxng_gives_the_seeds(crawls, host, serve):
    page, _ = host({"/": "<title>Kettle</title>"}.get)
    instance = serve(Searxng(["file:///kettle", page]))
    assert crawls.run(q="kettle & théière", searxng=f"{instance.home}searx/").returncode == 0
    assert [request.values for request in instance.asked] == [{"q": "kettle & théière", "format": "json"}]
    assert [found["url"] for found in crawls.found()] == [page]


def test_a_searxng_without_json_is_explained(crawls, serve):
    result = crawls.run(q="kettle", searxng=f"{serve(Searxng([], formats=['html'])).home}searx/")
    assert result.returncode == 1
    assert "search.formats" in result.stderr


def test_redirects_count_against_the_budget(crawls, host):
    home, asked = host(lambda path: redirect(f"{path}r") if path.endswith("a") else endless(path))
    crawls.run(q="kettle", seeds=home, pages=25)
    assert len(asked) == 25
    assert any(path.endswith("r") for path in asked)


def test_bad_links_are_passed_over(crawls, host, dead_host):
    pages = {
        "/": links("/huge", "/binary", "/loop", "/sneaky", "/missing", "/cart/add", dead_host, "/a,b"),
        "/huge": "kettle " * 500_000,
        "/binary": Reply("\0kettle", media_type="application/pdf"),
        "/loop": redirect("/loop"),
        "/sneaky": redirect("/logout"),
        "/a,b": "A good kettle",
    }
    home, asked = host(pages.get)
    result = crawls.run(q="kettle", seeds=f"{home}, {home}a,b,{home}")
    assert (result.returncode, result.stderr) == (0, "")
    assert {page["url"] for page in crawls.found()} == {home, f"{home}a,b"}
    assert sorted(asked) == sorted([*pages, "/missing"])


def test_robots_txt_is_obeyed(crawls, host):
    home, asked = host({"/": links("/accounting", "/open")}.get)
    crawls.run(q="kettle", seeds=home)
    assert asked == ["/", "/open"]


def test_a_dead_seed_is_reported(crawls, dead_host):
    result = crawls.run(q="kettle", seeds=dead_host)
    assert (result.returncode, result.stderr) == (1, f"{dead_host}: unreachable: it refuses connections\n")


def test_ctrl_c_keeps_what_was_found(crawls, host):
    under_way, released = threading.Event(), threading.Event()

    def answer(path):
        if path != "/":
            under_way.set()
            released.wait(60)
        return endless(path)

    home, _ = host(answer)
    command = [sys.executable, "-m", *crawls.command(q="kettle", seeds=home)]
    with subprocess.Popen(command, env=crawls.env, stderr=subprocess.PIPE) as crawl:
        assert under_way.wait(60)
        crawl.send_signal(signal.SIGINT)
        _, errors = crawl.communicate(timeout=15)
    released.set()
    assert b"Traceback" not in errors
    assert [page["url"] for page in crawls.found()] == [home]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"q": "kettle"}, "`seeds`"),
        ({"q": " the "}, "names nothing"),
        ({"q": "kettle", "seeds": "ftp://a.test/"}, "not a web address"),
        ({"q": "kettle", "strategy": "random"}, "one of best-first, infospiders"),
    ],
)
def test_a_wrong_call_gets_one_line(crawls, arguments, complaint):
    result = crawls.run(**arguments)
    [line] = result.stderr.splitlines()
    assert result.returncode == 2
    assert complaint in line
