"""What all of a crawl's agents share: the page budget, where they have been, and where not to go again."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from shopbot_scrapy.scouting.page import Page

MAX_PATH_STEPS = 12
MAX_HOST_FAILURES = 3
HOST_PATIENCE = 200
PATTERN_PATIENCE = 12

_VARIABLE_PART = re.compile(r"\d+|(?<==)[^&]+")


class _Place(NamedTuple):
    host: str
    pattern: str
    """The address without its numbers and its parameters' values: all the days of a calendar share one."""
    steps: int


class CrawlScope:
    """A host or a pattern of addresses is closed once it has given nothing so many times in a row."""

    def __init__(self, keywords: Sequence[str], budget: int) -> None:
        self.keywords = keywords
        self.budget = budget
        self._claimed: set[str] = set()
        self._hosts: set[str] = set()
        self._contents: set[int] = set()
        self._failures: Counter[str] = Counter()
        self._barren_hosts: Counter[str] = Counter()
        self._barren_patterns: Counter[str] = Counter()

    @property
    def is_spent(self) -> bool:
        return len(self._claimed) >= self.budget

    def is_open(self, url: str) -> bool:
        if url in self._claimed:
            return False
        place = _place_of(url)
        return (
            place.steps <= MAX_PATH_STEPS
            and self._failures[place.host] < MAX_HOST_FAILURES
            and self._barren_hosts[place.host] < HOST_PATIENCE
            and self._barren_patterns[place.pattern] < PATTERN_PATIENCE
        )

    def is_on_new_host(self, url: str) -> bool:
        return _place_of(url).host not in self._hosts

    def claim(self, url: str) -> bool:
        """Pay for one request, if the address is open and the budget allows. No address is granted twice."""
        if self.is_spent or not self.is_open(url):
            return False
        self._claimed.add(url)
        self._hosts.add(_place_of(url).host)
        return True

    def admit(self, page: Page) -> bool:
        """Whether the page is new. One that differs from an earlier one only in its numbers is not."""
        content = hash(frozenset(word for word in page.counts if word in self.keywords or not word.isdigit()))
        is_new = content not in self._contents
        self._contents.add(content)
        return is_new

    def record(self, url: str, *, fruitful: bool, host_failed: bool) -> None:
        host, pattern, _ = _place_of(url)
        self._failures[host] = self._failures[host] + 1 if host_failed else 0
        if fruitful:
            del self._barren_hosts[host], self._barren_patterns[pattern]
        else:
            self._barren_hosts[host] += 1
            self._barren_patterns[pattern] += 1


@lru_cache(maxsize=2**14)
def _place_of(url: str) -> _Place:
    parts = urlsplit(url)
    pattern = parts.netloc + _VARIABLE_PART.sub("#", f"{parts.path}?{parts.query}")
    return _Place(parts.netloc, pattern, parts.path.count("/"))
