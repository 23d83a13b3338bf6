import random
from copy import deepcopy
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopbot_scrapy import judge_offers, parse_title
from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.relevance import judge_list
from shopbot_scrapy.vocabulary import LANGUAGES, words


def offer(title, price=None, **fields):
    return Offer(title=title, price=price and Decimal(price), **fields)


def judged(query, *offers, domain="general", **arguments):
    offers = [offer(each) if isinstance(each, str) else each for each in offers]
    judge_list(SearchCriteria.from_arguments(load_domain(domain), {"q": query} | arguments), offers)
    return offers


def matches(query, *offers, **arguments):
    return " ".join(each.match for each in judged(query, *offers, **arguments))


def shown(query, *offers, **arguments):
    return [each.title for each in judged(query, *offers, **arguments) if not each.set_aside]


EXACT_MATCHES = [
    # Spacing, hyphens and signs
    ("rtx4070", "ASUS Dual GeForce RTX™ 4070 OC 12GB"),
    ("rtx 4070", "MSI RTX4070 Ventus 2X"),
    ("rtx 4070 ti", "Zotac RTX 4070Ti Trinity"),
    ("4070ti", "Zotac RTX 4070 Ti Trinity"),
    ("sony wh1000xm5", "Sony WH-1000XM5 Wireless Headphones, 30 h battery"),
    ("wh 1000 xm5", "Sony WH-1000XM5"),
    ("sony xm5", "Sony WH-1000XM5"),
    ("iphone15", "Apple iPhone 15 (128 GB) - Black"),
    ("iphone15pro", "Apple iPhone 15 Pro"),
    ("iphone 15 promax", "Apple iPhone 15 Pro Max"),
    ("galaxy s24 plus", "Samsung Galaxy S24+ 256GB"),
    ("galaxy s24+", "Samsung Galaxy S24 Plus"),
    ("boom box", "Disney CD Boombox"),
    ("boombox", "Disney CD Boom Box"),
    ("usb c hub", "Anker USB-C Hub, 7-in-1"),
    ("wifi router", "Wi-Fi 6 Router"),
    ("tshirt", "Plain T-Shirt"),
    ("levis 501", "Levi’s® 501® Original Jeans"),
    ("black and decker drill", "BLACK+DECKER 18V Drill"),
    ("910002483", "Logitech Mouse 910-002483"),
    ("c++ primer", "C++ Primer, 5th edition"),
    # Numbers and units
    ("nova s3 2tb", "NOVA S3 2000 GB"),
    ("ssd 1 tb", "Nova SSD 1024GB"),
    ("55 inch tv", 'Nova 55" 4K Television'),
    ("55 inch tv", "Nova TV 139 cm"),
    ("olive oil 500ml", "Olive Oil 0,5 l"),
    ("aa batteries 12 pack", "AA Battery, pack of 12"),
    ("acrobat 8", "Adobe Acrobat v8.0"),
    ("civilization 4", "Civilization IV"),
    ("ps5", "Sony PlayStation 5 Console"),
    ("canon 50mm 1.8", "Canon EF 50mm f/1.8 STM Lens"),
    ("usb 3.0 hub", "USB 3.0 Mini Hub"),
    # Plurals, accents and other languages
    ("kettles", "Steel Kettle"),
    ("battery", "AA Batteries"),
    ("knives", "Chef's Knife"),
    ("bedtime story", "Bedtime Stories"),
    ("glass", "Wine Glasses"),
    ("mens shoes", "Running Shoe for Men"),
    ("cafe creme", "Café Crème 1 kg"),
    ("kopfhörer", "Sony KOPFHÖRER"),
    ("чайник", "Чайник электрический Bosch"),
    ("电水壶", "美的电水壶1.7L"),
    ("kettle", "Bosch Wasserkocher"),
    ("无线耳机", "小米无线蓝牙耳机"),
    ("чайники", "Чайник Bosch"),
    ("mochilas negras", "Mochila Alder negra"),
    ("ssd 2 To", "Nova SSD 2000GB"),
    ("ssd 512 ГБ", "Nova SSD 512 Go"),
    ("usb 3 to hdmi", "USB 3 HDMI Converter"),
    ("iphone 15 schwarz", "iPhone 15 Noir"),
    ("iphone 15 case", "iPhone 15 Schutzhülle"),
    ("cheapest kettle", "Steel Kettle"),
    # Slips
    ("samsnug galaxy s24", "Samsung Galaxy S24"),
    ("ketle", "Steel Kettle"),
    ("logitec mose", "Logitech Mouse"),
    ("ipohne 15", "Apple iPhone 15"),
    ("kopfhoerer", "Sony Kopfhörer"),
    # What goes without saying
    ("samsung galaxy s24", "Galaxy S24 128GB"),
    ("sony wh-1000xm5 headphones", "Sony WH-1000XM5 Black"),
    ("carte graphique rtx 5070 ti", "Varn GeForce RTX 5070 Ti 16G"),
    ("typing tutor 17 (jewel case)", "Acme Typing Tutor 17"),
    # Not accessories
    ("belkin", "Belkin Neoprene Sleeve"),
    ("arkon cmp114", "Arkon CMP114 Camera Mount for Windshield"),
    ("kettle", "Electric Kettle with Limescale Filter"),
    ("kettle", "Glass Kettle 1.7 L, removable filter"),
    ("mixer", "Artisan Stand Mixer"),
    ("tea", "Green Tea Bags"),
    ("coffee beans 1kg", "Coffee Beans 1kg Bag"),
    ("quickbooks 2007", "QuickBooks Pro 2007"),
    ("modem", "Cable Modem DOCSIS 3.1"),
    ("airpods pro", "Apple AirPods Pro with Charging Case"),
    ("airpods", "Apple AirPods Pro"),
    ("office mac", "Microsoft Office Home for Mac"),
    ("apple watch series 9", "Apple Watch Series 9 GPS 41mm Aluminium Case with Sport Band"),
    ("logitech mouse", "Logitech Wireless Mouse for Laptop"),
    # Asked for
    ("iphone 15 case", "Silicone Case for iPhone 15"),
    ("case for iphone 15", "iPhone 15 Case"),
    ("hp 304 black", "HP 304 Black Ink Cartridge"),
    ("hp 304 ink", "Ink Cartridge for HP 304"),
    ("photoshop cs3 upgrade", "Adobe Photoshop CS3 Upg"),
    ("refurbished iphone 13", "iPhone 13 (Renewed)"),
]


