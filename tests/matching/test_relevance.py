from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopbot_scrapy.domains.loader import load_domain
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.items import Offer
from shopbot_scrapy.matching.criteria import SearchCriteria
from shopbot_scrapy.matching.relevance import judge


def verdict(query, title, domain="general", arguments=None, **fields):
    criteria = SearchCriteria.from_arguments(load_domain(domain), {"q": query} | (arguments or {}))
    return judge(criteria, Offer(title=title, **fields))


FULL_MATCHES = [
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
    ("glass", "Wine Glasses"),
    ("mens shoes", "Running Shoe for Men"),
    ("cafe creme", "Café Crème 1 kg"),
    ("kopfhörer", "Sony KOPFHÖRER"),
    ("чайник", "Чайник электрический Bosch"),
    ("电水壶", "美的电水壶1.7L"),
    ("kettle", "Bosch Wasserkocher"),
    ("cheapest kettle", "Steel Kettle"),
    # Not accessories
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
    ("keyboard", "Keyboard and Mouse Combo"),
    # Asked for
    ("iphone 15 case", "Silicone Case for iPhone 15"),
    ("case for iphone 15", "iPhone 15 Case"),
    ("hp 304 ink", "Ink Cartridge for HP 304"),
    ("photoshop cs3 upgrade", "Adobe Photoshop CS3 Upg"),
    ("refurbished iphone 13", "iPhone 13 (Renewed)"),
]


@pytest.mark.parametrize(("query", "title"), FULL_MATCHES)
def test_a_full_match(query, title):
    assert verdict(query, title) == (1, None)


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("samsnug galaxy s24", "Samsung Galaxy S24"),
        ("ketle", "Steel Kettle"),
        ("无线耳机", "小米无线蓝牙耳机"),
        ("978-0-306-40615-7", "Error-Correction Coding"),
        ("logitec mose", "Logitech Mouse"),
        ("ipohne 15", "Apple iPhone 15"),
        ("nespreso machine", "Nespresso Coffee Machine"),
        ("samsung galaxy s24", "Galaxy S24 128GB"),
        ("samsung galaxy s24", "Samsung S24 128GB"),
        ("sony wh-1000xm5 headphones", "Sony WH-1000XM5 Black"),
        ("kx-ts108", "Panasonic KX-TS108W"),
        ("nova s3 2tb", "Nova S3"),
        ("photoshop cs3 mac", "Adobe Photoshop CS3"),
        ("kocher", "Bosch Eierkocher"),
        ("samsung 55 inch", "Samsung QE55Q60"),
        ("arkon cmp114", "Arkon CMP114 Camera Mount for Windshield"),
        ("watch", "Casio Watch Leather Strap"),
        ("photoshop uprgade", "Photoshop Upgrade"),
        ("acme 28453 arcade gems deluxe pinball win 98 xp", "Arcade Gems Pinball"),
        ("typing tutor 17 (jewel case)", "Acme Typing Tutor 17 for Schools"),
        ("belkin", "Belkin Neoprene Sleeve"),
        ("kopfhoerer", "Sony Kopfhörer"),
        ("sony wh-1000xm5", "Sony WH-1000XM5 Carrying Case"),
        ("nvidia rtx 4070", "MSI GeForce RTX 4070"),
        ("train sim modeler design studio", "Abacus Train Sim Modeler"),
    ],
)
def test_a_lesser_match_is_kept(query, title):
    score, set_aside = verdict(query, title)
    assert set_aside is None
    assert 0 < score < 1


