from decimal import Decimal

import pytest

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
        "sep=;\nProducts;\n;\nArtikel;EAN;Preis (EUR)\n\nAlder kettle, steel;12345678905;1.249,90\nZoë's mug;;4,5;;\n",
        "\tOur_Price\tproductName\tUPC\tX\n\t$1,249.90\t Alder  kettle, steel\t'012345678905\t\n\t$4.50\tZoë's mug\n",
        "Name|Description|Barcode|Price\nAlder kettle, steel|Shiny|12345678905.0|1 249,90 €\nZoë's mug|Blue|n/a|4,50 €",
        workbook(CELLS),
        workbook([["Read me first"]], [["Stock, May"], [], *CELLS[:2], [], CELLS[0], CELLS[2], ["Total", "", 1254.4]]),
    ],
    ids=["clean", "BOM", "UTF-16", "German", "tabs", "bars", "XLSX", "second sheet"],
)
def test_a_list_as_people_save_it(content):
    assert essentials(content) == [KETTLE, MUG]


def test_options_settle_what_a_file_leaves_open():
    assert essentials(CLEAN.encode("cp1252"), encoding="cp1252") == [KETTLE, MUG]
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
        ("Name,EAN\nMug,4.00638E+12", "lost digits"),
        ("Name,Price,Our price\nMug,3,4", "'Price' and 'Our price'"),
        ("Mug;4,50\nJug;5,00", "no header"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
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
    ("text", "name", "quantity"),
    [
        *(
            (text, "kettle", 2)
            for text in ("2 x kettle", "2x kettle", "- 2×kettle", "kettle x2", "kettle, 2", "kettle;2")
        ),
        ("# for Ann\n\nProduct,Qty,Price\nkettle,2,1.234", "kettle", 2),
        ("1 x poco x3", "poco x3", 1),
        *((text, text, 1) for text in ("Poco X3", "2x4 lumber", "paper 4 x 6", "3 in 1 oil", "Aurio H7, black")),
        *((text, text, 1) for text in ("1,5 l bottle", "cable 1,5")),
    ],
)
def test_a_line_of_a_shopping_list(text, name, quantity):
    (product,) = read_product_list(text.encode(), detail="quantity").products
    assert (product.name, product.quantity) == (name, quantity)


@pytest.mark.parametrize("text", ["0 x kettle", "Name;Qty\nkettle;1,5", "Name;Qty\nkettle;some"])
def test_a_quantity_is_a_whole_number(text):
    with pytest.raises(WrongCallError, match="whole number"):
        read_product_list(text.encode(), detail="quantity")
