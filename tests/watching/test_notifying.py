"""Alerts go through Apprise to loopback servers, which keep to the limits that each service documents."""

import asyncio
import html
import json
import queue
import re
import socket
import threading
import time
from email import message_from_bytes, policy

import pytest
from aiosmtpd.controller import Controller
from apprise.plugins.telegram import NotifyTelegram

from shopbot_scrapy.storage import outbox
from shopbot_scrapy.storage.watch_records import Plan, Rule, Verdict
from shopbot_scrapy.storage.watches import add_watch, load_watch, settle_check
from shopbot_scrapy.watching.notifying import Sender, send, shortened
from tests.support import Answer
from tests.web.support import PATIENCE, Receiver

HEADING = "bouilloire: below 30 EUR"
OFFERS = [f"Théière <b>n°{rank}</b> & co at shop: {rank}.50 EUR https://shop.example/{rank}" for rank in range(200)]
CYRILLIC = [f"Электрический чайник из нержавеющей стали, модель {rank}: {rank}.50 EUR" for rank in range(200)]
SHORT, LONG = "\n".join([HEADING, *OFFERS[:2]]), "\n".join([HEADING, *OFFERS])


class Ntfy(Receiver):
    """Publishing as JSON is a POST of at most 8,192 bytes to the root. This server takes no attachments."""

    def answer(self, request):
        if len(request.body) > 8192:
            return Answer('{"code": 41303, "http": 413}', 413)
        published = json.loads(request.body) if request.path == "/" else None
        if not published or len(published["message"].encode()) > 4096:
            return Answer('{"code": 40014, "http": 400}', 400)
        assert published["topic"] == "prices"
        self.messages.put(published["message"])
        return Answer('{"event": "message"}')


class Telegram(Receiver):
    """sendMessage: at most 4,096 characters once the entities are parsed, and no tag or entity unknown to it."""

    def answer(self, request):
        sent = json.loads(request.body)
        text = html.unescape(re.sub("</?b>", "", sent["text"]))
        has_unknown = re.search(r"<(?!/?b>)|&(?!(lt|gt|amp|quot|#\w+);)", sent["text"])
        is_wrong = sent["parse_mode"] != "HTML" or has_unknown or len(text) > 4096
        if is_wrong or (request.path, sent["chat_id"]) != ("/bot123456789:token/sendMessage", 42):
            return Answer('{"ok": false, "error_code": 400, "description": "Bad Request"}', 400)
        self.messages.put(text.replace("\r\n", "\n"))
        return Answer('{"ok": true, "result": {}}')


@pytest.fixture(params=["ntfy", "telegram"])
def service(request, serve, monkeypatch):
    """Its address, and the messages that it takes."""
    if request.param == "ntfy":
        ntfy = serve(Ntfy())
        return ntfy.home.replace("http", "ntfy") + "prices?mode=private", ntfy.messages
    telegram = serve(Telegram())
    monkeypatch.setattr(NotifyTelegram, "notify_url", f"{telegram.home}bot")
    return "tgram://123456789:token/42", telegram.messages


def test_an_alert_arrives_with_a_shops_text_as_text(service):
    address, messages = service
    assert send(address, SHORT)
    assert messages.get_nowait().strip().endswith(SHORT)


@pytest.mark.parametrize("offers", [OFFERS, CYRILLIC], ids=["Latin", "Cyrillic"])
def test_a_long_alert_arrives_as_one_message_with_the_best_offers(service, offers):
    address, messages = service
    assert send(address, "\n".join([HEADING, *offers]))
    *kept, rest = messages.get_nowait().partition(HEADING)[2].strip().splitlines()
    assert len(kept) > 20 and kept == offers[: len(kept)]
    assert rest == f"and {len(offers) - len(kept)} more"
    assert messages.empty()


def test_the_best_offer_is_what_fits_in_a_text_message():
    assert shortened(LONG, lambda text: len(text.encode()) <= 40) == OFFERS[0][:37]


def test_an_alert_arrives_by_mail():
    mails = queue.Queue()

    class Mailbox:
        async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
            mails.put(envelope)
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    smtp = Controller(Mailbox(), hostname="127.0.0.1", port=port)
    smtp.start()
    try:
        assert send(f"mailto://127.0.0.1:{port}?from=bot@shop.example&to=me@home.example", LONG)
    finally:
        smtp.stop()
    envelope = mails.get_nowait()
    mail = message_from_bytes(envelope.content, policy=policy.default)
    assert (envelope.rcpt_tos, mail["Subject"]) == (["me@home.example"], "ShopBot")
    assert (mail.get_content_type(), mail.get_content().splitlines()) == ("text/plain", LONG.splitlines())


def test_a_slow_webhook_holds_up_no_other_alert(tmp_path, serve):
    quick, released = serve(Receiver()), threading.Event()
    slow = serve(Receiver())
    slow.answer = lambda request: released.wait(PATIENCE) and Answer()
    for address in [*(f"{slow.address}{number}?rto={PATIENCE}" for number in range(10)), quick.address]:
        watch = load_watch(tmp_path, add_watch(tmp_path, Plan({"q": "kettle"}, Rule("new")), address).number)
        settle_check(tmp_path, watch, 1, "", lambda memory: Verdict(memory, ["news"]))

    async def send_all():
        sender = Sender(tmp_path)
        await sender.start_sending()
        try:
            assert "news" in await asyncio.to_thread(quick.messages.get, timeout=PATIENCE / 2)
        finally:
            released.set()
        await sender.wait()
        return sender.failures

    assert asyncio.run(send_all()) == 0


def test_a_redirect_is_a_failure_and_nothing_is_sent_on(serve):
    first, other = serve(Receiver()), serve(Receiver())
    first.answer = lambda request: Answer(status=302, headers={"Location": other.home})
    assert not send(first.address, SHORT) and not other.asked


def test_a_target_that_trickles_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as server:
        done = threading.Event()

        def trickle():
            with server.accept()[0] as connection:
                connection.send(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n")
                while not done.wait(0.02):
                    connection.send(b"x")

        threading.Thread(target=trickle, daemon=True).start()
        assert not send(f"json://127.0.0.1:{server.getsockname()[1]}/?rto=0.2", SHORT)
        done.set()


def test_a_dead_topic_costs_the_other_no_repeat_and_its_retries_slow_down_and_end(tmp_path, serve):
    ntfy = serve(Receiver())
    ntfy.answer = lambda request: Answer("{}", 404 if b"gone" in request.body else 200)
    address = ntfy.home.replace("http", "ntfy") + "good/gone?mode=private"
    watch = load_watch(tmp_path, add_watch(tmp_path, Plan({"q": "kettle"}, Rule("new")), address).number)
    settle_check(tmp_path, watch, 1, "", lambda memory: Verdict(memory, ["news"]))

    async def send_due():
        await (sender := Sender(tmp_path)).start_sending(early=True)
        await sender.wait()

    for _ in range(4):
        asyncio.run(send_due())
    assert sorted(json.loads(request.body)["topic"] for request in ntfy.asked) == ["gone", "gone", "good"]
    for day in range(1, outbox.MOST_ATTEMPTS - 1):
        now = time.time() + day * 86400
        outbox.settle_alert(tmp_path, outbox.claim_alert(tmp_path, now, 1), False, now)
    assert outbox.due_alerts(tmp_path, now + 86400, early=True) == []
