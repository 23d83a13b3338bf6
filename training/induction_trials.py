"""Turns labelled result pages into trials for induction, most of them harder than the pages as saved.

Tuning soon reads every saved page right, and then teaches nothing. So each site is also learned with its query
withheld, with its markup's names scrambled, with its words scrambled too, and from a page that is cut down to one hit
or three.
"""

import json
import lzma
import re
import runpy
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from itemadapter import ItemAdapter
from lxml import etree
from scrapy.http import HtmlResponse

from shopbot_scrapy.errors import InductionError
from shopbot_scrapy.induction.learner import Sample, induce
from shopbot_scrapy.reading.pages.page import base_url_of, tree_of
from shopbot_scrapy.reading.results.wrapper import Wrapper

Page = dict[str, Any]
"""With `url`, `query`, `html` and the labelled `records`."""
Site = dict[str, Any]

FEW_HITS = {"one hit": 1, "three hits": 3}
WELL_READ = 0.9
WORD = re.compile(r"[A-Za-zÀ-žА-я]{4,}")
LABELS = ("alt", "title", "aria-label")
NAMES = re.compile(r"""(\s(?:class|id|data-(?:test|qa|auto|cy|component)[\w-]*)=)("[^"]*"|'[^']*')""")
RECORDED_HITS = range(2, 7)  # more would run over a page


class Trial(NamedTuple):
    site: str
    protocol: str
    domain: str
    sample: Page
    test: Page


class Scorer:
    """The evaluation's own judgement of what is right."""

    def __init__(self, script: Path) -> None:
        self._functions = runpy.run_path(str(script))
        self.same_link, self.same_text = self._functions["same_link"], self._functions["same_text"]

    def f1(self, wrapper: Wrapper, page: Page) -> float:
        query, response = sample_of(page)
        tally: Counter[str] = Counter()
        offers = [ItemAdapter(offer).asdict() for offer in wrapper.extract(response, query)]
        self._functions["compare"](offers, page["records"], tally)
        return self._functions["f1"](tally)


def sample_of(page: Page) -> Sample:
    return page["query"], HtmlResponse(page["url"], body=page["html"].encode(errors="replace"), encoding="utf-8")


def saved_sites(folder: Path) -> Iterator[Site]:
    for name, domain in (("results", "general"), ("jobs", "jobs")):
        for path in sorted(folder.glob(f"{name}*.jsonl.xz")):
            for site in map(json.loads, lzma.decompress(path.read_bytes()).splitlines()):
                pages = [page for page in site["pages"] if page["records"]]
                yield {"site": site["site"], "domain": domain, "pages": pages}


def recorded_sites(folder: Path) -> Iterator[Site]:
    for path in sorted(folder.glob("*.json.xz")):
        recording = json.loads(lzma.decompress(path.read_bytes()))
        url = recording["origin"] + recording["search"]["path"]
        pages = [
            {"url": url, "query": query, "html": search["html"], "records": search["truth"]}
            for query, search in recording["searches"].items()
            if search["html"] and len(search["truth"]) in RECORDED_HITS
        ]
        if pages:
            yield {"site": recording["platform"], "domain": "general", "pages": pages[:2]}


def trials_of(site: Site, scorer: Scorer) -> Iterator[Trial]:
    """Each learns from one page, and is tested on another where the site has one."""
    sample, test = site["pages"][0], site["pages"][-1]
    pairs = {"as saved": (sample, test), "scrambled": (scrambled(sample), scrambled(test))}
    pairs["unknown words"] = (scrambled(in_unknown_words(sample)), scrambled(in_unknown_words(test)))
    if sample["query"]:
        pairs["no query"] = (sample | {"query": None}, test)
    if wrapper := right_wrapper(sample, site["domain"], scorer):
        pairs |= {name: (cut_down(sample, hits, wrapper, scorer), test) for name, hits in FEW_HITS.items()}
    yield from (Trial(site["site"], name, site["domain"], *pair) for name, pair in pairs.items())


def scrambled(page: Page) -> Page:
    """As a build tool leaves it: the same names stay the same, and none means anything."""

    def hashed(match: re.Match[str]) -> str:
        names = " ".join(f"x{zlib.crc32(name.encode()):08x}7" for name in match[2][1:-1].split())
        return f'{match[1]}"{names}"'

    return page | {"html": NAMES.sub(hashed, page["html"])}


def in_unknown_words(page: Page) -> Page:
    """As if in a language that the vocabulary lacks: every word longer than a currency sign is spelled backwards."""

    def backwards(text: str | None) -> str | None:
        return text and WORD.sub(lambda word: word[0][::-1], text)

    root = tree_of(sample_of(page)[1])
    for element in root.iter("*"):
        element.tail = backwards(element.tail)
        element.text = element.text if element.tag == "script" else backwards(element.text)
        element.attrib.update({name: backwards(element.get(name)) for name in LABELS if element.get(name)})
    records = [record | {"title": backwards(record["title"])} for record in page["records"]]
    html = etree.tostring(root, method="html", encoding="unicode")
    return page | {"html": html, "query": backwards(page["query"]), "records": records}


def right_wrapper(page: Page, domain: str, scorer: Scorer) -> Wrapper | None:
    try:
        wrapper = induce([sample_of(page)], domain=domain)
    except InductionError:
        return None
    return wrapper if not wrapper.run_on and scorer.f1(wrapper, page) >= WELL_READ else None


def cut_down(page: Page, hits: int, wrapper: Wrapper, scorer: Scorer) -> Page:
    """The page with only its first few results. The wrapper says where the others stand."""
    _, response = sample_of(page)
    records = wrapper.records_in(response)
    holdings = Counter(holder for record in records for holder in record.iterancestors())
    root, kept = records[0].getroottree(), []
    for record in records:
        offer = wrapper.read(record, base_url_of(response))
        labels = [label for label in page["records"] if offer and scorer.same_link(offer.url, label["url"])]
        if labels and len(kept) < hits:
            kept.append(labels[0])
            continue
        tile = [record, *(holder for holder in record.iterancestors() if holdings[holder] == 1)][-1]
        if (parent := tile.getparent()) is not None:
            parent.remove(tile)
    return page | {"html": etree.tostring(root, method="html", encoding="unicode"), "records": kept}
