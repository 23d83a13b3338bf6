"""Feeds that are written in the spider's order, with shop text that stays text."""

import codecs
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, Self

import msgspec
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exporters import BaseItemExporter, CsvItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import FileFeedStorage

from shopbot_scrapy.crawling.spider import BaseSpider
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.storage.files import write_output
from shopbot_scrapy.text import spreadsheet_cell

_IN_MEMORY_BYTES = 2**21


class Arranged(BaseItemExporter):
    """Holds a search's items back until the crawl ends, since the cheapest may come last."""

    _spider: BaseSpider | None = None
    _held: list[Any]

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        exporter = cls(*args, **kwargs)
        exporter._spider = crawler.spider if isinstance(crawler.spider, BaseSpider) else None
        return exporter

    def start_exporting(self) -> None:
        self._held = []
        self.begin()

    def export_item(self, item: Any) -> None:
        if self._spider and self._spider.is_streaming:
            with self._reporting_failure():
                self.write(item)
        else:
            self._held.append(item)

    def finish_exporting(self) -> None:
        with self._reporting_failure():
            for item in self._in_order():
                self.write(item)
            self.end()

    def begin(self) -> None:
        super().start_exporting()

    def write(self, item: Any) -> None:
        super().export_item(item)  # type: ignore[safe-super]

    def end(self) -> None:
        super().finish_exporting()

    def _in_order(self) -> list[Any]:
        return self._spider.arrange(self._held) if self._spider else self._held

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        """Scrapy would only log it, and store a feed with items missing."""
        try:
            yield
        except (OSError, StorageError) as error:
            if not self._spider:
                raise
            self._spider.withholds_feeds = True
            self._spider.listener.lose_output(f"cannot write the feed: {error}")


class JsonLinesExporter(Arranged):
    """msgspec is many times quicker than Scrapy's encoder."""

    def __init__(self, file: IO[bytes], **options: Any) -> None:
        super().__init__(dont_fail=True, **options)
        self._file = codecs.getwriter(self.encoding or "utf-8")(file)

    def write(self, item: Any) -> None:
        self._file.write(self._as_json(item) + "\n")

    def _as_json(self, item: Any, indent: int = 0) -> str:
        values = item if self.fields_to_export is None else dict(self.get_serialized_fields(item))
        return msgspec.json.format(msgspec.json.encode(values), indent=indent).decode()


class JsonExporter(JsonLinesExporter):
    """One item to a line, or indented if the feed asks for it."""

    _is_empty = True

    def begin(self) -> None:
        self._file.write("[")

    def write(self, item: Any) -> None:
        self._file.write(("\n" if self._is_empty else ",\n") + self._as_json(item, self.indent or 0))
        self._is_empty = False

    def end(self) -> None:
        self._file.write("]" if self._is_empty else "\n]")


class XmlExporter(Arranged, XmlItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        """A shop's name for a specification is text, and would make no valid tag."""
        if name == "specs" and isinstance(value, dict):
            return [{"name": key, "value": own} for key, own in value.items()]
        return super().serialize_field(field, name, value)


class CsvExporter(Arranged, CsvItemExporter):
    """In a search's feed, each attribute of the offers, such as a posting's company, also has a column of its own."""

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
        return SpooledTemporaryFile(_IN_MEMORY_BYTES)

    def store(self, file: IO[bytes]) -> None:
        own = self._spider if isinstance(self._spider, BaseSpider) else None
        with file:
            if not (own and own.withholds_feeds):
                file.seek(0)
                (own.write_output if own else write_output)(Path(self.path), file, append=self.write_mode == "ab")
