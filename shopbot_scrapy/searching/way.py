"""What the ways to ask a shop have in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Self
from urllib.parse import quote

from msgspec import Meta, Struct
from msgspec.structs import replace
from scrapy.http import Request, TextResponse

WebAddress = Annotated[str, Meta(pattern=r"^https?://[^/\s]")]

_PAGE_PARAMETERS = (("page", 0), ("page", 1), ("p", 1), ("paged", 1), ("pg", 1))
_OFFSET_PARAMETERS = ("offset", "start")


@dataclass(frozen=True, slots=True)
class Question:
    text: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)

    @property
    def words(self) -> str:
        """What to type where there is only one box."""
        return self.text or " ".join(self.attributes.values())


class Paging(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to reach further results that no link leads to."""

    parameter: str | None
    """The URL parameter that counts; None where the request has a `{page}` slot."""
    first: int = 1
    step: int = 1
    page_size: int
    """A page with fewer results than this is the last."""

    def value(self, page: int) -> int:
        return self.first + (page - 1) * self.step


class RequestWay(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="kind"):
    """A way to ask that takes one plain request for each page of results."""

    session_page: WebAddress | None = None
    """A page to fetch first, where the shop wants its cookies or a fresh token."""
    paging: Paging | None = None

    def request(self, question: Question, page: int = 1, session: TextResponse | None = None) -> Request:
        raise NotImplementedError

    def describe(self) -> str:
        raise NotImplementedError

    def address_for_people(self, question: Question, response: TextResponse) -> str:
        """Where a person can see this search."""
        return response.url

    def paged_variants(self, page_size: int) -> Iterator[Self]:
        """This way with each paging that is worth a try, likeliest first."""
        for name, first in _PAGE_PARAMETERS:
            yield replace(self, paging=Paging(parameter=name, first=first, page_size=page_size))
        for name in _OFFSET_PARAMETERS:
            yield replace(self, paging=Paging(parameter=name, first=0, step=page_size, page_size=page_size))

    def _at_page(self, url: str, page: int) -> str:
        if page == 1 or not (self.paging and self.paging.parameter):
            return url
        # Not parsed and rebuilt, which would spoil words in a legacy charset.
        address, _, query = url.partition("?")
        name = quote(self.paging.parameter)
        kept = [pair for pair in query.split("&") if pair and pair.partition("=")[0] != name]
        return f"{address}?{'&'.join([*kept, f'{name}={self.paging.value(page)}'])}"


def check_encoding(name: str) -> None:
    """For `__post_init__`, where a ValueError is reported with its place in the file."""
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name!r} is not a character encoding") from None
