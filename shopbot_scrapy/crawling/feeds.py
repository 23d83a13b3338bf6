"""Feeds that are written in the spider's order, with shop text that stays text."""

import codecs
import json
from dataclasses import asdict, fields
from io import BytesIO
from pathlib import Path
from typing import IO, Any, Self

import msgspec
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FileFeedStorage

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.files import write_output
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
        for item in self._in_order():
            super().export_item(item)  # type: ignore[safe-super]
        super().finish_exporting()

    def _in_order(self) -> list[Any]:
        return self._spider.arrange(self._held) if isinstance(self._spider, BaseSpider) else self._held


class JsonExporter(_Arranged):
    """One item to a line, or indented if the feed asks for it. msgspec is many times quicker than Scrapy's encoder."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = codecs.getwriter(self.encoding or "utf-8")(file)

    def finish_exporting(self) -> None:
        self._file.write("[")
        for number, item in enumerate(self._in_order()):
            self._file.write((",\n" if number else "\n") + self._as_json(item, self.indent or 0))
        self._file.write("\n]" if self._held else "]")

    def _as_json(self, item: Any, indent: int = 0) -> str:
        values = item if self.fields_to_export is None else dict(self.get_serialized_fields(item))
        return msgspec.json.format(msgspec.json.encode(values), indent=indent).decode()


class JsonLinesExporter(JsonExporter):
    def finish_exporting(self) -> None:
        for item in self._in_order():
            self._file.write(self._as_json(item) + "\n")


class XmlExporter(_Arranged, XmlItemExporter):
    pass


class CsvExporter(_Arranged, CsvItemExporter):
    """Each attribute of the offers, such as a posting's company, also has a column of its own."""

    def _in_order(self) -> list[Any]:
        items = super()._in_order()
        names = {name for item in items if isinstance(item, Offer) for name in item.attributes}
        own = sorted(names - {field.name for field in fields(Offer)})
        return [asdict(item) | {name: item.attributes.get(name) for name in own} for item in items] if own else items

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
        write = self._spider.write_output if isinstance(self._spider, BaseSpider) else write_output
        write(Path(self.path), file.read(), append=self.write_mode == "ab")
