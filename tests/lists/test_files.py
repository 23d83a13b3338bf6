import io
from decimal import Decimal

import pytest
from xlsxwriter import Workbook

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.product_list import MAX_PRODUCTS, read_product_list
from tests.workbooks import workbook

KETTLE, MUG = ("Alder kettle, steel", "0012345678905", Decimal("1249.90")), ("Zoë's mug", None, Decimal("4.5"))
CLEAN = 'Name,GTIN,Price\n"Alder kettle, steel",0012345678905,1249.90\nZoë\'s mug,,4.50\n'
CELLS = [["Name", "EAN", "Price"], ["Alder kettle, steel", 12345678905, 1249.9], ["Zoë's mug", "", 4.5]]


def essentials(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return [(product.name, product.gtin, product.price) for product in read_product_list(content, **options).products]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("4.50", "£4.50").encode("cp1252"),
        "sep=;\nProducts;\n;\nArtikel;EAN;Preis (EUR)\n\nAlder kettle, steel;12345678905;1.249,90\nZoë's mug;;4,5;;\n",
        "\tOur_Price\tproductName\tUPC\tX\n\t$1,249.90\t Alder  kettle, steel\t'012345678905\t\n\t$4.50\tZoë's mug\n",
        "Name|Description|Barcode|Price\nAlder kettle, steel|Shiny|12345678905.0|1 249,90 €\nZoë's mug|Blue|n/a|4,50 €",
        workbook(CELLS),
        workbook([["Read me first"]], [["Stock, May"], [], *CELLS[:2], [], CELLS[0], CELLS[2], ["Total", "", 1254.4]]),
    ],
    ids=["clean", "BOM", "UTF-16", "Windows-1252", "German", "tabs", "bars", "XLSX", "second sheet"],
)
def test_a_list_as_people_save_it(content):
    assert essentials(content) == [KETTLE, MUG]


def test_options_settle_what_a_file_leaves_open():
    assert essentials("Name\nЧайник".encode("cp1251"), encoding="windows-1251") == [("Чайник", None, None)]
    assert essentials(workbook(CELLS, CELLS[::2]), sheet="Sheet2") == [MUG]
    columns = {"name": "what", "price": "Our price"}
    assert essentials("What,Price,Our price\nZoë's mug,3,4.50", columns=columns) == [MUG]


@pytest.mark.parametrize(
    "text", ["Name;Price in CHF\nMug;4", "Name;Price\nMug;CHF 4", "Name;Price;Currency\nMug;4;chf"]
)
def test_the_currency_of_a_price(text):
    assert read_product_list(text.encode()).products[0].currency == "CHF"