@pytest.mark.parametrize(("query", "title"), EXACT_MATCHES)
def test_an_exact_match(query, title):
    (only,) = judged(query, title)
    assert (only.match, only.match_reason, only.set_aside) == ("exact", None, None)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("orla t40", "Orla T40 Mini toaster"),
        ("nespreso machine", "Nespresso Coffee Machine"),
        ("samsung galaxy s24", "Samsung S24 128GB"),
        ("kx-ts108", "Panasonic KX-TS108W"),
        ("nova s3 2tb", "Nova S3"),
        ("photoshop cs3 mac", "Adobe Photoshop CS3"),
        ("photoshop uprgade", "Photoshop Upgrade"),
        ("keyboard", "Keyboard and Mouse Combo"),
        ("kocher", "Bosch Eierkocher"),
        ("samsung 55 inch", "Samsung QE55Q60"),
        ("watch", "Casio Watch Leather Strap"),
        ("acme 28453 arcade gems deluxe pinball win 98 xp", "Arcade Gems Pinball"),
        ("nvidia rtx 4070", "MSI GeForce RTX 4070"),
        ("train sim modeler design studio", "Abacus Train Sim Modeler"),
    ],
)
def test_a_lesser_match_is_shown_when_there_is_no_better(query, title):
    assert shown(query, title) == [title]


