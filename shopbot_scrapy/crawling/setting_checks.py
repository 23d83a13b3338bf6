"""Refuses, by name, the settings with which ShopBot's spiders cannot work."""

from collections.abc import Callable, Iterator, Mapping

from scrapy.settings import BaseSettings, default_settings
from scrapy.utils.misc import load_object

from shopbot_scrapy import settings as project
from shopbot_scrapy.arguments import refuse_unknown
from shopbot_scrapy.crawling.access import AccessSettings
from shopbot_scrapy.crawling.handler import DownloadHandler
from shopbot_scrapy.errors import WrongCallError

_DEFAULTS = {name: value for name, value in (vars(default_settings) | vars(project)).items() if name.isupper()}
_OWN_BROWSER = "ShopBot starts a Chromium of its own, whose every request goes through Scrapy"
_UNUSABLE = {
    "JOBDIR": "ShopBot's requests bypass Scrapy's scheduler; an interrupted `learn --file` resumes by itself",
    "PLAYWRIGHT_CDP_URL": _OWN_BROWSER,
    "PLAYWRIGHT_CONNECT_URL": _OWN_BROWSER,
    "PLAYWRIGHT_ABORT_REQUEST": f"{_OWN_BROWSER}; use a downloader middleware",
    "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": f"{_OWN_BROWSER}; use a downloader middleware",
}
_FIXED = {
    "TWISTED_REACTOR": "twisted.internet.asyncioreactor.AsyncioSelectorReactor",
    "PLAYWRIGHT_BROWSER_TYPE": "chromium",
}
_ABOVE_ZERO = ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN", "AUTOTHROTTLE_TARGET_CONCURRENCY")


def change_settings(settings: BaseSettings, typed: Mapping[str, str]) -> None:
    """As `-s` does. Scrapy parses a setting that holds a dictionary the moment that it is set."""
    for name, value in typed.items():
        try:
            settings.set(name, value, "cmdline")
        except (ValueError, AttributeError):
            raise WrongCallError(f"the setting {name} must be a JSON object, not {value!r}") from None


def refuse_unworkable(settings: BaseSettings) -> None:
    refuse_unknown(settings)
    for name, reason in _faults(settings):
        raise WrongCallError(f"the setting {name} {reason}")


def refuse_other_handler(settings: BaseSettings, access: AccessSettings) -> None:
    """Or a shop would be asked without its proxy, or for the public's prices."""
    handlers = [
        load_object(path) for scheme in ("http", "https") if (path := settings["DOWNLOAD_HANDLERS"].get(scheme))
    ]
    if not all(issubclass(handler, DownloadHandler) for handler in handlers) and access.by_site:
        raise WrongCallError(
            "the setting DOWNLOAD_HANDLERS replaces the handler that sends shops their access settings; "
            f"subclass {DownloadHandler.__module__}.DownloadHandler"
        )


def _faults(settings: BaseSettings) -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, str) and (kind := _misread(settings, name)):
            yield name, f"must be {kind}, not {value!r}"
    if settings.get("SHOPBOT_RECORD") and settings.get("SHOPBOT_REPLAY"):
        yield "SHOPBOT_RECORD (--record)", "cannot be used with SHOPBOT_REPLAY (--replay)"
    yield from ((name, f"cannot work: {reason}") for name, reason in _UNUSABLE.items() if settings.get(name))
    yield from ((name, f"must be {only}") for name, only in _FIXED.items() if settings.get(name, only) != only)
    yield from ((name, "must be above 0") for name in _ABOVE_ZERO if settings.getfloat(name) <= 0)


def _misread(settings: BaseSettings, name: str) -> str | None:
    """What the setting should be, if its text cannot be read as its default is."""
    readers: dict[type, tuple[str, Callable[[str], object]]] = {
        bool: ("1 or 0", settings.getbool),
        int: ("a number", settings.getfloat),
        float: ("a number", settings.getfloat),
    }
    if reader := readers.get(type(_DEFAULTS.get(name))):
        kind, read = reader
        try:
            read(name)
        except (ValueError, TypeError):
            return kind
    return None
