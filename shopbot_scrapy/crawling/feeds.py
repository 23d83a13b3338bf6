"""Feeds that are written in the spider's order, with shop text that stays text."""

import json
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter, JsonItemExporter, JsonLinesItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FileFeedStorage

from shopbot_scrapy.crawling.errand import ErrandSpider
from shopbot_scrapy.text import spreadsheet_cell


class _Arranged(BaseItemExporter):
    """Holds the items back until the crawl ends, since the cheapest may come last."""

    _spider: Spider | None = None
    _held: list[Any]

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        exporter = cls(*args, **kwargs)
        exporter._spider = crawler.spider
        return exporter

    def start_exporting(self) -> None:
        self._held = []
        super().start_exporting()

    def export_item(self, item: Any) -> None:
        self._held.append(item)

    def finish_exporting(self) -> None:
        for item in self._spider.arrange(self._held) if isinstance(self._spider, ErrandSpider) else self._held:
            super().export_item(item)  # type: ignore[safe-super]
        super().finish_exporting()


class JsonExporter(_Arranged, JsonItemExporter):
    def start_exporting(self) -> None:
        self._held = []

    def finish_exporting(self) -> None:
        if not self._held:
            self.file.write(b"[]")
            return
        JsonItemExporter.start_exporting(self)
        super().finish_exporting()


class JsonLinesExporter(_Arranged, JsonLinesItemExporter):
    pass


class XmlExporter(_Arranged, XmlItemExporter):
    pass


class CsvExporter(_Arranged, CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        if isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, default=str) if value else ""
        return spreadsheet_cell(value) if isinstance(value, str) else value


class ReportingFileStorage(FileFeedStorage):
    """Writes the file in one go at the end, and makes a failure to do so the run's failure."""

    _spider: Spider

    def open(self, spider: Spider) -> IO[bytes]:
        self._spider = spider
        return BytesIO()

    def store(self, file: IO[bytes]) -> None:
        file.seek(0)
        try:
            with super().open(self._spider) as target:
                target.write(file.read())
        except OSError as error:
            if not isinstance(self._spider, ErrandSpider):
                raise
            self._spider.lost_output = True
            self._spider.warn(f"cannot write {Path(self.path)}: {error.strerror}")
