"""A newer table of exchange rates than the bundled one, and a person's own currency and rates."""

import csv
import io
import re
import zlib
from collections.abc import Sequence
from decimal import Decimal
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Literal
from urllib.request import Request, urlopen
from zipfile import BadZipFile

import msgspec
from babel.numbers import is_currency

from shopbot_scrapy import __version__
from shopbot_scrapy.errors import ShopbotError, StorageError, WrongCallError
from shopbot_scrapy.money.rates import OwnRate, Rates, RateTable, bundled_table, newest_rates, with_own_rates
from shopbot_scrapy.storage.files import write_atomically

ECB_HISTORY = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
RATES_FILE = Path("rates", "ecb.json")  # in a folder of its own, where it cannot be taken for a shop's description
OWN_FILE = Path("rates", "own.json")
UNSET = "unset"
TIMEOUT_SECONDS = 20
MAX_BYTES = 10_000_000
_RATE = re.compile(r"([A-Z]{3}) ?/ ?([A-Z]{3}) ?= ?([0-9]{1,12}(?:\.[0-9]{1,12})?)")


class _Stored(msgspec.Struct, frozen=True):
    version: Literal[1]
    rates: RateTable


class _Own(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    version: Literal[1] = 1
    currency: str | None = None
    rates: list[OwnRate] = []

    def __post_init__(self) -> None:
        if not all(rate.amount.is_finite() and rate.amount > 0 for rate in self.rates):
            raise ValueError("a rate must be above zero")


def load_rates(folder: Path) -> Rates:
    """The refreshed table if there is one, else the bundled one. Nothing is read until a rate is needed."""
    return Rates(partial(_read, folder / RATES_FILE), lambda: _read_own(folder).rates)


def own_currency(folder: Path) -> str | None:
    """The one to compare in when none is named."""
    return _read_own(folder).currency


def set_own(folder: Path, currency: str | None = None, rates: Sequence[str] = (), forget: Sequence[str] = ()) -> None:
    """Takes the values as they were typed: a code or `unset`, rates such as USD/AED=3.6725, and codes to forget."""
    own, added = _read_own(folder), list(map(_own_rate, rates))
    if currency is not None:
        own = _Own(currency=None if currency == UNSET else _code(currency), rates=own.rates)
    forgotten = set(map(_code, forget))
    kept = [rate for rate in own.rates if forgotten.isdisjoint({rate.base, rate.quote})]
    by_pair = {frozenset({rate.base, rate.quote}): rate for rate in (*kept, *added)}
    own = _Own(currency=own.currency, rates=list(by_pair.values()))
    known = with_own_rates(_read(folder / RATES_FILE), own.rates).per_euro
    if apart := next((rate for rate in added if not {rate.base, rate.quote} <= known.keys()), None):
        raise WrongCallError(f"neither side of {apart} has a rate yet; give one of them against EUR or USD first")
    write_atomically(folder / OWN_FILE, msgspec.json.format(msgspec.json.encode(own)) + b"\n")


def refresh_rates(folder: Path, url: str = ECB_HISTORY) -> Rates:
    """Fetches the European Central Bank's newest rates. A failure leaves the old table in place."""
    try:
        with urlopen(Request(url, headers={"User-Agent": f"ShopBot/{__version__}"}), timeout=TIMEOUT_SECONDS) as answer:
            table = newest_rates(io.BytesIO(answer.read(MAX_BYTES)))
    except (OSError, HTTPException) as error:
        raise ShopbotError(f"cannot fetch exchange rates from {url}: {error}") from None
    except (BadZipFile, zlib.error, csv.Error, KeyError, ValueError, msgspec.ValidationError):
        raise ShopbotError(f"{url} did not answer with the bank's table of exchange rates") from None
    write_atomically(folder / RATES_FILE, msgspec.json.format(msgspec.json.encode(_Stored(1, table))))
    return load_rates(folder)


def _code(typed: str) -> str:
    if not is_currency(code := typed.strip().upper()):
        raise WrongCallError(f"ShopBot knows no currency {typed!r}; give an ISO 4217 code such as EUR")
    return code


def _own_rate(typed: str) -> OwnRate:
    found = _RATE.fullmatch(typed.strip().upper())
    if not (found and found[1] != found[2] and Decimal(found[3])):
        raise WrongCallError(f"write a rate with a decimal point, as in USD/AED=3.6725, not {typed!r}")
    return OwnRate(_code(found[1]), _code(found[2]), Decimal(found[3]))


def _read_own(folder: Path) -> _Own:
    path = folder / OWN_FILE
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Own)
    except (FileNotFoundError, NotADirectoryError):
        return _Own()
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise StorageError(f"cannot read {path}: {error}; mend the file, or delete it") from None


def _read(path: Path) -> RateTable:
    if not path.exists():
        return bundled_table()
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Stored).rates
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise StorageError(f"cannot read {path}: {error}; refresh the rates, or delete the file") from None