@pytest.mark.parametrize(
    ("query", "title", "reason"),
    [
        ("galaxy s24", "Samsung Galaxy S24 Ultra", "another model: s24 ultra"),
        ("galaxy s24", "Samsung Galaxy S24+", "another model: s24 plus"),
        ("galaxy s24", "Samsung Galaxy S24 FE", "another model"),
        ("galaxy s24", "Samsung Galaxy S23", "another model: s23"),
        ("galaxy s24", "Samsung Galaxy A24", "s24"),
        ("galaxy s24 ultra", "Samsung Galaxy S24", "ultra"),
        ("galaxy s2", "Samsung Galaxy S24", "another model"),
        ("iphone 15 pro", "iPhone 15 Pro Max", "another model"),
        ("airpods pro", "AirPods Pro Max", "another model"),
        ("iphone 16", "iPhone 6 16GB", "another model"),
        ("pixel 8", "Google Pixel 8a", "another model: 8a"),
        ("canon eos r6", "Canon EOS R6 Mark II", "another model"),
        ("galaxy s24", "Galaxy S24 Tempered Glass", "an accessory"),
        ("ipad 11", "iPad Pro 11", "another model"),
        ("rtx 4070", "RTX 4070Ti", "another model"),
        ("rtx4070", "RTX 4070 SUPER", "another model"),
        ("rtx 4070", "RTX 4060", "another model"),
        ("sony wh-1000xm5", "Sony WH-1000XM4", "another model"),
        ("sony wh-1000xm5", "Sony WF-1000XM5", "wh-1000xm5"),
        ("sony a7 iii", "Sony A7 II", "iii"),
        ("photoshop elements 5", "Photoshop Elements 5.5", "another model"),
        ("microsoft office home student 2007", "Microsoft Office Home and Student 2010", "another model"),
        ("nova s3 2tb", "Nova S3 1TB", "another size: 1tb"),
        ("aa batteries 12 pack", "AA Batteries 4-Pack", "another size"),
        ("iphone 15 black", "iPhone 15 Blue", "another colour"),
        ("photoshop cs3 mac", "Photoshop CS3 Windows", "another platform"),
        ("samsung 2tb ssd", "Crucial 2TB SSD", "samsung"),
        ("stainless steel kettle", "Stainless Steel Toaster", "kettle"),
        ("sony wireless headphones", "Sony Wireless Speaker", "headphones"),
        ("bosch cordless hammer drill 18v", "Makita Cordless Hammer Drill 18V", "bosch"),
        ("kettle", "Kettlebell 8 kg", "kettle"),
        ("mouse", "Tree House", "mouse"),
        ("stand", "Strand Lights", "stand"),
        ("iphone 15 case", "Apple iPhone 15", "case"),
        ("samsung galaxy s24 ultra leather case", "Samsung Galaxy S24 Ultra", "case"),
        ("nova s3", "Case for Nova S3", "an accessory"),
        ("nova s3", "Nova S3 Case", "an accessory"),
        ("nova s3", "Nova S3 USB-C Cable", "an accessory"),
        ("galaxy s24", "Samsung Galaxy S24 5G Clear Cover", "an accessory"),
        ("galaxy s24", "Tempered Glass compatible with Galaxy S24", "an accessory"),
        ("galaxy s24", "Hülle Samsung Galaxy S24", "an accessory"),
        ("apple ipad", "Apple Pencil for iPad", "an accessory"),
        ("sony wh-1000xm5", "Ear Pads for Sony WH-1000XM5", "an accessory"),
        ("nova s3", "Orion S3", "nova"),
        ("laptop", "Aluminium Laptop Stand", "an accessory"),
        ("kettle", "Kettle Descaler", "an accessory"),
        ("photoshop cs3", "Photoshop CS3 Upgrade", "an upgrade"),
        ("photoshop cs3 upgrade", "Adobe Photoshop CS3", "upgrade"),
        ("nova s3", "Nova S3 Starter Bundle", "a bundle"),
        ("iphone 13", "iPhone 13 - Refurbished", "refurbished"),
        ("iphone 13", "iPhone 13 (Pre-Owned)", "used"),
        ("iphone 13", "iPhone 13 for parts", "not in working order"),
    ],
)
def test_another_thing_is_set_aside_with_the_reason(query, title, reason):
    assert reason in (verdict(query, title).set_aside or "kept")


def test_what_the_shop_states_beside_the_title_counts_in_full():
    assert verdict("sony headphones", "Wireless Headphones", brand="Sony") == (1, None)
    assert verdict("4006381333931", "Highlighter", gtin="4006381333931") == (1, None)


def test_words_in_the_rest_of_the_record_count_for_less_and_bare_numbers_not_at_all():
    assert verdict("running shoes", "Pegasus 41", text="Pegasus 41 Road Running Shoes $130") == (0.6, None)
    assert verdict("iphone 15", "Apple iPhone", text="Apple iPhone 15% off").set_aside


def test_the_link_completes_a_title_that_was_cut_short():
    assert verdict("nova s3 2tb", "Nova Portable Solid…", url="http://shop.test/nova-portable-s3-2tb") == (1, None)


def test_a_query_echoed_in_a_link_proves_nothing():
    assert verdict("kettle", "Toaster", url="http://shop.test/p/7?search=kettle").set_aside


def test_a_books_title_names_no_accessory():
    assert verdict("dream", "The Case for a Dream", domain="books") == (1, None)
    assert verdict("dune", "Summary of Dune", domain="books").set_aside == "a book about the book"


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
    assert verdict("blue", "Blue", domain, arguments, **fields).set_aside == reason


def test_a_flag_lets_in_what_would_be_set_aside():
    assert verdict("acrobat", "Acrobat Upgrade", "software", {"upgrade": "true"}) == (1, None)


def test_a_related_profession_is_a_lesser_match_and_a_translation_a_full_one():
    titles = ["Python Developer", "Python-Entwicklerin (m/w/d)", "Software Engineer, Python", "Accountant"]
    same, translated, related, other = (verdict("python developer", title, "jobs") for title in titles)
    assert same == translated == (1, None)
    assert related.set_aside is None
    assert other.score < related.score < 1
    assert other.set_aside


def test_a_profile_orders_postings():
    profile = {"profile": "I am a nurse with five years in intensive care"}
    titles = ["Intensive Care Nurse", "Nurse", "Midwife", "Welder with a van"]
    scores = [verdict("", title, "jobs", profile).score for title in titles]
    assert scores == sorted(set(scores), reverse=True)
    assert verdict("", titles[-1], "jobs", profile).set_aside


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.text(max_size=20) | st.text("aintbvx0125 .,-+/\"'(²é电", max_size=20))
def test_any_text_is_refused_as_a_query_or_matches_itself(text):
    try:
        assert verdict(text, text).set_aside is None
    except WrongCallError as error:
        assert "empty" in str(error)
