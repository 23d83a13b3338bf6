"""Shares shops out by host, and packs what a node needs for its share."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from shopbot_scrapy.cluster.egg import build_egg
from shopbot_scrapy.cluster.messages import SHARD_FILE, Shard
from shopbot_scrapy.domains.loader import SUFFIX
from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.storage.files import read_file
from shopbot_scrapy.storage.hosts import Host, load_hosts
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.shop_state import load_shop_state, own_files

Homes = dict[str, str]
"""From shops' names to their home pages."""

_SETTINGS_OF_THIS_MACHINE = ("SHOPBOT_LEARNED_DIR", "SHOPBOT_CHROMIUM", "LOG_FILE", "LOG_FILE_APPEND", "FEEDS")


def split_by_host(homes: Homes, parts: int) -> list[Homes]:
    """That many shares, as even as they can be while each host stays in one, where its rate limit holds."""
    by_host: defaultdict[str, Homes] = defaultdict(dict)
    for shop, home in homes.items():
        by_host[_host(home)][shop] = home
    shares: list[Homes] = [{} for _ in range(parts)]
    for neighbours in sorted(by_host.values(), key=len, reverse=True):
        min(shares, key=len).update(neighbours)
    return shares


def pack(learned: LearnedShops, job: str, homes: Homes, arguments: Mapping[str, str]) -> bytes:
    """The job's egg."""
    files = own_files(learned)
    if arguments.get("domain", "").lower().endswith(SUFFIX):
        domain = Path(arguments["domain"]).expanduser()
        files[f"domains/{domain.stem}{SUFFIX}"] = read_file(domain)
        arguments = {**arguments, "domain": domain.stem}
    states = {shop: load_shop_state(learned, shop) for shop in homes}
    shard = Shard(job, dict(arguments), states, _known_hosts(learned, homes))
    return build_egg(files | {SHARD_FILE: msgspec.msgpack.encode(shard)})


def changed_settings(settings: BaseSettings) -> dict[str, str]:
    """Those that the person changed for this run, and that mean the same on another machine."""
    return {
        name: value
        for name, value in settings.items()
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        and isinstance(value, str)
        and name not in _SETTINGS_OF_THIS_MACHINE
    }


def _host(url: str) -> str:
    return urlsplit(url).netloc.removeprefix("www.")


def _known_hosts(learned: LearnedShops, homes: Homes) -> list[Host]:
    """A pause is passed on whoever asked for it, since a shop's search may be on another host than its home."""
    wanted = set(map(_host, homes.values()))
    with suppress(StorageError):
        return [
            host for host in load_hosts(learned.folder).values() if host.paused_until or _host(host.origin) in wanted
        ]
    return []