def test_what_is_ignored_is_named():
    listed = read_product_list(b"Name;Price\nMug;on request\n;12.00\nJug;-3")
    assert [product.price for product in listed.products] == [None, None]
    assert [warning.split()[1].rstrip(":") for warning in listed.warnings] == ["2", "3", "4"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no product"),
        ("Name,Price\n", "no product"),
        ("Name;Price\nMug;1.234", "line 2: the price '1.234'"),
        ("Name,Price\nMug,4,50", "line 2 has more cells"),
        ('Name,Price\n"Mug,4\nJug,5', "line 2 has a stray quotation mark"),
        ("Name,Price,Our price\nMug,3,4", "'Price' and 'Our price'"),
        ("Mug;4,50\nJug;5,00", "no header"),
        (bytes(range(256)), "text cannot be read"),
        (workbook(CELLS, [row[:2] for row in CELLS]), "name the sheet"),
        ("<table>\n<tr><td>Mug</td></tr>\n</table>", "it is HTML or XML"),
        (workbook(CELLS, CELLS), "'Sheet1' and 'Sheet2'"),
        (workbook(CELLS)[:900], "cannot be read as a workbook"),
        ("Name\n" + "Mug\n" * (MAX_PRODUCTS + 1), "more than 10,000 rows"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_used(content, cause):
    with pytest.raises(WrongCallError, match=cause):
        essentials(content)


@pytest.mark.parametrize(
    ("content", "cell"),
    [
        ('Name,EAN,Price\nMug,"4,09612E+12",4', "4,09612E+12"),
        ("Name,Price\nMug,#N/A", "#N/A"),
        (workbook([["Name", "Price"], ["Mug", "=NA()"]], values={"=NA()": "#N/A"}), "#N/A"),
    ],
    ids=["rounded", "error", "error in a workbook"],
)
def test_a_spoiled_cell_is_named_and_its_row_is_used(content, cell):
    listed = read_product_list(content.encode() if isinstance(content, str) else content)
    assert ([product.name for product in listed.products], cell in listed.warnings[0]) == (["Mug"], True)


def test_quotation_marks_in_a_tab_separated_name():
    assert essentials('Name\tPrice\n"Birch" kettle\t4\nMug\t5') == [('"Birch" kettle', None, 4), ("Mug", None, 5)]


@pytest.mark.parametrize("shown", ['#,##0.00 "€"', "#,##0.00\\ [$€-407]", "[$EUR] 0.00"])
def test_the_currency_in_a_cells_format(shown):
    with Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Name", "Mug"])
        sheet.write(0, 1, "Price")
        sheet.write(1, 1, 22, book.add_format({"num_format": shown}))
    [mug] = read_product_list(content.getvalue()).products
    assert (mug.price, mug.currency) == (22, "EUR")


@pytest.mark.parametrize("cell", ["Z1048576", "XFD5001"])
def test_a_stray_cell_does_no_harm(cell):
    with Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Product", "Mug"])
        sheet.write(cell, " ")
    assert essentials(content.getvalue()) == [("Mug", None, None)]


SHOPIFY = """Handle,Title,Body (HTML),Vendor,Option1 Name,Option1 Value,Variant SKU,Variant Price,\
Variant Compare At Price,Variant Barcode,Image Src,Cost per item,Price / International
s3,Nova S3,<p>Fast</p>,Nova,Capacity,1TB,S1,80.00,99.00,'4006381333931,a.jpg,50.00,
s3,,,,,2TB,S2,150.00,,,,90.00,
s3,,,,,,,,,,b.jpg,,
mug,Mug,,Orla,Title,Default Title,M,4.50,,,,,"""
WOOCOMMERCE = """ID,Type,SKU,"GTIN, UPC, EAN, or ISBN",Name,Description,Date sale price starts,Date sale price ends,\
Sale price,Regular price,Parent,Brands,Attribute 1 name,Attribute 1 value(s)
7,variable,S,,Nova S3,Fast,,,,,,Nova,Capacity,"1TB, 2TB"
8,variation,S1,4006381333931,Nova S3 1TB,,,,80,99,id:7,,Capacity,1TB
9,variation,S2,,Nova S3,,,2001-01-31 23:59:59,120,150,S,,Capacity,2TB
10,simple,M,,Mug,,2999-01-01,,3,4.50,,Orla,,"""
GOOGLE = """id\ttitle\tdescription\tprice\tsale_price\tsale_price_effective_date\tbrand\tgtin\tsize
S1\tNova S3\tFast\t99.00 USD\t80.00 USD\t\tNova\t4006381333931\t1TB
S2\tNova S3 2TB\tFast\t150.00 USD\t120.00 USD\t2001-01-01T00:00Z/2001-01-31T00:00Z\tNova\t\t2TB
M\tMug\t\t4.50 USD\t\t\tOrla"""


@pytest.mark.parametrize("export", [SHOPIFY, WOOCOMMERCE, GOOGLE], ids=["Shopify", "WooCommerce", "Google"])
def test_a_shop_systems_export(export):
    listed = read_product_list(export.encode())
    assert [(one.sku, one.brand, one.name, one.gtin, one.price) for one in listed.products] == [
        ("S1", "Nova", "Nova S3 1TB", "4006381333931", 80),
        ("S2", "Nova", "Nova S3 2TB", None, 150),
        ("M", "Orla", "Mug", None, Decimal("4.5")),
    ]
    assert listed.warnings == []


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Artikel;EK netto;VK netto;VK brutto\nTasse;2,00;4,00;4,76", {"price": Decimal("4.76"), "cost": 2}),
        ("Name,Price (pence)\nMug,450", {"price": Decimal("4.5"), "currency": "GBP"}),
        ("Item,Description,Price\nMG-100,Mug,4", {"name": "Mug", "sku": "MG-100"}),
        ("Brand,Model,Variant\nNova,S3,1TB\nNova,S3,2TB", {"name": "S3 1TB", "brand": "Nova", "mpn": None}),
    ],
)
def test_headers_as_they_are_meant(text, facts):
    product = read_product_list(text.encode()).products[0]
    assert {name: getattr(product, name) for name in facts} == facts


