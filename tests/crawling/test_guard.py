"""The middleware is called by hand with a fake resolver. There is no downloader, so nothing can be sent."""

import asyncio
from types import SimpleNamespace

import pytest
from scrapy import Request
from twisted.internet.error import DNSLookupError

from shopbot_scrapy.crawling.guard import AddressGuardMiddleware
from shopbot_scrapy.crawling.visit import VISIT, Visit
from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.ways.site import Site

ADDRESSES = {
    "shop.example": "93.184.216.34",
    "cdn.example": "2606:2800:220:1::1",
    "office.example": "10.0.0.5",
    "self.example": "127.0.0.1",
    "link.example": "169.254.1.1",
    "2130706433": "127.0.0.1",
}


async def resolve(host):
    if host not in ADDRESSES:
        raise DNSLookupError(host)
    return ADDRESSES[host]


def verdict(host, home="shop.example", network=None, **meta):
    visit = Visit(
        fetcher=SimpleNamespace(access=SimpleNamespace(for_request=lambda *_: None)),
        site=Site(f"http://{home}/"),
        network=network,
    )
    try:
        asyncio.run(
            AddressGuardMiddleware(resolve).process_request(Request(f"http://{host}/", meta={VISIT: visit, **meta}))
        )
    except ShopError as error:
        return error.outcome
    return "allowed"


@pytest.mark.parametrize("host", ["shop.example", "cdn.example", "93.184.216.35:8080", "[64:ff9b::5db8:d822]"])
def test_a_public_shop_may_lead_to_public_addresses(host):
    assert verdict(host) == "allowed"


@pytest.mark.parametrize(
    "host",
    [
        *("office.example", "self.example", "link.example", "2130706433", "shop.example@self.example"),
        *("127.0.0.2", "0.0.0.0", "192.168.1.1", "172.16.0.1", "100.64.0.1", "224.0.0.1"),
        *("[::1]", "[::]", "[fd00::1]", "[fe80::1]", "[::ffff:10.0.0.5]", "[64:ff9b::a00:5]", "[2002:a00:5::]"),
    ],
)
def test_a_public_shop_cannot_lead_anywhere_private(host):
    assert verdict(host) == "forbidden"


@pytest.mark.parametrize(("home", "other"), [("office.example", "self.example"), ("self.example", "office.example")])
def test_a_private_shop_that_a_person_named_is_kept_to_its_kind_of_network(home, other):
    assert [verdict(host, home) for host in (home, "cdn.example", other)] == ["allowed", "allowed", "forbidden"]


def test_a_shop_learned_as_public_cannot_move_its_name_to_a_private_address():
    assert verdict("office.example", home="office.example", network="public") == "forbidden"


def test_a_link_local_address_is_refused_even_as_a_home():
    assert verdict("link.example", home="link.example") == "forbidden"


def test_an_unknown_name_is_left_to_a_proxy_if_there_is_one():
    assert verdict("unknown.example") == "unreachable"
    assert verdict("unknown.example", proxy="http://proxy.example") == "allowed"
    assert verdict("office.example", proxy="http://proxy.example") == "forbidden"