@pytest.mark.parametrize(
    ("query", "title", "reason"),
    [
        ("galaxy s24", "Samsung Galaxy S24 Ultra", "another model: s24 ultra"),
        ("galaxy s24", "Samsung Galaxy S24+", "another model: s24 plus"),
        ("galaxy s24", "Samsung Galaxy S24 FE", "another model"),
        ("galaxy s24", "Samsung Galaxy S23", "another model: s23"),
        ("galaxy s24", "Samsung Galaxy A24", "s24"),
        ("galaxy s24 ultra", "Samsung Galaxy S24", "another model: s24"),
        ("galaxy s2", "Samsung Galaxy S24", "another model"),
        ("iphone 15 pro", "iPhone 15 Pro Max", "another model"),
        ("airpods pro", "AirPods Pro Max", "another model"),
        ("iphone 16", "iPhone 6 16GB", "another model"),
        ("pixel 8", "Google Pixel 8a", "another model: pixel 8a"),
        ("canon eos r6", "Canon EOS R6 Mark II", "another model"),
        ("galaxy s24", "Galaxy S24 Tempered Glass", "an accessory"),
        ("ipad 11", "iPad Pro 11", "another model"),
        ("rtx 4070", "RTX 4070Ti", "another model"),
        ("rtx4070", "RTX 4070 SUPER", "another model"),
        ("rtx 4070", "RTX 4060", "another model"),
        ("sony wh-1000xm5", "Sony WH-1000XM4", "another model"),
        ("sony wh-1000xm5", "Sony WF-1000XM5", "wf in place of wh"),
        ("sony a7 iii", "Sony A7 II", "another model"),
        ("photoshop elements 5", "Photoshop Elements 5.5", "another model"),
        ("microsoft office home student 2007", "Microsoft Office Home and Student 2010", "another model"),
        ("nova s3 2tb", "Nova S3 1TB", "another size: 1tb"),
        ("aa batteries 12 pack", "AA Batteries 4-Pack", "another pack"),
        ("iphone 15 black", "iPhone 15 Blue", "another colour"),
        ("photoshop cs3 mac", "Photoshop CS3 Windows", "another platform"),
        ("samsung 2tb ssd", "Crucial 2TB SSD", "samsung"),
        ("stainless steel kettle", "Stainless Steel Toaster", "another kind of thing: toaster"),
        ("sony wireless headphones", "Sony Wireless Speaker", "another kind of thing: speaker"),
        ("bosch cordless hammer drill 18v", "Makita Cordless Hammer Drill 18V", "bosch"),
        ("kettle", "Kettlebell 8 kg", "kettle"),
        ("mouse", "Tree House", "mouse"),
        ("stand", "Strand Lights", "stand"),
        ("iphone 15 case", "Apple iPhone 15", "another kind of thing: iphone"),
        ("samsung galaxy s24 ultra leather case", "Samsung Galaxy S24 Ultra", "case"),
        ("nova s3", "Case for Nova S3", "an accessory"),
        ("nova s3", "Nova S3 Case", "an accessory"),
        ("nova s3", "Nova S3 USB-C Cable", "an accessory"),
        ("galaxy s24", "Samsung Galaxy S24 5G Clear Cover", "an accessory"),
        ("galaxy s24", "Tempered Glass compatible with Galaxy S24", "an accessory"),
        ("galaxy s24", "Hülle Samsung Galaxy S24", "an accessory"),
        ("apple ipad", "Apple Pencil for iPad", "an accessory"),
        ("sony wh-1000xm5", "Ear Pads for Sony WH-1000XM5", "an accessory"),
        ("Alder AT7-200B Wireless Headphones Black", "Bumper for Alder AT7-200B Wireless Headphones", "an accessory"),
        ("Alder AT7-200B Wireless Headphones Black", "Alder AT7-200B Wireless Headphones Case", "an accessory"),
        ("nova s3", "Orion S3", "nova"),
        ("laptop", "Aluminium Laptop Stand", "an accessory"),
        ("kettle", "Kettle Descaler", "an accessory"),
        ("photoshop cs3", "Photoshop CS3 Upgrade", "an upgrade"),
        ("photoshop cs3 upgrade", "Adobe Photoshop CS3", "upgrade"),
        ("nova s3", "Nova S3 Starter Bundle", "a bundle"),
        ("sims 2 nightlife", "Sims 2 University", "nightlife"),
        ("desk chair without wheels", "Desk Chair with Wheels", "with wheels"),
        ("iphone 13", "iPhone 13 for parts", "not in working order"),
    ],
)
def test_another_thing_is_not_exact_and_says_why(query, title, reason):
    assert reason in (judged(query, title)[0].match_reason or "exact")


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("ram 16gb ddr4", ["Varn Swift 16GB DDR4 3200", "Oske Core 16GB DDR4 2666", "Varn Swift 8GB DDR4 3200"]),
        ("RAM 16Go DDR4", ["Varn Swift 16Go (2x8Go) DDR4", "Oske SO-DIMM 16 GB DDR4", "Varn Swift 16Go DDR5"]),
        ("muistikampa 16gb ddr4", ["Varn Swift 16GB DDR4", "Oske Core 16GB DDR4", "Oske Core 32GB DDR4"]),
        ("monitor 27 inch 144hz", ['Varn View 27" 144Hz', "Oske Q 27 in 144 Hz IPS", 'Varn View 24" 144Hz']),
    ],
)
def test_titles_may_omit_the_kind_of_thing(query, titles):
    assert matches(query, *titles) == "exact exact near"


