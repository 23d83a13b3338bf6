from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopbot_scrapy import parse_title
from shopbot_scrapy.matching.parsing.kinds import FOLDER, GRAMMARS, all_kinds


@pytest.mark.parametrize(
    ("title", "kind"),
    [
        ("Alder Butter Biscuits 200g", "biscuit"),
        ("Alder Smooth Peanut Butter", "peanut butter"),
        ("Cheese & Onion Crisps", "crisps"),
        ("Chicken, Bacon & Leek Soup", "soup"),
        ("Soup Chicken Flavour", "soup"),
        ("Sardines in Tomato Sauce", "sardine"),
        ("No Added Sugar Muesli", "muesli"),
        ("Olive Oil 500 ml Bottle", "olive oil"),
        ("Coffee Mug 350 ml", "mug"),
        ("Kettle with Limescale Filter", "kettle"),
        ("Steel Kettles", "kettle"),
        ("Tooth Paste", "toothpaste"),
        ("Varn Book 14 8GB RAM 256GB SSD", None),
        ("Nova S3", None),
        ("Alder Erdbeerjoghurt 150g", "yoghurt"),
        ("Duftkerze Vanille", "scented candle"),
        ("Makita Sägeblatt 190 mm für HS7601", "saw blade"),
        ("Plattenspieler, Nussbaum", "turntable"),
        ("Galletas de mantequilla", "biscuit"),
        ("Botella de leche 1 l", "milk"),
        ("Bouilloire avec filtre", "kettle"),
        ("Pommes de terre 2 kg", "potato"),
        ("Biscotti al burro", "biscuit"),
        ("Telefoonhoesje voor Nova S3", "case"),
        ("電気ケトル 1L", "kettle"),
    ],
)
def test_a_title_sells_its_head(title, kind):
    found = parse_title(title).kind
    assert kind in [each.name for each in found.lineage()] if kind else found is None


@pytest.mark.parametrize(
    ("title", "quantity", "unit"),
    [
        ("Chickpeas 400 g x 6", "2.4", "kg"),
        ("Chickpeas 6x400g", "2.4", "kg"),
        ("Whey 1kg, 24g protein per serving", "1", "kg"),
        ("Pasta n.5 gr 500", "0.5", "kg"),
        ("Dog Food 15kg + 3kg free", "18", "kg"),
        ("Oats 1 lb 2 oz", "0.510291", "kg"),
        ("Rice 1/2 kg", "0.5", "kg"),
        ("Passata 12 bottiglie da 700 g", "8.4", "kg"),
        ("Coffee 200g Twin Pack", "0.4", "kg"),
        ("Eggs, half dozen", "6", "item"),
        ("Size 4 (9-14kg) 44 Nappies", "44", "item"),
        ("Chickpeas 400 g (Pack of 6)", "2.4", "kg"),
        ("Pork Sausages 400g/6 Pack", "0.4", "kg"),
        ("Pils 20 x 0,5 l", "10", "l"),
        ("Cola Cans, 355 mL, 12 Pack", "4.26", "l"),
        ("Atún pack 3 latas de 60 gr", "0.18", "kg"),
        ("Milk 4 Pints", "2.272", "l"),
        ("Milk 1.136l", "1.136", "l"),
        ("Zucker 1.000 g", "1", "kg"),
        ("Butter 454 g (1 lb)", "0.454", "kg"),
        ("Waschmittel 1,1 l, 20 WL", "1.1", "l"),
        ("Toilettenpapier 8x150 Blatt", "1200", "item"),
        ("Pañales 4-9 kg, 50 uds", "50", "item"),
        ("Vitamin C 500 mg, 60 Tablets", "60", "item"),
        ("12 Large Free Range Eggs", "12", "item"),
        ("Klemme 221-413, 50 St.", "50", "item"),
        ("Aluminium Foil 30 m", "30", "m"),
        ("Kettle 1.7 l", None, None),
        ("Cake Tin 20 cm", None, None),
        ("Kondensmilch 10 %", None, None),
        ("Photo Paper 4 x 6", None, None),
    ],
)
def test_net_content(title, quantity, unit):
    parsed = parse_title(title)
    assert (parsed.quantity, parsed.unit) == (quantity and Decimal(quantity), unit)


def test_the_other_parts():
    title = parse_title("Refurbished Charger DC18RC, black, for Varn X2", brand="Varn Tools")
    assert (title.brand, title.codes, title.made_for, title.condition) == ("varn", {"dc18rc"}, "varn x2", "refurbished")
    assert title.variant["colour"] == {"black"}


def test_the_language_tells_false_friends_apart():
    assert [parse_title("pan", language).kind.name for language in ("es", "es-MX")] == ["bread", "bread"]
    assert parse_title("pan", "en").kind.name != "bread"


PIECES = "0 6 1,5 400 x g l pack of for with no milk eggs case - , ( % 个 ²"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=8))
def test_any_title_is_parsed(words):
    for gap in (" ", ""):
        title = parse_title(gap.join(words))
        assert (title.quantity is None) == (title.unit is None)
        assert title.quantity is None or title.quantity > 0
        assert all(model.start < model.end for model in title.models)
        assert title.made_for is None or title.made_for in title.text


def test_every_line_of_the_lists_is_a_kind_with_a_name_of_its_own_and_every_column():
    lines = [line for file in FOLDER.glob("*/*") for line in file.read_text(encoding="utf-8").splitlines()]
    assert len(all_kinds()) == sum(bool(line.strip()) and not line.lstrip().startswith("#") for line in lines)
    assert [kind for kind in all_kinds() if kind.columns.count("|") != len(GRAMMARS) - 1] == []
    names = Counter(kind.name.lower() for kind in all_kinds() if not kind.is_form)
    assert [name for name, count in names.items() if count > 1] == []
