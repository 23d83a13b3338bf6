"""What a caller and a job tell each other.

The shard goes out in the job's egg. Answers come back as marked lines in the job's log, which is the one file that
Scrapyd serves without being set up for it.
"""

import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from shopbot_scrapy.items import LearningReport, Offer, ShopReport
from shopbot_scrapy.storage.hosts import Host
from shopbot_scrapy.storage.shop_state import ShopState

SHARD_FILE = "shard.msgpack"

Report = TypeVar("Report", ShopReport, LearningReport)


class Shard(Struct, frozen=True):
    """One job's work: its spider's arguments, and what the caller knows of its shops and their hosts."""

    job: str
    arguments: dict[str, str]
    states: dict[str, ShopState]
    hosts: list[Host]


class Answer(Struct, Generic[Report], frozen=True, tag=True):
    """All that came of one shop. It arrives whole or not at all."""

    report: Report
    offers: list[Offer]
    changes: ShopState


class JobSummary(Struct, frozen=True, tag=True):
    """A job's last message."""

    hosts: list[Host]
    """Those that sent a new robots.txt or asked for a pause."""
    warnings: list[str]


def log_line(job: str, message: Answer[Report] | JobSummary) -> bytes:
    return b"\n" + _mark(job) + b64encode(zlib.compress(msgspec.msgpack.encode(message))) + b"\n"


class LogReader(Generic[Report]):
    """Picks a job's messages out of its log, which arrives in pieces that may end anywhere."""

    def __init__(self, job: str, report_type: type[Report]) -> None:
        self.offset = 0
        self._mark = _mark(job)
        self._unfinished = b""
        self._decoder = msgspec.msgpack.Decoder(Answer[report_type] | JobSummary)  # type: ignore[valid-type]

    def read(self, piece: bytes) -> Iterator[Answer[Report] | JobSummary]:
        self.offset += len(piece)
        *lines, self._unfinished = (self._unfinished + piece).split(b"\n")
        for line in lines:
            if line.startswith(self._mark):
                try:
                    yield self._decoder.decode(zlib.decompress(b64decode(line.removeprefix(self._mark))))
                except (ValueError, zlib.error):  # cut off, as by a full disk; its shop stays unanswered
                    continue


def _mark(job: str) -> bytes:
    """No shop knows the job's random name, so no text of a shop's in the log can pass for a message."""
    return f"shopbot {job} ".encode()
