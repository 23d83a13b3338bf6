"""A person's file of home pages: one address a line."""

import re
from dataclasses import dataclass
from pathlib import Path

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.searching.site import Site

MAX_MEGABYTES = 5
_ONE_ADDRESS = re.compile(r"(?=.*[.:])[^\s,;]+")
_COMMENT = re.compile(r"(^|\s)#.*")


@dataclass(frozen=True)
class Homes:
    sites: list[Site]
    mistakes: list[str]
    """A message for each line that is no address."""


def read_homes(path: Path) -> Homes:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 2**20:
            raise WrongCallError(f"{path} is larger than {MAX_MEGABYTES} MB")
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise WrongCallError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise WrongCallError(f"{path} is not UTF-8; save it as UTF-8") from None
    sites: dict[str, Site] = {}
    mistakes = []
    for number, line in enumerate(lines, 1):
        # A spreadsheet's one column comes with separators after it.
        if address := _COMMENT.sub("", line).strip().rstrip(",; \t"):
            try:
                site = _site_at(address)
                sites.setdefault(site.name, site)
            except WrongCallError as error:
                mistakes.append(f"{path}, line {number}: {error}")
    if not sites:
        raise WrongCallError(mistakes[0] if mistakes else f"{path} lists no address")
    return Homes(list(sites.values()), mistakes)


def _site_at(address: str) -> Site:
    """Stricter than for a typed address, or a heading would pass for a host and a second column for a path."""
    site = Site.at(address)
    if not _ONE_ADDRESS.fullmatch(address):
        raise WrongCallError(f"{address!r} is not one web address; write one like https://shop.example/ on each line")
    return site