@pytest.mark.parametrize("part", ["Active Backplate", "Thermal Shim"])
def test_a_cheap_part_does_not_lead_whether_or_not_its_name_is_known(part):
    cards = [offer("Varn GeForce RTX 3080 Gaming OC 10GB", 640), offer("Oske RTX 3080 Trio", 720)]
    cards.append(offer("Birk RTX 3080 Eagle 10G", 880))
    assert shown("rtx 3080", offer(f"Coolflow RTX 3080 {part}", 199), *cards) == [card.title for card in cards]


@pytest.mark.parametrize("title", ["The Glow 5", "Alder M87Z/A Glow 5"])
def test_an_article_or_a_codes_suffix_is_no_preposition(title):
    assert matches("glow 5", title, "Glow 5") == "exact exact"


def test_a_bargain_stays_exact():
    assert (
        matches("nova s3", offer("Nova S3 black", 40), offer("Nova S3", 140), offer("Nova S3 2TB", 150)).count("exact")
        == 3
    )


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("coffee", ["Alder coffee biscuits", "Birch coffee beans 1kg", "Cedar ground coffee 250g", "Elm coffee beans"]),
        ("coffee", ["Alder coffee wafers", "Birch coffee beans 1kg", "Cedar ground coffee 250g", "Elm coffee beans"]),
        ("café", ["Biscuits au café", "Café en grains 1kg", "Café moulu 250g", "Café en grains Elm"]),
        ("kaffee", ["Alder Kaffeekekse", "Birch Kaffee ganze Bohne", "Cedar Kaffee gemahlen", "Elm Kaffee 500g"]),
        ("コーヒー", ["コーヒークッキー", "コーヒー豆 1kg", "ドリップコーヒー", "コーヒー豆 500g"]),
    ],
)
def test_the_word_as_a_flavour_is_not_the_thing(query, titles):
    assert shown(query, *map(offer, titles, [2, 14, 6, 9])) == titles[1:]


@pytest.mark.parametrize(
    ("query", "thing", "cheaper"),
    [
        ("nova station", "Nova Station console", ["Kart Rally 8 - Nova Station", "Cave Quest (Nova Station)"]),
        ("ns5", "NS5 Digital Edition", ["Kart Rally 8 NS5", "Cave Quest NS5"]),
    ],
)
def test_a_consoles_games_are_not_the_console(query, thing, cheaper):
    assert shown(query, offer(thing, 400), *(offer(title, 50) for title in cheaper)) == [thing]


def test_a_computer_is_not_the_drive_that_it_has():
    drives = [offer("Varn P3 1000GB M.2 SSD", 55), offer("Oske 990 1TB NVMe", 90)]
    assert matches("ssd 1tb", *drives, offer("Birk Laptop i5 16GB 1TB SSD", 700)) == "exact exact other"


def test_a_word_inside_a_models_name_makes_another_model():
    assert matches("orla 12", "Birk Orla 12 128GB", "Birk Orla Note 12 128GB") == "exact near"


def test_goods_that_only_share_a_brand_with_the_thing_are_other():
    assert matches("lantern", "Alder lantern", "Birch lantern", "Alder stool") == "exact exact other"


