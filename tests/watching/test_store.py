import pytest

from shopbot_scrapy.watching import store as watches
from shopbot_scrapy.watching.rules import Rule, Verdict


@pytest.fixture
def watch(tmp_path):
    watches.add_watch(tmp_path, watches.Plan({"q": "kettle"}, Rule("new")), "json://127.0.0.1/")
    return watches.load_watches(tmp_path)[0]


def test_a_due_watch_is_claimed_once(tmp_path, watch):
    assert [watches.claim_watch(tmp_path, watch, 1, early=False) for _ in range(2)] == [True, False]


def test_an_overtaken_check_is_dropped(tmp_path, watch):
    for started in (2, 1):
        watches.settle_check(tmp_path, watch, started, "", lambda memory: Verdict(memory, ["news"]))
    assert watches.load_watches(tmp_path)[0].unsent == 1


def test_an_alert_is_retried_until_it_is_sent(tmp_path, watch):
    watches.settle_check(tmp_path, watch, 1, "", lambda memory: Verdict(memory, ["news"]))
    alert = watches.claim_alert(tmp_path, 1)
    assert watches.claim_alert(tmp_path, 1) is None
    watches.settle_alert(tmp_path, alert, sent=False, now=1)
    assert watches.claim_alert(tmp_path, 1 + watches.RETRY_SECONDS) == alert
    watches.settle_alert(tmp_path, alert, sent=True, now=100)
    assert watches.claim_alert(tmp_path, 10**6) is None
