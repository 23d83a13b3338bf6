"""A recording: the traffic of some runs, and what ShopBot knew of their shops when each began.

    DIR/001-learn/traffic.json    each request, and the status and headers of its answer
    DIR/001-learn/pages/0001.html each answer's body
    DIR/001-learn/learned/        a state folder with those shops alone

Scrapy's HTTP cache will not do. It loads pickles, which can run code, and a recording is meant to be sent to others.
It also keeps request headers, one answer for each request, and no failures.
"""

import mimetypes
from collections import defaultdict
from itertools import count
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Outcome
from shopbot_scrapy.storage.files import read_file, write_atomically
from shopbot_scrapy.storage.learned import LearnedShops

_INDEX = "traffic.json"

RequestKey = tuple[str, str, str]


class Exchange(Struct, kw_only=True, omit_defaults=True):
    """A request, and either its answer or its failure."""

    method: str
    url: str
    body: str = ""
    status: int | None = None
    headers: dict[str, list[str]] = {}
    page: Annotated[str, Meta(pattern=r"^\d+\.\w+$")] | None = None
    failure: tuple[Outcome, str] | None = None

    @property
    def key(self) -> RequestKey:
        return self.method, self.url, self.body


class Traffic(Struct, kw_only=True):
    version: Literal[1] = 1
    recorded_at: float
    exchanges: list[Exchange] = []


class RecordedRun:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.learned = LearnedShops(folder / "learned")
        self._page_numbers = count(1)

    @classmethod
    def begin(cls, recording: Path, spider: str) -> Self:
        """After those that the recording has already."""
        number = max((run.number for run in map(cls, _run_folders(recording, "*"))), default=0) + 1
        run = cls(recording / f"{number:03}-{spider}")
        try:
            run.learned.folder.mkdir(parents=True)
        except OSError as error:
            raise WrongCallError(f"cannot record in {recording}: {error.strerror}") from None
        return run

    @property
    def number(self) -> int:
        return int(self.folder.name.partition("-")[0])

    def save_page(self, body: bytes, content_type: str) -> str:
        suffix = mimetypes.guess_extension(content_type.partition(";")[0].strip()) or ".bin"
        name = f"{next(self._page_numbers):04}{suffix if suffix[1:].isalnum() else '.bin'}"
        write_atomically(self.folder / "pages" / name, body)
        return name

    def load_page(self, name: str) -> bytes:
        return read_file(self.folder / "pages" / name)

    def save_traffic(self, traffic: Traffic) -> None:
        write_atomically(self.folder / _INDEX, msgspec.json.format(msgspec.json.encode(traffic)) + b"\n")

    def load_traffic(self) -> Traffic:
        try:
            return msgspec.json.decode((self.folder / _INDEX).read_text(encoding="utf-8-sig"), type=Traffic)
        except (OSError, ValueError) as error:
            raise WrongCallError(f"cannot replay {self.folder / _INDEX}: {error}") from None


Answers = dict[RequestKey, tuple[RecordedRun, list[Exchange]]]


def finished_runs(recording: Path, spider: str) -> list[RecordedRun]:
    """Oldest first, and at least one."""
    runs = [RecordedRun(folder) for folder in _run_folders(recording, spider) if (folder / _INDEX).is_file()]
    if not runs:
        raise WrongCallError(f"{recording} has no recording of `{spider}`; make one with --record")
    return sorted(runs, key=lambda run: run.number)


def answers_in(runs: list[RecordedRun]) -> Answers:
    """For each request, its answers in order, from the latest run that sent it."""
    answers: Answers = {}
    for run in runs:
        by_request = defaultdict(list)
        for exchange in run.load_traffic().exchanges:
            by_request[exchange.key].append(exchange)
        answers |= {key: (run, exchanges) for key, exchanges in by_request.items()}
    return answers


def _run_folders(recording: Path, spider: str) -> list[Path]:
    return [path for path in recording.glob(f"[0-9]*-{spider}") if path.name.partition("-")[0].isdecimal()]