def test_a_terse_listing_of_the_same_product_is_exact_only_at_a_like_price():
    def terse_at(price):
        return matches(
            "birk nova s3 2tb", offer("Birk Nova S3 2TB", 140, shop="a"), offer("Birk Nova S3", price, shop="b")
        )

    assert (terse_at(135), terse_at(80)) == ("exact exact", "exact near")


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("samsung 990 pro", ["Samsung 990 Pro", "Samsung SSD 990 Pro"]),
        ("varn swift 7", ["Varn Swift 7", "Varn Wireless Mouse Swift 7"]),
        ("nova s3 2tb", ["Nova S3 2TB", "Nova S3 Rugged 2TB"]),
        ("portable t5", ["Portable T5 SSD", "Portable SSD T5"]),
        ("alder ink", ["Alder Ink Black", "Alder Ink Cartridge"]),
    ],
)
def test_a_word_that_only_describes_it_does_not_hide_an_offer(query, titles):
    assert matches(query, *titles) == "exact exact"


def test_a_kit_of_memory_has_the_size_of_its_sum():
    titles = ["Varn RAM 2x8GB", "Oske RAM 2 x 8 GB", "Birk RAM 32GB (2x16GB)", "Elm RAM 8GB"]
    assert matches("ram 16gb", *titles) == "exact exact near near"
    assert matches("ram 8gb", *titles) == "near near near exact"
    assert matches("rtx 4060 8gb", "Varn RTX 4060 Wind 2X 8GB") == "exact"


def test_a_dear_offer_is_another_kind_of_thing_only_if_it_starts_with_another_noun():
    usual = [offer(f"Mémoire {name} Swift 16Go DDR4", 40) for name in ("Varn", "Oske", "Birk")]
    dear = [offer("Mémoire Elm Server 16Go DDR4", 140), offer("Laptop Elm Book 16Go DDR4", 500)]
    assert matches("16Go DDR4", *usual, *dear) == "exact exact exact exact near"
    assert matches(
        "ram 16gb", offer("Varn 16GB RAM", 40), offer("Birk 16GB RAM", 45), offer("Laptop 16GB RAM", 300)
    ) == ("exact exact other")


def test_silence_is_not_taken_for_without():
    fans = ["Alder ceiling fan", "Birch ceiling fan with light", "Cedar ceiling fan without light"]
    assert matches("ceiling fan without light", *fans) == "near other exact"
    assert matches("cola without sugar", "Alder cola", "Birch cola, sugar free") == "near exact"


def test_a_product_that_is_itself_an_accessory_is_shown():
    assert matches("varn 735", "Varn 735 Charger 65W", "Varn 735 Charger, white") == "near near"
    assert matches("nova s3", "Nova S3 Case", "Case for Nova S3") == "near other"


def test_a_cheap_thing_named_after_a_makers_product_does_not_lead():
    consoles = [offer("Nintendo Switch Konsole Neon", 279), offer("Nintendo Switch Grau", 289)]
    assert matches("nintendo switch", offer("Nintendo Switch Sports", 39), *consoles) == "near exact exact"


def test_a_games_soundtrack_is_not_the_game():
    listed = [offer("Persona 3 Portable: Original Soundtrack", 9), offer("Persona 3 Reload (PS4)", 60)]
    assert matches("persona 3", *listed, offer("Persona 5 - PlayStation 3", 34)) == "other exact near"


@pytest.mark.parametrize(("brand", "rival"), [("Kingston", "Corsair"), ("Varn", "Oske")])
@pytest.mark.parametrize("shop", ["a", "b"])
def test_a_brand_decides_even_from_another_shop(brand, rival, shop):
    listed = [offer(f"{brand} Fury 16GB DDR4", shop="a"), offer(f"{rival} Vengeance 16GB DDR4", shop=shop)]
    assert matches(f"{brand} 16gb ddr4", *listed) == "exact near"


def test_a_well_known_brand_is_missed_though_no_title_has_it():
    (only,) = judged("kingston 16gb ddr4", "Corsair Vengeance 16GB DDR4")
    assert (only.match, only.match_reason, only.set_aside) == ("near", "does not mention kingston", None)


