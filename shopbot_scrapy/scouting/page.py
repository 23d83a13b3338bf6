"""A page as the scout sees it: a run of words, with links among them."""

import re
import sys
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from statistics import fmean
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from lxml import etree
from scrapy.http import TextResponse

from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.text import UNSPACED, fold, singular
from shopbot_scrapy.reading.pages.page import UNSHOWN_TAGS, Element, squeeze, tree_of
from shopbot_scrapy.ways.links import rearranges, safe_links

MAX_WORDS = 20_000
MAX_LINKS = 1000
MAX_TITLE_LENGTH = 200
NEARBY_WORDS = 12
NEARBY_WEIGHT = 0.5
TITLE_WEIGHT = 0.4
HALF_SATURATION_MENTIONS = 1
HALF_SATURATION_SHARE = 0.01

_WORD = re.compile(rf"[a-z]{{1,2}}-?\d+|[^\W\d_{UNSPACED}]+|\d+|[{UNSPACED}]")


class Anchor(NamedTuple):
    url: str
    start: int
    end: int
    """The link's own words are `page.words[start:end]`."""
    address_words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Page:
    url: str
    title: str
    words: Sequence[str]
    counts: Counter[str]
    anchors: Sequence[Anchor]

    def relevance(self, keywords: Sequence[str]) -> float:
        """From 0 to 1. Repeating a keyword adds less and less, and lacking one costs much."""
        title = words_in(self.title)
        strengths = [(1 - TITLE_WEIGHT) * self.prominence(word) + TITLE_WEIGHT * (word in title) for word in keywords]
        return fmean(strengths) * fmean(strength > 0 for strength in strengths)

    def prominence(self, word: str) -> float:
        mentions = self.counts[word]
        return mentions / (mentions + HALF_SATURATION_MENTIONS + HALF_SATURATION_SHARE * len(self.words))

    def cues(self, keywords: Sequence[str]) -> dict[str, tuple[float, ...]]:
        """For each address linked to, how near each keyword comes to a link there: 1 within it, 0 out of reach."""
        places: dict[str, list[int]] = {keyword: [] for keyword in keywords}
        for place, word in enumerate(self.words):
            if word in places:
                places[word].append(place)
        cues: dict[str, tuple[float, ...]] = {}
        for anchor in self.anchors:
            cue = tuple(1.0 if word in anchor.address_words else _nearness(anchor, places[word]) for word in keywords)
            cues[anchor.url] = tuple(map(max, cue, cues[anchor.url])) if anchor.url in cues else cue
        return cues


def _nearness(anchor: Anchor, places: list[int]) -> float:
    after = bisect_left(places, anchor.start)
    gap = NEARBY_WORDS
    if after < len(places):
        if places[after] < anchor.end:
            return 1.0
        gap = min(gap, places[after] - anchor.end)
    if after:
        gap = min(gap, anchor.start - places[after - 1] - 1)
    return NEARBY_WEIGHT * (1 - gap / NEARBY_WORDS)


def words_in(text: str) -> list[str]:
    """In one spelling, and without stop words.

    >>> words_in("The RTX4070 and S-30 Speakers")
    ['rtx', '4070', 's30', 'speaker']
    """
    words = (word for word in _WORD.findall(fold(text)) if word not in LEXICON.stop)
    return [sys.intern(singular(word.replace("-", ""))) for word in words]


def read_page(response: TextResponse, unsafe: Callable[[str], None] = lambda _: None) -> Page:
    """Its first MAX_WORDS words, and the first MAX_LINKS links among them that are safe to follow."""
    root = tree_of(response)
    links = (link for link in safe_links(response, unsafe) if not rearranges(link.url))
    urls = {link.element: link.url for link in islice(links, MAX_LINKS)}
    words: list[str] = []
    anchors = []
    for text, url in _passages(root, urls):
        start = len(words)
        words += words_in(text)[: MAX_WORDS - start]
        if url:
            anchors.append(Anchor(url, start, len(words), tuple(words_in(unquote(urlsplit(url).path)))))
        if len(words) == MAX_WORDS:
            break
    title = squeeze(root.findtext(".//title") or "")[:MAX_TITLE_LENGTH]
    return Page(response.url, title, words, Counter(words), anchors)


def _passages(root: Element, urls: dict[Element, str]) -> Iterator[tuple[str, str | None]]:
    """The shown text, cut at each link: a link's own text comes with its address."""
    pieces: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end", "comment"))
    for event, element in walk:
        if event != "start":
            if element in urls:
                yield " ".join(pieces), urls[element]
                pieces = []
            pieces.append(element.tail or "")
            continue
        if element in urls:
            yield " ".join(pieces), None
            pieces = []
        if element.tag in UNSHOWN_TAGS:
            walk.skip_subtree()
        else:
            pieces.append(element.text or element.get("alt", ""))
    yield " ".join(pieces), None
