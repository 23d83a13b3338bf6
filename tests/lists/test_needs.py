from decimal import Decimal
from math import ceil

import pytest

from shopbot_scrapy.items import Offer
from shopbot_scrapy.lists.files.lines import read_line
from shopbot_scrapy.lists.needs import need_of

BEER = ["Pils Bier 0,5 l Flasche", "Pils Bier 6 x 0,33 l", "Pils Bier Kasten 20 x 0,5 l"]
EGGS = ["Free Range Eggs, Box of 6", "Eggs 15 Pack"]
PAPER = ["Toilettenpapier 8 x 150 Blatt", "Toilettenpapier 16 Rollen", "Toilettenpapier 400 Blatt"]


@pytest.mark.parametrize(
    ("typed", "titles", "counts"),
    [
        ("2 Kästen Bier", BEER, [0, 0, 2]),
        ("1 Kasten Bier", BEER, [0, 0, 1]),
        ("2 Sixpack Bier", BEER, [0, 2, 0]),
        ("2 crates of beer", ["Beer 440 ml", "Beer 4 x 440 ml", "Beer 24 x 330 ml"], [0, 0, 2]),
        ("2 crates of beer", ["Beer 4 x 440 ml"], [0]),
        ("2 4-packs of beer", ["Beer 440 ml", "Beer 4 x 440 ml"], [0, 2]),
        ("a six-pack of beer", ["Beer 440 ml"], [6]),
        ("2 Säcke Kartoffeln", ["Kartoffeln 2 kg"], [2]),
        ("2 x potatoes", ["Potatoes 2 kg"], [2]),
        *((typed, ["Kartoffeln festkochend 2 kg"], [0]) for typed in ("6 Kartoffeln", "2 Kartoffeln", "Kartoffeln x6")),
        ("3 Zwiebeln", ["Zwiebeln 1 kg Netz", "Zwiebeln 3 Stück"], [0, 1]),
        ("6 patatas", ["Patata malla 3 kg"], [0]),
        ("4 saucisses", ["Saucisses 400 g"], [0]),
        ("6 salsicce", ["Salsicce 350 g"], [0]),
        ("10 Brötchen", ["Brötchen 300 g", "Brötchen 6 Stück"], [0, 2]),
        (
            "6 Scheiben Gouda",
            ["Gouda Scheiben 400 g", "Gouda Scheiben 2 x 200 g", "Gouda 10 Scheiben 200 g"],
            [0, 0, 1],
        ),
        ("3 bulbs of garlic", ["Garlic, 3 bulbs", "Garlic 250 g", "Garlic"], [1, 0, 3]),
        ("6 cloves of garlic", ["Garlic, 3 bulbs", "Garlic 4 Pack", "Garlic"], [0, 0, 0]),
        ("2 chicken breasts", ["Chicken Breast Fillets 650 g", "2 Chicken Breast Fillets 300 g"], [0, 1]),
        ("16 Rollen Toilettenpapier", PAPER, [2, 1, 0]),
        ("3 pizzas", ["Pizza 300 g"], [3]),
        ("2 Stück Butter", ["Butter 250 g"], [2]),
        ("3 Sahne", ["Sahne 200 g"], [3]),
        ("4 x baked beans", ["Baked Beans 415 g"], [4]),
        ("2 fitted sheets", ["Fitted Sheet Double"], [2]),
        *((typed, EGGS, [2, 0]) for typed in ("2 x 6 eggs", "2x6 eggs", "2 boxes of 6 eggs", "2x 6er Pack Eier")),
        ("2 x 6 eggs", ["Eggs 12 Pack"], [1]),
    ],
)
def test_how_many_of_each_pack_a_line_takes(typed, titles, counts):
    need = need_of(read_line(typed), [Offer(title=title, price=Decimal(1)) for title in titles])
    taken = {pack.offer.title: pack.quantity * ceil(1 / pack.share) for pack in need.packs}
    assert ([taken.get(title, 0) for title in titles], bool(need.doubt)) == (counts, not any(counts))


@pytest.mark.parametrize(
    ("typed", "amount", "name"),
    [
        *((f"{half} butter", "0.5 kg", "butter") for half in ("½ kg", "1/2 kg", "½kg", "half a kilo of", "1 Pfund")),
        *((f"{more} flour", "1.5 kg", "flour") for more in ("1 1/2 kg", "1½ kg", "one and a half kilos of", "3 Pfund")),
        ("half a litre of olive oil", "0.5 l", "olive oil"),
        ("ein halbes Kilo Quark", "0.5 kg", "Quark"),
        ("Quark, ein halbes Pfund", "0.25 kg", "Quark"),
        ("anderthalb Liter Milch", "1.5 l", "Milch"),
        ("zweieinhalb Kilo Mehl", "2.5 kg", "Mehl"),
        ("1.000 g Mehl", "1 kg", "Mehl"),
        ("un demi-litre de lait", "0.5 l", "lait"),
        ("un kilo et demi de farine", "1.5 kg", "farine"),
        ("medio kilo de arroz", "0.5 kg", "arroz"),
        ("due etti di prosciutto", "0.2 kg", "prosciutto"),
        *((typed, "None None", typed) for typed in ("half fat milk", "1/2 inch drill bit", "3/4 leggings")),
    ],
)
def test_an_amount_in_fractions_or_words(typed, amount, name):
    line = read_line(typed)
    assert (f"{line.amount} {line.unit}", line.name, line.quantity) == (amount, name, 1)