def line_of(text):
    return read_product_list(text.encode(), detail="quantity").products[0]


TWO_KETTLES = (
    "2 x kettle|2x kettle|- 2×kettle|kettle x2|kettle, 2|kettle;2|2 kettle|kettle 2x|2xkettle|kettle (2)|2 pcs kettle|"
    "kettle qty 2|two kettle|1. 2 x kettle|Product,Amount\nkettle,2|Item;Order qty\nkettle;2 pcs"
)


@pytest.mark.parametrize(
    ("text", "name", "quantity"),
    [
        *((text, "kettle", 2) for text in TWO_KETTLES.split("|")),
        ("# for Ann\n\nProduct,Qty,Price\nkettle,2,1.234", "kettle", 2),
        ("1 x poco x3", "poco x3", 1),
        ("Phone 15 x2", "Phone 15", 2),
        ("2 dozen eggs", "eggs", 24),
        ("2 tins of tomatoes", "tins of tomatoes", 2),
        *((text, text, 1) for text in ("Poco X3", "2x4 lumber", "paper 4 x 6", "3 in 1 oil", "Aurio H7, black")),
        *((text, text, 1) for text in ("1,5 l bottle", "cable 1,5", "4 x 6 photo paper", "1.7 l kettle")),
    ],
)
def test_a_line_of_a_shopping_list(text, name, quantity):
    line = line_of(text)
    assert (line.name, line.quantity, line.amount) == (name, quantity, None)


@pytest.mark.parametrize("text", ["1.5 kg rice", "1500g of rice", "rice 1,5 kg", "Item,Amount\nrice,1.5 kg"])
def test_an_amount(text):
    line = line_of(text)
    assert (line.name, line.amount, line.unit) == ("rice", Decimal("1.5"), "kg")


@pytest.mark.parametrize("text", ["0 x kettle", "Name;Qty\nkettle;1,5", "Name;Qty\nkettle;some"])
def test_a_quantity_that_cannot_be_read_is_not_guessed(text):
    assert "its quantity" in line_of(text).doubt


@pytest.mark.parametrize(
    "titles", ["RRP,Sell Price (inc VAT)", "List Price,Web Price", "RRP,Selling", "RRP,List Price", "Listenpreis,VK"]
)
def test_the_selling_price_goes_before_a_list_price(titles):
    assert essentials(f"Product,{titles}\nMug,70,55") == [("Mug", None, 55)]


@pytest.mark.parametrize(
    ("title", "cell", "name", "warnings"),
    [
        ("Condition", "New", "Mug", 0),
        ("Condition", "Like new", "Mug used", 0),
        ("Zustand", "gebraucht", "Mug gebraucht", 0),
        ("Google Shopping / Condition", "used", "Mug used", 0),
        ("Condition", "C3", "Mug", 1),
    ],
)
def test_a_condition_joins_the_name(title, cell, name, warnings):
    listed = read_product_list(f"Name,{title}\nMug,{cell}".encode())
    assert (listed.products[0].name, len(listed.warnings)) == (name, warnings)
