import queue
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from shopbot_scrapy.demo.server import DEMO_QUERY, demo_sites
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.web.server import listen

SHOPBOT = [sys.executable, "-m", "shopbot_scrapy"]


@contextmanager
def serving(folder, *options):
    command = [*SHOPBOT, "serve", "--port=0", f"--set=SHOPBOT_LEARNED_DIR={folder}", "--set=DOWNLOAD_DELAY=0", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=re.search(r"http\S+", server.stderr.readline())[0], timeout=30) as client:
                yield client
        finally:
            server.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("learned")


@pytest.fixture(scope="module")
def client(folder):
    with serving(folder) as client:
        yield client


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.messages.put(self.rfile.read(int(self.headers["Content-Length"])).decode())
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.messages = queue.Queue()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def test_a_price_drop_at_a_shop_added_in_the_browser_notifies_once(client, folder, receiver):
    with demo_sites() as sites, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(str(client.base_url))
        page.get_by_role("link", name="Add a shop").click()
        page.get_by_label("A shop's home page").fill(sites.shops[0])
        page.get_by_role("button", name="Learn").click()
        page.get_by_role("link", name="Start shopping").click()
        page.get_by_label("What to look for").fill(DEMO_QUERY)
        page.keyboard.press("Enter")
        expect(page.get_by_role("article").first).to_contain_text("139.99", timeout=15_000)
        page.get_by_label("Notify").fill(f"json://127.0.0.1:{receiver.server_port}/secret")
        page.get_by_role("button", name="Watch").click()
        expect(page.get_by_text("a drop of 10%")).to_be_visible()

        client.post("/api/watches/check").raise_for_status()
        assert receiver.messages.empty()
        sites.set_price(sites.shops[0], "99.00")
        with subprocess.Popen([*SHOPBOT, "watch", "run", "--all", f"--set=SHOPBOT_LEARNED_DIR={folder}"]) as cron:
            client.post("/api/watches/check").raise_for_status()
        assert cron.returncode == 0
        assert receiver.messages.qsize() == 1
        assert "was 139.99" in receiver.messages.get()
        assert "secret" not in client.get("/api/watches").text + client.get("/watches").text

        best = client.get("/api/offers", params={"q": DEMO_QUERY}).json()["offers"][0]
        history = client.get("/api/history", params={"listing": best["listing"]}).json()
        assert [float(point["price"]) for point in history] == [139.99, 99]


@pytest.mark.parametrize(
    "headers", [{"Host": "shop.example"}, {"Origin": "http://shop.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_other_sites_are_refused(client, headers):
    assert client.get("/api/shops", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("query", "cause"), [({"q": "x" * 1001}, "longer than"), ({"q": "x", "report": "r.json"}, "from the web")]
)
def test_a_wrong_search_is_refused_with_its_cause(client, query, cause):
    response = client.get("/api/offers", params=query)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_refusal_does_not_repeat_the_notification_address(client):
    response = client.post("/api/watches", json={"notify": "json://127.0.0.1/secret"})
    assert response.status_code == 400
    assert "secret" not in response.text


def test_text_stays_text(client):
    assert "&lt;b&gt;" in client.get("/history", params={"listing": "none", "title": "<b>"}).text


def test_listening_beyond_loopback_needs_a_token(monkeypatch):
    monkeypatch.delattr("socket.create_server")
    with pytest.raises(WrongCallError, match="SHOPBOT_TOKEN"):
        listen("0.0.0.0", 0, token="")


def test_a_token_is_given_as_a_bearer_or_once_in_the_address(tmp_path):
    with serving(tmp_path, "--token=sesame") as client:
        assert client.get("/?token=wrong").status_code == 401
        assert client.get("/api/shops", headers={"Authorization": "Bearer sesame"}).json() == []
        assert client.get("/?token=sesame", follow_redirects=True).status_code == 200
