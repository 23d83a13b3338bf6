from base64 import b64decode
from decimal import Decimal

import pytest

from shopbot_scrapy.cluster.messages import Answer, LogReader, log_line
from shopbot_scrapy.cluster.node import Node, nodes_named
from shopbot_scrapy.cluster.shards import split_by_host
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer, ShopReport
from shopbot_scrapy.storage.shop_state import ShopState

ANSWER = Answer(ShopReport(shop="a", outcome="ok"), [Offer(title="Kettle\n", price=Decimal("9.90"))], ShopState())


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    monkeypatch.delenv("SHOPBOT_NODE_USER", raising=False)
    monkeypatch.delenv("SHOPBOT_NODE_PASSWORD", raising=False)


def test_shops_on_one_host_stay_together():
    homes = {
        "a": "https://a.example/",
        "stall": "https://mall.example/stall/",
        "b": "https://b.example/",
        "kiosk": "http://www.mall.example/kiosk/",
    }
    assert [sorted(share) for share in split_by_host(homes, 2)] == [["kiosk", "stall"], ["a", "b"]]


@pytest.mark.parametrize(
    ("typed", "credentials"),
    [
        ("http://me:plain@node.example:6800/", "me:plain"),
        (" me:plain@node.example:6800 ", "me:plain"),
        ("me:a://b@node.example:6800", "me:a://b"),
        ("http://me:12/a#b@c@node.example:6800", "me:12/a#b@c"),
        ("http://me:sch%C3%B6n%25@node.example:6800", "me:schön%"),
    ],
)
def test_the_password_is_kept_apart_from_the_address(typed, credentials):
    node = Node.at(typed)
    assert repr(node) == "Node(url='http://node.example:6800')"
    assert b64decode(node.authorization.removeprefix("Basic ")).decode() == credentials


@pytest.mark.parametrize("typed", ["", "ftp://me:secret@node.example", "http://me:secret", ":secret@node.example"])
def test_a_wrong_address_is_refused_without_its_password(typed):
    with pytest.raises(WrongCallError) as refusal:
        nodes_named(typed)
    assert "secret" not in str(refusal.value)


def test_a_node_named_twice_counts_once():
    assert len(nodes_named("node.example:6800\nhttp://node.example:6800/")) == 1


def test_an_answer_is_read_once_wherever_the_log_is_cut():
    log = b"a line of Scrapy's" + log_line("job", ANSWER)
    for cut in range(len(log)):
        reader = LogReader("job", ShopReport)
        assert [*reader.read(log[:cut]), *reader.read(log[reader.offset :])] == [ANSWER]


def test_torn_and_foreign_lines_are_no_answers():
    log = log_line("job", ANSWER)[:-20] + log_line("another", ANSWER)
    assert not list(LogReader("job", ShopReport).read(log))
