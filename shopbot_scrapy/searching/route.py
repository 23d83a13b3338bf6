"""Asking with the request that the shop's own script sends, which is usually answered in JSON."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Literal, Self
from urllib.parse import quote, urlsplit

from msgspec.structs import replace
from scrapy.http import Request, TextResponse

from shopbot_scrapy.searching.request_way import Endpoint, Paging, RequestWay
from shopbot_scrapy.searching.template import UrlTemplate, words_pattern
from shopbot_scrapy.searching.way import Question, Reader, Way, WebAddress

PAGE_SLOT = "{page}"
_WORDS_SLOT = re.compile(r"\{q((?:\|(?:url|json))+)\}")
_ESCAPES: dict[str, Callable[[str], str]] = {
    "url": lambda text: quote(text, safe=""),
    "json": lambda text: json.dumps(text)[1:-1],
}
_COUNTER = re.compile(
    r"""(?P<name>(?:(?<![a-z_])|(?<=%22))
        (?:(?:current_?)?page(?:_?(?:no|num|number|index))?|p|(?P<offset>offset|from|skip|start(?:_?index)?))
        (?:"?\s*[:=]\s*"?|%22%3A))
        [01]\b""",
    re.IGNORECASE | re.VERBOSE,
)
_WORDS_MEMBER = re.compile(r'"\w+"\s*:\s*"\{q\|json\}"')


class Route(RequestWay, frozen=True, kw_only=True, tag="route"):
    """`url` and `body` have slots: `{page}`, and the words with their escapes in order, as in `{q|json|url}`."""

    url: WebAddress
    method: Literal["GET", "POST"] = "GET"
    headers: dict[str, str] = {}
    body: str = ""
    shown_at: UrlTemplate | None = None
    """The page on which a person sees the same results."""

    @classmethod
    def proposals(cls, home: TextResponse) -> Iterator[tuple[Way, Reader | None]]:
        from shopbot_scrapy.searching.platforms import platform_routes  # which builds on this module

        return platform_routes(home)

    @classmethod
    def from_example(cls, request: Request, words: str, headers: Mapping[str, str]) -> Self | None:
        """The route that gives `request` for `words`; None if they are not in it."""
        origin = "{0.scheme}://{0.netloc}".format(urlsplit(request.url))
        body = request.body.decode(errors="replace")
        url = origin + _with_slots(request.url.removeprefix(origin), words, in_json=False)
        body = _with_slots(body, words, in_json=body.lstrip().startswith(("{", "[")))
        if not _WORDS_SLOT.search(url + body):
            return None
        return cls(url=url, method="POST" if request.method == "POST" else "GET", headers=dict(headers), body=body)

    def request(self, question: Question, page: int = 1, session: TextResponse | None = None) -> Request:
        url, body = (self._filled(template, question.words, page) for template in (self.url, self.body))
        return Request(self._at_page(url, page), method=self.method, headers=self.headers, body=body)

    @property
    def endpoint(self) -> Endpoint:
        return Endpoint(self.method, self.url)

    def describe(self) -> str:
        return f"the route {self.method} {self.url}"

    def address_for_people(self, question: Question, response: TextResponse) -> str:
        return self.shown_at.address(question.words) if self.shown_at else response.url

    def paged_variants(self, page_size: int) -> Iterator[Self]:
        if self.paging:
            return
        for part in ("body", "url"):
            text = getattr(self, part)
            if counter := _COUNTER.search(text):
                step = page_size if counter["offset"] else 1
                paging = Paging(parameter=None, first=int(counter[0][-1]), step=step, page_size=page_size)
                yield replace(self, paging=paging, **{part: text.replace(counter[0], counter["name"] + PAGE_SLOT)})
        for variant in super().paged_variants(page_size):
            yield variant._counting_in_body() if _WORDS_MEMBER.search(self.body) else variant

    def _counting_in_body(self) -> Self:
        """The paging parameter as a member beside the words."""
        assert self.paging
        member = f'"{self.paging.parameter}":{PAGE_SLOT},'
        body = _WORDS_MEMBER.sub(lambda words: member + words[0], self.body, count=1)
        return replace(self, body=body, paging=replace(self.paging, parameter=None))

    def _filled(self, template: str, words: str, page: int) -> str:
        def escaped(slot: re.Match[str]) -> str:
            text = words
            for escape in slot[1].split("|")[1:]:
                text = _ESCAPES[escape](text)
            return text

        if self.paging:
            template = template.replace(PAGE_SLOT, str(self.paging.value(page)))
        return _WORDS_SLOT.sub(escaped, template)


def _with_slots(text: str, words: str, in_json: bool) -> str:
    """What stands just before the words tells how many layers of quoting they are in."""

    def slot(found: re.Match[str]) -> str:
        before, after = text[: found.start()], text[found.end() :]
        if after.startswith(("=", '":')):  # a name that happens to be the same word
            return found[0]
        if not in_json:
            return "{q|json|url}" if before.endswith(("%22", '"')) else "{q|url}"
        if before.endswith("="):
            return "{q|url}"
        return "{q|json|json}" if before.endswith('\\"') else "{q|json}"

    if in_json:
        text = text.replace(_ESCAPES["json"](words), words)
    return words_pattern(words).sub(slot, text)
