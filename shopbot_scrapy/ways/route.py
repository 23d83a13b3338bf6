"""Asking with the request that the shop's own script sends, which is usually answered in JSON."""

from collections.abc import Iterator
from typing import Literal, Self

from msgspec.structs import replace
from scrapy.http import Request, TextResponse

from shopbot_scrapy.ways.keys import Key, credentials_in, read_key, with_key_slot
from shopbot_scrapy.ways.paging import Paging, counting_variants, rewound
from shopbot_scrapy.ways.quirks import like_the_shops_search
from shopbot_scrapy.ways.request_way import Endpoint, RequestWay
from shopbot_scrapy.ways.slots import RequestTemplate
from shopbot_scrapy.ways.template import UrlTemplate
from shopbot_scrapy.ways.way import Question, WebAddress


class Route(RequestWay, frozen=True, kw_only=True, tag="route"):
    """`url`, `body` and the headers have slots, which slots.py describes."""

    url: WebAddress
    method: Literal["GET", "POST"] = "GET"
    headers: dict[str, str] = {}
    body: str = ""
    keys: dict[str, Key] = {}
    """For the slots `{key:NAME}`. A public key is found on `key_page`, and a token on `session_page`."""
    shown_at: UrlTemplate | None = None
    """The page on which a person sees the same results."""

    @classmethod
    def of(cls, template: RequestTemplate) -> Self:
        return cls(url=template.url, method=template.method, headers=template.headers, body=template.body)

    @property
    def template(self) -> RequestTemplate:
        return RequestTemplate(url=self.url, method=self.method, headers=self.headers, body=self.body)

    def build_request(self, question: Question, page: int, session: TextResponse | None) -> Request:
        counted = {"page": str(self.paging.value(page))} if self.paging and not self.paging.request else {}
        template = replace(self.template, url=like_the_shops_search(self.url))
        return template.filled(self.slot_values(question, session) | counted, page)

    def slot_values(self, question: Question, session: TextResponse | None) -> dict[str, str]:
        keys = {
            f"key:{name}": key.value or (read_key(name, key.at, session) if session else "")
            for name, key in self.keys.items()
        }
        return super().slot_values(question, session) | keys

    def updated(self, key_page: TextResponse) -> Self:
        public = {name: Key(key.at, read_key(name, key.at, key_page)) for name, key in self.keys.items() if key.value}
        return replace(self, keys=self.keys | public)

    def with_own_keys(self, seen: RequestTemplate) -> RequestTemplate:
        for name, value in credentials_in(seen).items():
            seen = with_key_slot(seen, name, value) if name in self.keys else seen
        return replace(seen, headers={name: value for name, value in seen.headers.items() if name in self.headers})

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.method, self.url)

    def at(self, url: str) -> Self:
        return replace(self, url=url)

    def describe(self) -> str:
        return f"the route {self.method} {self.url}"

    def address_for_people(self, question: Question, response: TextResponse) -> str:
        return self.shown_at.address(question.words) if self.shown_at else response.url

    def counting_variants(self, page_size: int, by_page_only: bool = False) -> Iterator[Self]:
        for counting in counting_variants(self.template, page_size, by_page_only):
            yield self._counting(counting, page_size)

    def from_first_page(self, page_size: int) -> Self | None:
        """For a route that was seen to fetch a second page."""
        counting = rewound(self.template, page_size)
        return self._counting(counting, page_size) if counting else None

    def _counting(self, template: RequestTemplate, page_size: int) -> Self:
        return replace(self, url=template.url, body=template.body, paging=Paging(page_size=page_size))
