"""A shop's address: what a person may type for it, its name, and which pages belong to it."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import SplitResult, urljoin, urlsplit

from w3lib.url import safe_url_string

from shopbot_scrapy.errors import WrongCallError

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_ADDRESS_LENGTH = 2000
_LONGEST_NAME = 80
_HOST = re.compile(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:]+")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(/|$))", re.IGNORECASE)
_SERVED_WITHOUT_TLS = re.compile(r"(localhost|[\d.]+|\[.*\]|[^/]+:(?!443\b)\d+)([:/]|$)", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?:(?<=//)|^(?!.*//)).*@")
_TRACKING = re.compile(r"(?<=[?&])(?:utm_\w+|\w{0,4}clid|srsltid|mc_[ce]id)=[^&]*&?")
_ADDRESS = re.compile(r"[\"'<]?(https?://|www\.|([\w-]+\.)+[a-z]{2,}(:\d+)?/|[\w.]+:\d{2,5}/)\S+", re.IGNORECASE)


def is_address(typed: str) -> bool:
    """Whether a query is a web address rather than words.

    >>> [is_address(typed) for typed in ("https://shop.example/1", "shop.example/kettle", "node.js", "1.5/2 l")]
    [True, True, False, False]
    """
    return bool(_ADDRESS.fullmatch(typed.strip()))


def web_address(typed: str) -> str:
    """The URL that a person means. With no scheme it is https, but for IP addresses, localhost and odd ports."""
    text = typed.strip().strip("\"'<>")
    if len(text) > MAX_ADDRESS_LENGTH:
        raise WrongCallError(f"an address can have at most {MAX_ADDRESS_LENGTH} characters")
    if not _HAS_SCHEME.match(text):
        text = text.removeprefix("//")
        text = f"{'http' if _SERVED_WITHOUT_TLS.match(text) else 'https'}://{text}"
    try:
        parts = urlsplit(safe_url_string(text))
        usable = parts.scheme in ("http", "https") and _HOST.fullmatch(parts.hostname or "") and parts.port != 0
    except ValueError:
        usable = False
    if usable and parts.username is not None:
        raise WrongCallError("that is not a web address, since it has a user or a password; give those with `--user`")
    if not usable:
        raise WrongCallError(
            f"{_CREDENTIALS.sub('…@', typed.strip())!r} is not a web address; write one like https://shop.example/"
        )
    return parts._replace(netloc=parts.netloc.lower(), path=parts.path or "/").geturl()


def without_tracking(url: str) -> str:
    return _TRACKING.sub("", url).rstrip("?&")


@dataclass(frozen=True)
class Site:
    home: str

    @classmethod
    def at(cls, typed: str) -> Self:
        return cls(without_tracking(web_address(typed).partition("#")[0]))

    @classmethod
    def around(cls, page: str, links: Iterable[str]) -> Self:
        """At the outermost folder round the page that its links lead into, as its logo's does; else the host's root."""
        above = [folder for link in links if page.startswith(folder := urljoin(link, "."))]
        return cls(min(above, key=len, default=urljoin(page, "/")))

    @cached_property
    def name(self) -> str:
        """Fit for a file name, and different for shops on one host with different ports or paths."""
        parts = urlsplit(self.home)
        path = parts.path.strip("/")
        host = _host(parts).replace(":", "-")
        name = "_".join(filter(None, (host, *path.split("/"))))
        if not parts.query and len(name) <= _LONGEST_NAME and re.fullmatch(r"[a-z0-9][a-z0-9./-]*", host + path):
            return name
        digest = hashlib.sha256(f"{name} {path}?{parts.query}".encode()).hexdigest()[:8]
        return f"{re.sub(r'[^a-z0-9.]+', '-', name.lower())[:_LONGEST_NAME].strip('-.')}-{digest}"

    def moved_to(self, url: str) -> "Site":
        """The site whose home page redirects to `url`. Only a move to another host counts."""
        return self if self.hosts(url) else Site(urljoin(url, "/"))

    def hosts(self, url: str) -> bool:
        """Whether the URL is on the shop's host and port, with or without "www."."""
        return _host(urlsplit(url)) == _host(urlsplit(self.home))

    def holds(self, url: str) -> bool:
        """Whether the URL is also under the home page's folder, so that it cannot be a neighbouring shop's."""
        path = urlsplit(self.home).path
        folder, _, last = path.rpartition("/")
        folder = folder if "." in last or not last else path
        return self.hosts(url) and f"{urlsplit(url).path}/".startswith(f"{folder}/")

    def extent(self, links: Iterable[str]) -> "Site":
        """The innermost folder round the home page that holds most of that page's links."""
        extent, links = self, list(filter(self.hosts, links))
        while urlsplit(extent.home).path != "/" and 2 * sum(map(extent.holds, links)) < len(links):
            extent = Site(urljoin(extent.home.partition("?")[0].rstrip("/"), "."))
        return extent

    def is_related_to(self, url: str) -> bool:
        """Whether the URL is on the shop's host or on a sister host, such as search.shop.example."""
        if self.hosts(url):
            return True
        ours, theirs = (_public_suffixes()(address).top_domain_under_public_suffix for address in (self.home, url))
        return bool(ours) and ours == theirs


def _host(parts: SplitResult) -> str:
    return parts.netloc.lower().removeprefix("www.").removesuffix(":80").removesuffix(":443")


@cache
def _public_suffixes() -> "TLDExtract":
    from tldextract import TLDExtract

    return TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
