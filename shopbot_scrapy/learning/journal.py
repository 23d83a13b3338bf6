"""Lets a repair that ran out of time resume: the next one is given the same answers at once, and goes on from there."""

import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, cast

import msgspec
from scrapy.http import Request, TextResponse
from scrapy.http.headers import Headers
from scrapy.responsetypes import responsetypes

from shopbot_scrapy.crawling.visit import Visit
from shopbot_scrapy.storage.database import transaction

KEPT_SECONDS = 24 * 3600


class Answer(NamedTuple):
    fingerprint: bytes
    url: str
    status: int
    headers: dict[bytes, list[bytes]]
    body: bytes
    redirect_urls: list[str]


@dataclass(eq=False)
class JournalledVisit(Visit):
    earlier: list[Answer] = field(default_factory=list)
    """Each serves once, so a page that is asked for twice is still seen twice."""
    answers: list[Answer] = field(default_factory=list)

    async def fetch(self, request: Request | str, accept: tuple[int, ...] = ()) -> TextResponse:
        request = Request(request) if isinstance(request, str) else request
        fingerprint = self.crawler.request_fingerprinter.fingerprint(request)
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


def load_journal(folder: Path, shop: str) -> list[Answer]:
    with transaction(folder) as database:
        query = "SELECT answers FROM repair_journals WHERE shop = ? AND started_at > ?"
        row = database.execute(query, [shop, time.time() - KEPT_SECONDS]).fetchone()
    return msgspec.msgpack.decode(zlib.decompress(row["answers"]), type=list[Answer]) if row else []


def save_journal(folder: Path, shop: str, answers: list[Answer]) -> None:
    """With no answers, the journal is removed."""
    with transaction(folder) as database:
        database.execute(
            "DELETE FROM repair_journals WHERE started_at <= ? OR shop = ?",
            [time.time() - KEPT_SECONDS, None if answers else shop],
        )
        if answers:
            database.execute(
                "INSERT INTO repair_journals VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET answers = excluded.answers",
                [shop, time.time(), zlib.compress(msgspec.msgpack.encode(answers), level=1)],
            )
