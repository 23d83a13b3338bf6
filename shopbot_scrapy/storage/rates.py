"""A newer table of exchange rates than the bundled one, kept in the state folder."""

import csv
import io
import zlib
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Literal
from urllib.request import Request, urlopen
from zipfile import BadZipFile

import msgspec

from shopbot_scrapy import __version__
from shopbot_scrapy.errors import ShopbotError, StorageError
from shopbot_scrapy.matching.rates import Rates, RateTable, bundled_table, newest_rates
from shopbot_scrapy.storage.files import write_atomically

ECB_HISTORY = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist.zip"
RATES_FILE = Path("rates", "ecb.json")  # in a folder of its own, where it cannot be taken for a shop's description
TIMEOUT_SECONDS = 20
MAX_BYTES = 10_000_000


class _Stored(msgspec.Struct, frozen=True):
    version: Literal[1]
    rates: RateTable


def load_rates(folder: Path) -> Rates:
    """The refreshed table if there is one, else the bundled one. Nothing is read until a rate is needed."""
    return Rates(partial(_read, folder / RATES_FILE))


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


def _read(path: Path) -> RateTable:
    if not path.exists():
        return bundled_table()
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=_Stored).rates
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise StorageError(f"cannot read {path}: {error}; refresh the rates, or delete the file") from None
