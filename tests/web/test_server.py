import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from shopbot_scrapy.domains.loader import JOB_ARGUMENTS, SEARCH_ARGUMENTS
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.web.server import listen
from shopbot_scrapy.web.service import MAX_RUNNING
from tests.support import Shop
from tests.web.support import PATIENCE, SlowShop, running_server


@pytest.fixture
def client(server):
    return server.client


@pytest.mark.parametrize(
    "headers", [{"Host": "shop.example"}, {"Origin": "http://shop.example"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_other_sites_are_refused(client, headers):
    assert client.get("/api/shops", headers=headers).status_code == 403


@pytest.mark.parametrize(
    ("query", "cause"), [({"q": "x" * 1001}, "longer than"), ({"q": "x", "report": "r.json"}, "from the web")]
)
def test_a_wrong_search_is_refused_with_its_cause(client, query, cause):
    response = client.get("/api/offers", params=query)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_domain_is_a_name_and_never_a_file(client, tmp_path):
    (file := tmp_path / "own.toml").write_text("private_key = 1")
    search = {"q": "kettle", "domain": str(file)}
    answers = [
        client.get("/", params=search),
        client.get("/api/offers", params=search),
        client.post("/errands/shop", json=search),
        client.post("/api/shops", json={"home": str(client.base_url), "domain": str(file)}),
        client.post("/api/watches", json={"search": search, "rule": {"kind": "new"}, "notify": ""}),
    ]
    assert {(answer.status_code, answer.json()["detail"].partition(";")[0]) for answer in answers} == {
        (400, "there is no domain of that name")
    }


def test_a_refusal_does_not_repeat_the_notification_address(client):
    response = client.post("/api/watches", json={"notify": "json://127.0.0.1/secret"})
    assert response.status_code == 400
    assert "secret" not in response.text


def test_text_in_the_address_stays_text(client):
    assert "&lt;b&gt;" in client.get("/history", params={"listing": "none", "title": "<b>"}).text


def test_listening_beyond_loopback_needs_a_token(monkeypatch):
    monkeypatch.delattr("socket.create_server")
    with pytest.raises(WrongCallError, match="SHOPBOT_TOKEN"):
        listen("0.0.0.0", 0, token="")


def test_a_token_is_given_as_a_bearer_or_once_in_the_address(bot):
    with running_server(bot, "--token=sesame") as (_, client, _):
        assert client.get("/?token=wrong").status_code == 401
        assert client.get("/api/shops", headers={"Authorization": "Bearer sesame"}).json() == []
        assert client.get("/?token=sesame", follow_redirects=True).status_code == 200


def test_openapi_describes_the_answers(client):
    response = client.get("/openapi.json")
    schemas = response.json()["components"]["schemas"]
    assert {"Offer", "Watch", "PricePoint"} <= set(re.findall(r'schemas/(\w+)"', response.text)) <= schemas.keys()


def test_openapi_lists_every_argument_of_a_search_with_its_type(client):
    parameters = client.get("/openapi.json").json()["paths"]["/api/offers"]["get"]["parameters"]
    types = {parameter["name"]: parameter["schema"]["type"] for parameter in parameters}
    assert types.keys() >= {*SEARCH_ARGUMENTS, *JOB_ARGUMENTS, "domain", "shops", "pages", "deadline", "check"}
    assert (types["max_price"], types["in_stock"], types["author"]) == ("number", "boolean", "string")


def test_a_watch_takes_numbers_as_json_has_them_and_is_added_once(server, serve):
    server.learn(serve(Shop()))
    watch = {"search": {"q": "kettle", "max_price": 30, "in_stock": True}, "rule": {"kind": "drop", "amount": 7.5}}
    first, second = (server.client.post("/api/watches", json=watch).json()["id"] for _ in range(2))
    changed = server.client.patch(f"/api/watches/{first}", json={"search": {"in_stock": ""}, "minutes": 60}).json()
    assert first == second
    assert changed["plan"] == {
        "search": {"q": "kettle", "max_price": "30"},
        "rule": {"kind": "drop", "amount": "7.5", "currency": ""},
        "minutes": 60,
        "at": None,
    }


@pytest.mark.parametrize(("spider", "arguments"), [("shop", {"q": "a"}), ("learn", {}), ("scout", {"q": "kettle"})])
def test_no_refusal_sends_a_visitor_to_the_terminal(client, spider, arguments):
    refusal = client.post(f"/errands/{spider}", json=arguments)
    assert refusal.is_error and not re.search("`| -a ", refusal.json()["detail"])


@pytest.fixture
def own_server(bot):
    with running_server(bot) as server:
        yield server


def test_one_search_too_many_is_refused(own_server, serve):
    shop = serve(SlowShop())
    own_server.learn(shop)
    with shop.stalling():
        answers = [own_server.client.post("/errands/shop", json={"q": "kettle"}) for _ in range(MAX_RUNNING + 1)]
    assert [answer.status_code for answer in answers] == [200] * MAX_RUNNING + [429]


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_server_answers_its_open_request_and_ends_quietly(own_server, serve, interruption):
    shop = serve(SlowShop())
    own_server.learn(shop)
    with ThreadPoolExecutor() as pool, shop.stalling():
        search = pool.submit(own_server.client.get, "/api/offers?q=kettle")
        assert shop.stalled.wait(PATIENCE)
        own_server.process.send_signal(interruption)
        assert search.result().json()["shops"][0]["reason"] == "the search was stopped"
        assert own_server.process.communicate(timeout=PATIENCE)[1] == ""
    assert own_server.process.returncode == 0


def test_a_large_body_is_refused(server):
    assert server.client.post("/api/matches", json={"product": "x" * 2**21}).status_code == 413
