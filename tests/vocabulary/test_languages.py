import re
import tomllib
from urllib.parse import quote

import pytest

from shopbot_scrapy.vocabulary import FOLDER, LANGUAGES, Phrases, markup_pattern, words
from shopbot_scrapy.ways.links import is_safe_link


def lists_in(name):
    sections = tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8-sig"))
    return {f"{section}.{key}": value for section, keys in sections.items() for key, value in keys.items()}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_language_has_the_keys_of_english(language):
    own, english = lists_in(f"languages/{language}").keys(), lists_in("languages/en").keys()
    assert not english - own, f"{language}.toml lacks {', '.join(sorted(english - own))}"
    assert not own - english, f"en.toml lacks {', '.join(sorted(own - english))}"


@pytest.mark.parametrize("language", LANGUAGES)
def test_reading_one_section_gives_what_the_whole_file_holds(language):
    for key, listed in lists_in(f"languages/{language}").items():
        assert set(words(key, language)) == set(listed)


@pytest.mark.parametrize("key", lists_in("markup"))
def test_markup_names_are_regular_expressions(key):
    assert not markup_pattern(key).fullmatch("")


def test_a_missing_key_is_named_with_its_file():
    with pytest.raises(KeyError, match=re.escape("languages/de.toml lacks actions.juggle")):
        words("actions.juggle", "de")


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("action", ["cart", "add_to_cart", "checkout", "wish_list", "sign_in"])
def test_no_link_to_an_action_is_followed(language, action):
    slugs = [re.sub(r"[ .*]+", "-", phrase) for phrase in words(f"actions.{action}", language)]
    assert slugs
    assert [slug for slug in slugs if is_safe_link(f"https://shop.example/{quote(slug)}?id=7")] == []


@pytest.mark.parametrize(
    "path", ["/sepet/ekle", "/ostoskori", "/handlekurv", "/cesta", "/kosik", "/KOSAR", "/gio-hang", "/?route=kurv/add"]
)
def test_a_cart_is_known_as_addresses_spell_it(path):
    assert not is_safe_link(f"https://shop.example{path}")


@pytest.mark.parametrize(
    "path",
    ["/cesta-de-mimbre", "/urun/piknik-sepeti", "/comprar/zapatos", "/p/golf-cart-cover", "/kaufen/12", "/cos/shirt"],
)
def test_a_link_to_a_product_is_followed(path):
    assert is_safe_link(f"https://shop.example{path}")


@pytest.mark.parametrize(
    ("phrase", "text", "is_found"),
    [
        ("sold out", "SOLD-OUT!", True),
        ("stock", "Stockholm", False),
        ("recommend*", "Recommended for you", True),
        ("*suche", "Produktsuche", True),
        ("*suche", "Suchergebnis", False),
        ("any {n} for", "Any 12 for", True),
        ("back ... soon", "back soon", True),
        ("back ... soon", "back in our shop soon", True),
        ("back ... soon", "back pain goes away with this soon", False),
        ("^search", "Job search", False),
        ("^more$", "More", True),
        ("^more$", "More about us", False),
        ("búsqueda", "/busqueda", True),
        ("för", "for", False),
        ("giriş yap", "GİRİŞ YAP", True),
        ("在庫切れ", "現在在庫切れです", True),
        ("स्टॉक में", "अभी स्टॉक में है", True),
    ],
)
def test_how_a_phrase_matches(phrase, text, is_found):
    assert bool(Phrases([(phrase, "found")]).search(text)) == is_found


def test_the_rest_of_a_text_keeps_its_spelling():
    assert Phrases([("art", "sku"), ("art nr", "sku")]).rest_after("Art.-Nr.: AB-12") == ".: AB-12"