@pytest.mark.parametrize(
    ("query", "wordy", "terse"),
    [
        ("ram 16gb ddr4", "RAM Varn Swift 16GB DDR4", "Oske Core 16GB DDR4"),
        ("alder kettle black", "Alder kettle, black", "Alder Wasserkocher schwarz"),
        ("alder leaf blower", "Alder leaf blower LB4500X", "Alder LB4500X Laubbläser"),
        (
            "Alder Tone 7 Wireless Speaker AT7-200B Black",
            "Alder Tone 7 Wireless Speaker AT7-200B Black",
            "Alder AT7200B",
        ),
    ],
)
def test_a_shop_that_words_it_otherwise_keeps_its_offer(query, wordy, terse):
    assert matches(query, offer(wordy, shop="a"), offer(terse, shop="b")) == "exact exact"


def test_a_terse_title_that_reads_and_costs_like_the_rest_is_the_same_kind_of_thing():
    wordy = [offer(f"{name} laptop, Corex 8GB RAM 256GB SSD", 500, shop="a") for name in ("Varn", "Oske")]
    terse = [offer("Birk Book 14, Corex 8GB RAM 256GB SSD", 450, shop="b"), offer("Birk Stick 8GB", 9, shop="b")]
    assert shown("laptop", *wordy, *terse) == [each.title for each in [*wordy, terse[0]]]


def test_a_word_that_another_shop_has_is_missed():
    assert (
        matches("steel kettle", offer("Alder steel kettle", shop="a"), offer("Glass kettle", shop="b")) == "exact near"
    )


def test_a_broad_query_keeps_every_brand_length_and_price():
    titles = ["Kettle", "Alder kettle", "Birch cordless rapid boil jug kettle 1.7 l, brushed", "Cedar travel kettle"]
    assert shown("kettle", *map(offer, titles, [25, 21, 140, 6])) == titles


def test_padding_for_a_query_that_nothing_answers_is_other():
    assert matches("zzyqx blorp", "Alder kettle", "Birch kettle", "Cedar kettle") == "other other other"


def test_a_shop_that_answers_in_another_script_is_believed_but_not_called_exact():
    assert matches("шланг", "Alder garden hose", "Birch garden hose 20 m", "Cedar garden hose") == "near near near"


def test_the_match_argument_chooses_the_tiers():
    titles = ["Nova S3 2TB", "Nova S3 1TB", "Case for Nova S3"]
    assert shown("nova s3 2tb", *titles) == shown("nova s3 2tb", *titles, match="all") == titles[:1]
    assert shown("nova s3 2tb", *titles, match="near") == titles[:2]
    assert shown("nova s3 2tb", *titles[1:]) == titles[1:2]


@pytest.mark.parametrize("query", ["nova s3 2tb under 100", "nova s3 2tb -black"])
def test_near_offers_do_not_replace_exact_ones_that_were_filtered_out(query):
    assert shown(query, offer("Nova S3 2TB black", 140), offer("Nova S3 1TB", 80)) == []


def test_an_excluded_word_is_excluded_in_any_form_unless_it_is_denied():
    titles = ["Steel kettle", "Glass kettle", "Wasserkocher schwarz", "Kettle, plastic free", "Kettle, plastics"]
    assert shown("kettle -glass -black -plastic", *titles) == [titles[0], titles[3]]


