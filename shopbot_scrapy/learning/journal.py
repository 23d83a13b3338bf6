"""Lets a repair that ran out of time resume: the next one is given the same answers at once, and goes on from there."""

from dataclasses import dataclass, field
from typing import cast

from scrapy.http import Request, TextResponse
from scrapy.http.headers import Headers
from scrapy.responsetypes import responsetypes
from scrapy.utils.request import fingerprint as request_fingerprint

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.storage.journals import Answer


@dataclass(eq=False)
class JournalledVisit(Visit):
    earlier: list[Answer] = field(default_factory=list)
    """Each serves once, so a page that is asked for twice is still seen twice."""
    answers: list[Answer] = field(default_factory=list)

    async def fetch(self, request: Request | str, accept: tuple[int, ...] = ()) -> TextResponse:
        request = Request(request) if isinstance(request, str) else request
        fingerprint = request_fingerprint(request)
        if answer := next((answer for answer in self.earlier if answer.fingerprint == fingerprint), None):
            self.earlier.remove(answer)
            self.answers.append(answer)
            return _response(answer, request)
        response = await super().fetch(request, accept)
        redirects = response.request.meta.get("redirect_urls", []) if response.request else []
        headers = {name: values for name, values in response.headers.items() if name != b"Set-Cookie"}
        self.answers.append(Answer(fingerprint, response.url, response.status, headers, response.body, redirects))
        return response


def _response(answer: Answer, request: Request) -> TextResponse:
    if answer.redirect_urls:
        request.meta["redirect_urls"] = answer.redirect_urls
    headers = Headers(answer.headers)
    kind = responsetypes.from_args(headers=headers, url=answer.url, body=answer.body)
    return cast(TextResponse, kind(answer.url, answer.status, headers, answer.body, request=request))
