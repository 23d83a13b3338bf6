"""The Scrapy add-on that puts ShopBot's components beside a user's. One that they name keeps their order, or None."""

import os
import sys
from collections.abc import Mapping
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

_DOWNLOADER_MIDDLEWARES = {
    "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
    "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
    "shopbot_scrapy.crawling.start.StartMiddleware": 0,
    "shopbot_scrapy.crawling.politeness.PolitenessMiddleware": 100,
    "shopbot_scrapy.crawling.recording.RecordingMiddleware": 755,
    "shopbot_scrapy.crawling.replay.ReplayMiddleware": 755,
    "shopbot_scrapy.crawling.guard.AddressGuardMiddleware": 760,
}
FEED_EXPORTERS = {
    "json": "shopbot_scrapy.crawling.feeds.JsonExporter",
    **dict.fromkeys(("jsonlines", "jsonl", "jl"), "shopbot_scrapy.crawling.feeds.JsonLinesExporter"),
    "csv": "shopbot_scrapy.crawling.feeds.CsvExporter",
    "xml": "shopbot_scrapy.crawling.feeds.XmlExporter",
    "xlsx": "shopbot_scrapy.catalogues.formats.XlsxExporter",
    "zyte": "shopbot_scrapy.catalogues.formats.ZyteExporter",
    "merchant": "shopbot_scrapy.catalogues.formats.MerchantExporter",
}
_BY_SCHEME_OR_FORMAT = {
    "DOWNLOAD_HANDLERS": {
        **dict.fromkeys(("http", "https"), "shopbot_scrapy.crawling.handler.DownloadHandler"),
        **dict.fromkeys(("file", "data", "ftp", "s3")),
    },
    "FEED_STORAGES": dict.fromkeys(("", "file"), "shopbot_scrapy.crawling.feeds.ReportingFileStorage"),
    "FEED_EXPORTERS": FEED_EXPORTERS,
}
_SERVERS = (".TelnetConsole", ".RemoteControl")


class Addon:
    def __init__(self, pipelines: Mapping[type, int]) -> None:
        self._pipelines = pipelines

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(getattr(crawler.spidercls, "offer_pipelines", {}))  # a user's own spider has none

    def update_settings(self, settings: Settings) -> None:
        for path, order in _DOWNLOADER_MIDDLEWARES.items():
            settings.setdefault_in_component_priority_dict("DOWNLOADER_MIDDLEWARES", load_object(path), order)
        for pipeline, order in self._pipelines.items():
            settings.setdefault_in_component_priority_dict("ITEM_PIPELINES", pipeline, order)
        for name, ours in _BY_SCHEME_OR_FORMAT.items():
            settings[name].setdict(ours, "addon")
        # Scrapy imports an extension even to switch it off in EXTENSIONS, and these two are slow to import.
        extensions = {path: order for path, order in settings["EXTENSIONS_BASE"].items() if not path.endswith(_SERVERS)}
        settings.set("EXTENSIONS_BASE", extensions, "addon")
        # Or large responses to a user's own requests would make the engine back out, which is read as a closing.
        settings.set("SCRAPER_SLOT_MAX_ACTIVE_SIZE", sys.maxsize, "addon")
        # Or the first cookie makes tldextract download the public suffix list, blocking and with no timeout.
        os.environ.setdefault("TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS", "")