def test_the_outcome_depends_neither_on_order_nor_on_earlier_calls():
    titles = ["Nova S3 2TB", "Nova S3", "Nova S3 Shim", "Nova S3 1TB", "Nova S3 Case", "Orion S3 2TB", "Lantern"] * 2
    offers = [offer(title, 9 + 20 * at, shop="ab"[at % 2], position=at // 2 + 1) for at, title in enumerate(titles)]
    first = deepcopy(judged("nova s3 2tb", *offers))
    judged("lantern", *offers)
    judged("nova s3 2tb", *random.Random(0).sample(offers, len(offers)))
    assert offers == first


def test_prices_are_compared_in_one_currency():
    cards = [offer(f"Varn RTX 3080 {name}", 100_000, currency="JPY") for name in ("Trio", "Eagle")]
    assert matches("rtx 3080", offer("Oske RTX 3080 Ventus", 640, currency="EUR"), *cards) == "exact exact exact"


@pytest.mark.parametrize(
    ("query", "offers", "expected"),
    [
        ("4006381333931", ["Highlighter"], "exact"),
        ("978-0-306-40615-7", ["Error-Correction Coding"], "exact"),
        ("4006381333931", ["Highlighter", "Stapler"], "near near"),
        ("4006381333931", [f"Stapler {size}" for size in range(6)], " ".join(["other"] * 6)),
        ("036000291452", [offer("Tissues", gtin="0036000291452"), offer("Soap", gtin="4006381333931")], "exact other"),
        ("AT7-200B", ["Alder Tone speaker"], "near"),
        ("AT7-200B", [offer("Alder Tone", mpn="AT7200B"), "Alder Tone AT7-300B"], "exact other"),
        ("AT7-200B", [offer("Alder Tone AT7-200B", shop="a"), offer("Alder Tone", shop="b")], "exact exact"),
        ("AT7-200B", [offer("Alder Tone AT7-200B", 90), offer("Alder AT7-200B carrying case", 15)], "exact other"),
    ],
)
def test_a_query_for_a_number(query, offers, expected):
    assert matches(query, *offers) == expected


def test_what_the_shop_states_beside_the_title_counts():
    assert matches("sony headphones", offer("Wireless Headphones", brand="Sony")) == "exact"
    assert matches("lantern", offer("Alder Glow", category="Garden > Lanterns"), "Birch lantern") == "exact exact"
    assert matches("nova s3", offer("Nova S3 Shell", category="Phone cases"), "Nova S3") == "other exact"
    assert matches("nova s3", offer("Nova S3 Blue", category="Phones & Accessories"), "Nova S3") == "exact exact"


def test_words_in_the_rest_of_the_record_count_and_bare_numbers_do_not():
    assert shown("running shoes", offer("Pegasus 41", text="Pegasus 41 Road Running Shoes $130"))
    assert matches("iphone 15", offer("Apple iPhone", text="Apple iPhone 15% off")) != "exact"


def test_the_link_completes_a_title_that_was_cut_short():
    assert matches("nova s3 2tb", offer("Nova Portable Solid…", url="http://shop.test/nova-portable-s3-2tb")) == "exact"


def test_a_query_echoed_in_a_link_proves_nothing():
    assert matches("kettle", offer("Toaster", url="http://shop.test/p/7?search=kettle")) == "other"


def test_a_books_title_names_no_accessory():
    assert matches("dream", "The Case for a Dream", domain="books") == "exact"
    assert judged("dune", "Dune", "Summary of Dune", domain="books")[1].set_aside == "a book about the book"


@pytest.mark.parametrize("language", LANGUAGES)
def test_colours_conditions_and_accessories_are_known_in_every_language(language):
    def word_for(key, name):
        entry = next(entry for entry in words(key, language) if entry.partition(":")[0] == name)
        return entry.rpartition(": ")[2].split(", ")[0].lstrip("*")

    black, white, case = (
        word_for("titles.colours", "black"),
        word_for("titles.colours", "white"),
        parse_title("case").kind.names(language)[0],
    )
    titles = [
        f"Nova S3 {word}" for word in (black, white, f"{case} {black}", f"{black} {words('titles.used', language)[0]}")
    ]
    reasons = [each.set_aside and each.set_aside.partition(":")[0] for each in judged("nova s3 black", *titles)]
    assert reasons == [None, "another colour", "an accessory", "used"]


@pytest.mark.parametrize(
    ("domain", "arguments", "fields", "reason"),
    [
        ("general", {"max_price": "20"}, {"price": Decimal(18), "shipping": Decimal(3)}, "dearer than 20"),
        ("general", {"min_price": "20"}, {"price": Decimal(18)}, "cheaper than 20"),
        ("general", {"min_price": "18", "max_price": "18"}, {"price": Decimal(18)}, None),
        ("general", {"max_price": "20", "currency": "eur"}, {"price": Decimal(900), "currency": "JPY"}, None),
        ("general", {"max_price": "20"}, {}, "no price to hold against the price range"),
        ("general", {"in_stock": "yes"}, {"availability": "out_of_stock"}, "not in stock"),
        ("general", {"in_stock": "yes"}, {}, None),
        ("general", {"condition": "used"}, {}, "new, not used"),
        ("general", {"condition": "used"}, {"condition": "used"}, None),
        ("general", {}, {"condition": "used"}, "used"),
        ("music", {"artist": "joni mitchell"}, {"text": "Blue by Mitchell, Joni"}, None),
        ("music", {"artist": "joni mitchell"}, {"attributes": {"artist": "Weezer"}}, "artist is not joni mitchell"),
        ("music", {"format": "vinyl"}, {"text": "Blue (LP)"}, None),
        ("music", {"format": "vinyl"}, {"text": "Blue (CD)"}, "format is not vinyl"),
        ("books", {"isbn": "0-306-40615-2"}, {"text": "ISBN 978-0-306-40615-7"}, None),
        ("books", {"isbn": "9780306406157"}, {"gtin": "9781861972712"}, "isbn is not 9780306406157"),
        ("books", {"isbn": "9780306406157"}, {}, None),
        ("software", {"platform": "windows"}, {"text": "Blue (Win/Mac)"}, None),
        ("software", {"platform": "windows"}, {"text": "Blue for Mac"}, "platform is not windows"),
        ("software", {"upgrade": "yes"}, {}, "upgrade is not yes"),
        ("jobs", {"location": "munchen"}, {"attributes": {"location": "München, Bayern"}}, None),
        ("jobs", {"location": "berlin"}, {"attributes": {"location": "Hamburg"}}, "location is not berlin"),
    ],
)
def test_filters(domain, arguments, fields, reason):
    assert judged("blue", offer("Blue", **fields), domain=domain, **arguments)[0].set_aside == reason


def test_a_title_gives_away_its_condition():
    listed = judged("iphone 13", "iPhone 13 (Renewed)", "iPhone 13 Pre-Owned", "iPhone 13, never used")
    assert [each.set_aside for each in listed] == ["refurbished", "used", None]


def test_a_flag_lets_in_what_would_be_set_aside():
    assert matches("acrobat", "Acrobat Upgrade", domain="software", upgrade="true") == "exact"


def test_a_related_profession_is_a_lesser_match_and_a_translation_a_full_one():
    titles = ["Python Developer", "Python-Entwicklerin (m/w/d)", "Software Engineer, Python", "Accountant"]
    same, translated, related, other = listed = judged("python developer", *titles, domain="jobs")
    assert other.relevance < related.relevance < same.relevance == translated.relevance == 1
    assert [bool(each.set_aside) for each in listed] == [False, False, False, True]


def test_a_profile_orders_postings():
    titles = ["Intensive Care Nurse", "Nurse", "Midwife", "Welder with a van"]
    listed = judged("", *titles, domain="jobs", profile="I am a nurse with five years in intensive care")
    scores = [each.relevance for each in listed]
    assert scores == sorted(set(scores), reverse=True)
    assert [each.set_aside for each in listed] == [None, None, None, "nothing of the profile"]


def test_the_library_call_takes_prices_as_text_or_numbers_or_not_at_all():
    listed = [
        {"title": "Alder kettle", "price": "21.00"},
        {"title": "Kettle", "price": 9.5},
        {"title": "", "price": None},
    ]
    assert judge_offers("kettle", listed) == ["exact", "exact", "other"]
    assert judge_offers("kettle", []) == []


@pytest.mark.parametrize(
    ("listed", "message"), [({"price": "2"}, "has no title"), ({"title": "a", "price": "2 €"}, "plain price")]
)
def test_the_library_call_names_a_faulty_offer(listed, message):
    with pytest.raises(WrongCallError, match=f"offer 1.*{message}"):
        judge_offers("kettle", [listed])


TEXT = st.text(max_size=20) | st.text("aintbvx0125 .,-+/\"'(²é电", max_size=20)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXT, TEXT)
def test_any_text_is_refused_as_a_query_or_matches_itself(text, other):
    try:
        criteria = SearchCriteria.from_arguments(load_domain(), {"q": text})
    except WrongCallError as error:
        assert "empty" in str(error)
    else:
        offers = [offer(criteria.text), offer(other)]
        judge_list(SearchCriteria(text=criteria.text, domain=criteria.domain), offers)
        assert offers[0].match == "exact"
