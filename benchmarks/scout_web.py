"""A small web of real text for the scout's benchmark: Debian's HTML manuals, spread over loopback hosts.

Each chapter lives on one host, and each host has its own delay. A page keeps its text and its links into the manuals.
Links to anywhere else are removed, so the crawler can ask for nothing but these hosts.
"""

import re
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from random import Random
from urllib.parse import urljoin, urlsplit

from lxml import etree, html

from shopbot_scrapy.demo.server import serve
from shopbot_scrapy.demo.site import NOT_FOUND, Call, Reply

MANUALS = {
    "python": "python3.11/html",
    "postgresql": "postgresql-doc-15/html",
    "apache": "apache2-doc/manual/en",
    "django": "python-django-doc/html",
    "sqlite": "sqlite3",
}
PACKAGES = "python3.11-doc postgresql-doc-15 apache2-doc python-django-doc sqlite3-doc"
DELAYS = (0.05, 0.15, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75)
TIMEOUT = 0.8
"""The delays are uniform up to this, as the paper assumes when it equates the two cost models."""
SEED_DISTANCE = 3

_HOST_MARK = re.compile(r"http://host-(\d)\.invalid/")
_CHAPTER = re.compile(r"[^-_.]*")


class Manuals:
    """Pages and their links, by path: "/python/library/re.html"."""

    def __init__(self, doc_folder: Path) -> None:
        files = {}
        for name, folder in MANUALS.items():
            root = doc_folder / folder
            if not root.is_dir():
                raise SystemExit(f"{root} is missing; run: apt-get install {PACKAGES}")
            files |= {f"/{name}/{file.relative_to(root)}": file for file in sorted(root.rglob("*.html"))}
        self.pages = dict.fromkeys(files, "")
        self.linked_from: defaultdict[str, set[str]] = defaultdict(set)
        for path, file in files.items():
            self.pages[path] = self._relinked(path, html.fromstring(file.read_bytes()))

    def seeds(self, relevant: set[str], count: int, random: Random) -> list[str]:
        """Pages drawn from those that are two or three links away from the nearest relevant page."""
        rings = [relevant]
        for _ in range(SEED_DISTANCE):
            rings.append({source for path in rings[-1] for source in self.linked_from[path]}.difference(*rings))
        return random.sample(sorted(set().union(*rings[2:])), count)

    def _relinked(self, path: str, root: html.HtmlElement) -> str:
        etree.strip_elements(root, "script", "style", "svg", "meta", "link", "base", "iframe", "frame", with_tail=False)
        etree.strip_tags(root, "span")
        for link in root.iter("a", "area"):
            target = urlsplit(urljoin(path, link.get("href", "")))
            page = target.path + "index.html" * target.path.endswith("/")
            link.attrib.clear()
            if not target.scheme and not target.netloc and page in self.pages and page != path:
                link.set("href", f"http://host-{host_of(page)}.invalid{page}")
                self.linked_from[page].add(path)
        return html.tostring(root, encoding="unicode")


def host_of(path: str) -> int:
    """A chapter is the files of one folder whose names begin with the same word."""
    folder, _, name = path.rpartition("/")
    return zlib.crc32(f"{folder}/{_CHAPTER.findall(name)[0]}".encode()) % len(DELAYS)


def served(page: str, homes: list[str]) -> str:
    return _HOST_MARK.sub(lambda mark: homes[int(mark[1])], page)


@contextmanager
def hosted(manuals: Manuals) -> Iterator[list[str]]:
    """Serve the manuals, and yield the hosts' home addresses."""
    homes: list[str] = []

    def answer(delay: float, call: Call) -> Reply:
        time.sleep(delay)
        page = manuals.pages.get(call.path)
        return Reply(served(page, homes)) if page else NOT_FOUND

    with ExitStack() as running:
        homes += [running.enter_context(serve(partial(answer, delay))) for delay in DELAYS]
        yield homes
