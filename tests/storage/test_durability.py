import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from shopbot_scrapy.errors import StorageError
from shopbot_scrapy.items import ShopReport
from shopbot_scrapy.storage.database import FILE_NAME, migrations, transaction
from shopbot_scrapy.storage.hosts import Host, load_hosts, save_hosts
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.statistics import load_statistics, record_searches
from tests.plumbing import description_of
from tests.support import ROOT

ANSWERED = ShopReport(shop="a", outcome="ok", seconds=2)
PRELUDE = """
import os, signal, sys
from pathlib import Path
from shopbot_scrapy.storage.database import transaction
from shopbot_scrapy.storage.files import write_atomically
folder = Path(sys.argv[1])
die = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
"""


def killed_in(script, folder):
    assert subprocess.run([sys.executable, "-c", PRELUDE + script, folder], cwd=ROOT).returncode == -signal.SIGKILL


def test_a_kill_while_a_file_is_written_leaves_the_old_one(tmp_path):
    shops, description = LearnedShops(tmp_path), description_of("https://shop.example/")
    shops.save("a", description)
    killed_in("os.fsync = die; write_atomically(folder / 'a.json', b'{')", tmp_path)
    assert shops.names() == ["a"] and shops.load("a") == description


def test_a_kill_in_a_transaction_leaves_the_old_rows(tmp_path):
    record_searches(tmp_path, [ANSWERED])
    script = """
with transaction(folder) as database:
    database.execute("DELETE FROM shop_statistics")
    database.execute("INSERT INTO shop_vocabularies VALUES ('spills to disk', zeroblob(8000000))")
    die()
"""
    killed_in(script, tmp_path)
    assert load_statistics(tmp_path)["a"].attempts == 1


def test_a_full_database_keeps_none_of_the_failed_transaction(tmp_path):
    record_searches(tmp_path, [ANSWERED])
    with pytest.raises(StorageError, match="full"), transaction(tmp_path) as database:
        database.execute("PRAGMA max_page_count = 1")
        database.execute("DELETE FROM shop_statistics")
        database.execute("INSERT INTO shop_vocabularies VALUES ('a', zeroblob(100000))")
    assert load_statistics(tmp_path)["a"].attempts == 1


def test_writers_that_race_to_make_the_database_lose_no_row(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: record_searches(tmp_path, [ANSWERED]), range(24)))
    assert load_statistics(tmp_path)["a"].attempts == 24


def test_a_run_does_not_undo_what_a_concurrent_one_heard_from_a_host(tmp_path):
    origin = "https://shop.example"
    for host in (Host(origin, "new", 20), Host(origin, paused_until=99), Host(origin, "old", 10)):
        save_hosts(tmp_path, [host], forget_before=0)
    assert load_hosts(tmp_path) == {origin: Host(origin, "new", 20, paused_until=99)}


def test_hosts_not_heard_from_for_long_are_forgotten(tmp_path):
    save_hosts(tmp_path, [Host("old", "", 1), Host("recent", "", 9), Host("paused", paused_until=9)], forget_before=5)
    assert load_hosts(tmp_path).keys() == {"recent", "paused"}


def test_latency_counts_only_answers_and_skipped_shops_count_for_nothing(tmp_path):
    others = [ShopReport(shop="a", outcome="timeout", seconds=30), ShopReport(shop="a", outcome="skipped")]
    record_searches(tmp_path, [ANSWERED, *others])
    statistics = load_statistics(tmp_path)["a"]
    assert (statistics.attempts, statistics.failures, statistics.latency) == (2, 1, 2)


def test_a_later_database_is_refused_and_left_alone(tmp_path):
    with transaction(tmp_path) as database:
        database.execute(f"PRAGMA user_version = {len(migrations()) + 1}")
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(StorageError, match="upgrade"):
        record_searches(tmp_path, [ANSWERED])
    assert (tmp_path / FILE_NAME).read_bytes() == before


def test_only_its_owner_can_read_the_database(tmp_path):
    load_statistics(tmp_path)
    assert (tmp_path / FILE_NAME).stat().st_mode & 0o077 == 0
