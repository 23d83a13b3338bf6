"""Seeds from a SearXNG instance, through its JSON answers."""

from urllib.parse import urlencode, urlsplit

import msgspec

from shopbot_scrapy.errors import ShopError
from shopbot_scrapy.ways.links import is_safe_link


class _Result(msgspec.Struct):
    url: str | None = None


class _Answer(msgspec.Struct):
    results: list[_Result]


def search_address(instance: str, query: str) -> str:
    """`instance` is the address of its home page or of its search page."""
    parts = urlsplit(instance)
    path = parts.path.rstrip("/").removesuffix("/search") + "/search"
    return parts._replace(path=path, query=urlencode({"q": query, "format": "json"}), fragment="").geturl()


def result_addresses(answer: bytes) -> list[str]:
    try:
        results = msgspec.json.decode(answer, type=_Answer).results
    except msgspec.DecodeError:
        raise ShopError("broken", "its answer is not SearXNG's JSON") from None
    return [result.url for result in results if result.url and is_safe_link(result.url)]
