from decimal import Decimal

import pytest

from shopbot_scrapy.storage import outbox
from shopbot_scrapy.storage import watches as store
from shopbot_scrapy.storage.learned import LearnedShops
from shopbot_scrapy.storage.watch_records import Memory, Plan, Rule, Seen, Verdict

PLAN, ADDRESS, YEAR = Plan({"q": "kettle"}, Rule("new")), "json://127.0.0.1/", 365 * 86400


def news(memory):
    return Verdict(memory, ["news"])


@pytest.fixture
def watch(tmp_path):
    return store.load_watch(tmp_path, store.add_watch(tmp_path, PLAN, ADDRESS).number)


def test_an_equal_watch_is_not_added_again(tmp_path, watch):
    assert [store.add_watch(tmp_path, PLAN, address).number for address in (ADDRESS, "")] == [1, 2]


def test_a_due_watch_is_claimed_once(tmp_path, watch):
    assert [store.claim_watch(tmp_path, watch, 1, early=False) for _ in range(2)] == [True, False]


def test_an_overtaken_check_is_dropped(tmp_path, watch):
    for started in (2, 1):
        store.settle_check(tmp_path, watch, started, "", news)
    assert store.load_watch(tmp_path, 1).unsent == 1


def test_a_check_of_a_search_that_was_edited_meanwhile_is_dropped(tmp_path, watch):
    store.change_watch(tmp_path, 1, Plan({"q": "teapot"}, PLAN.rule), None, paused=False)
    store.settle_check(tmp_path, watch, 1, "", news)
    assert outbox.load_alerts(tmp_path) == []


def test_checks_and_alerts_go_on_after_the_clock_was_ahead(tmp_path, watch):
    store.settle_check(tmp_path, watch, YEAR, "in the future", news)
    outbox.settle_alert(tmp_path, outbox.claim_alert(tmp_path, YEAR, number=1), sent=False, now=YEAR)
    assert [store.claim_watch(tmp_path, watch, 100, early=False) for _ in range(2)] == [True, False]
    store.settle_check(tmp_path, watch, 100, "today", lambda memory: Verdict(memory, []))
    assert store.load_watch(tmp_path, 1).status == "today"
    assert outbox.claim_alert(tmp_path, 100, number=1)


def test_a_claim_made_while_the_clock_was_ahead_is_not_waited_for(tmp_path, watch):
    assert store.claim_watch(tmp_path, watch, YEAR, early=False)
    assert store.due_watches(tmp_path, 100, early=False)


def test_an_alert_is_retried_until_it_is_sent(tmp_path, watch):
    store.settle_check(tmp_path, watch, 1, "", news)
    alert = outbox.claim_alert(tmp_path, 1, number=1)
    assert outbox.claim_alert(tmp_path, 1, number=1, early=True) is None
    outbox.settle_alert(tmp_path, alert, sent=False, now=1)
    assert outbox.claim_alert(tmp_path, 2, number=1) is None
    assert outbox.claim_alert(tmp_path, 1 + outbox.RETRY_SECONDS, number=1) == alert
    outbox.settle_alert(tmp_path, alert, sent=True, now=100)
    assert outbox.claim_alert(tmp_path, 10**6, number=1) is None


def test_an_alert_that_waits_goes_to_the_mended_address(tmp_path, watch):
    store.settle_check(tmp_path, watch, 1, "", news)
    outbox.settle_alert(tmp_path, outbox.claim_alert(tmp_path, 1, number=1), sent=False, now=1)
    store.change_watch(tmp_path, 1, PLAN, "json://127.0.0.1/mended", paused=False)
    assert outbox.claim_alert(tmp_path, 2, number=1).notify.endswith("mended")


def test_a_new_limit_is_held_against_the_prices_already_seen(tmp_path, watch):
    seen = Memory({"k": Seen(Decimal(35), "EUR")})
    store.settle_check(tmp_path, watch, 1, "", lambda _: Verdict(seen, []))
    store.change_watch(tmp_path, 1, Plan(PLAN.search, Rule("below", Decimal(40), "EUR")), None, paused=False)
    assert store.load_memories(tmp_path, store.due_watches(tmp_path, 2, early=False))[1].listings["k"].price is None


def test_a_watch_follows_a_renamed_shop(tmp_path):
    (tmp_path / "b.json").touch()
    watch = store.load_watch(
        tmp_path, store.add_watch(tmp_path, Plan({"q": "k", "shops": "a,b"}, PLAN.rule), "").number
    )
    store.settle_check(tmp_path, watch, 1, "", lambda _: Verdict(Memory(shops=frozenset("ab")), []))
    LearnedShops(tmp_path).rename("b", "c")
    assert store.load_watch(tmp_path, 1).plan.search["shops"] == "a,c"
    assert store.load_memories(tmp_path, [watch])[1].shops == {"a", "c"}
