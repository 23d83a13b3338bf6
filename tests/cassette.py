"""Sends a crawl's requests through Betamax, to record a cassette or to replay one with no network."""

import lzma
from pathlib import Path

from betamax import Betamax
from betamax.serializers import JSONSerializer
from requests import Session
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.http import Headers
from scrapy.responsetypes import responsetypes

CASSETTES = Path(__file__).parent / "cassettes"
_UNDONE_BY_REQUESTS = ("content-encoding", "transfer-encoding", "content-length")


class Compressed(JSONSerializer):
    """A shop's pages are so alike that this makes a cassette over fifty times smaller."""

    name = "json.xz"
    stored_as_binary = True

    @staticmethod
    def generate_cassette_name(folder, name):
        return str(Path(folder, f"{name}.json.xz"))

    def serialize(self, cassette):
        return lzma.compress(super().serialize(cassette).encode())

    def deserialize(self, content):
        return super().deserialize(lzma.decompress(content).decode()) if content else {}


Betamax.register_serializer(Compressed)


def recorder(cassette, record):
    session = Session()
    session.trust_env = False
    return Betamax(session, cassette_library_dir=str(CASSETTES)).use_cassette(
        cassette,
        record="new_episodes" if record else "none",
        match_requests_on=["method", "uri", "body"],
        serialize_with=Compressed.name,
        allow_playback_repeats=True,
    )


class CassetteHandler(BaseDownloadHandler):
    """The setting CASSETTE names the cassette, and CASSETTE_RECORD lets it fetch and add what it lacks."""

    def __init__(self, crawler):
        super().__init__(crawler)
        self._recorder = recorder(crawler.settings["CASSETTE"], crawler.settings.getbool("CASSETTE_RECORD"))
        self._session = self._recorder.session
        self._recorder.start()

    async def download_request(self, request):
        headers = dict(request.headers.to_unicode_dict())
        self._session.cookies.clear()  # they are Scrapy's business, as redirects are
        answer = self._session.request(
            request.method, request.url, headers=headers, data=request.body, allow_redirects=False
        )
        headers = Headers({k: v for k, v in answer.headers.items() if k.lower() not in _UNDONE_BY_REQUESTS})
        kind = responsetypes.from_args(headers, request.url, body=answer.content)
        return kind(request.url, status=answer.status_code, headers=headers, body=answer.content)

    async def close(self):
        self._recorder.stop()


def through(cassette, record=False):
    """The options of `scrapy crawl` that put the cassette in the network's place."""
    handlers = f'{{"http": "{__name__}.CassetteHandler", "https": null}}'
    return "-s", f"DOWNLOAD_HANDLERS={handlers}", "-s", f"CASSETTE={cassette}", "-s", f"CASSETTE_RECORD={record}"
