import datetime
import io
import threading
import zipfile
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from shopbot_scrapy.errors import ShopbotError, StorageError
from shopbot_scrapy.storage.rates import RATES_FILE, load_rates, refresh_rates


def zipped(table):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("eurofxref-hist.csv", table)
    return content.getvalue()


ANSWERS = {
    "/rates": zipped("Date,USD,CYP,GBP,\n2031-03-04,2.0,N/A,0.5,\n2031-03-03,9,N/A,9,\n"),
    "/zero": zipped("Date,USD,\n2031-03-05,0,\n"),
    "/empty": zipped(""),
    "/page": b"<html>Maintenance</html>",
}


class Bank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path in ANSWERS else 503)
        self.end_headers()
        self.wfile.write(ANSWERS.get(self.path, b""))


@pytest.fixture(scope="module")
def bank():
    with HTTPServer(("127.0.0.1", 0), Bank) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_bundled_table_serves_until_there_is_another(tmp_path):
    rates = load_rates(tmp_path)
    assert rates.date > datetime.date(2024, 1, 1)
    assert 7 < rates.convert(Decimal(1), "EUR", "DKK") < 8


def test_refreshing_keeps_the_newest_day(tmp_path, bank):
    refresh_rates(tmp_path, f"{bank}/rates")
    rates = load_rates(tmp_path)
    assert rates.date == datetime.date(2031, 3, 4)
    assert rates.convert(Decimal(8), "USD", "GBP") == 2
    assert rates.convert(Decimal(8), "CYP", "EUR") is rates.convert(Decimal(8), None, "EUR") is None


@pytest.mark.parametrize("path", ["/down", "/page", "/zero", "/empty"])
def test_a_failed_refresh_loses_nothing(tmp_path, bank, path):
    refresh_rates(tmp_path, f"{bank}/rates")
    with pytest.raises(ShopbotError, match="exchange rates"):
        refresh_rates(tmp_path, bank + path)
    assert load_rates(tmp_path).date == datetime.date(2031, 3, 4)


def test_a_damaged_table_is_named(tmp_path):
    (tmp_path / RATES_FILE).parent.mkdir()
    (tmp_path / RATES_FILE).write_text("{")
    with pytest.raises(StorageError, match=r"ecb\.json"):
        load_rates(tmp_path).convert(Decimal(1), "USD", "EUR")
