from decimal import Decimal

import pytest

from shopbot_scrapy.gtin import read_gtin

EAN, UPC, EAN_8, CASE = "4006381333931", "036000291452", "96385074", "10614141000415"


@pytest.mark.parametrize(
    ("written", "gtin"),
    [
        (EAN, EAN),
        (EAN_8, EAN_8),
        (CASE, CASE),
        (UPC, f"0{UPC}"),
        (f"0{EAN}", EAN),
        (f"000000{EAN_8}", EAN_8),
        ("4 006381 333931", EAN),
        (f"https://id.example/01/0{EAN}", EAN),
        (f'="{EAN}"', EAN),
        (f"'{EAN}", EAN),
        (f"{EAN},00", EAN),
        (int(UPC), f"0{UPC}"),
        (float(EAN), EAN),
        (Decimal(EAN), EAN),
        ("0-306-40615-2", "9780306406157"),
        ("978-0-306-40615-7", "9780306406157"),
        ("080442957X", "9780804429573"),
        ("080442957x", "9780804429573"),
    ],
)
def test_each_spelling_of_a_code_gives_the_same_text(written, gtin):
    assert read_gtin(written) == read_gtin(gtin) == gtin


@pytest.mark.parametrize("code", [EAN, UPC, EAN_8, CASE])
def test_any_one_wrong_digit_is_noticed(code):
    slips = {f"{code[:place]}{digit}{code[place + 1 :]}" for place in range(len(code)) for digit in range(10)}
    assert [slip for slip in slips if read_gtin(slip)] == [code]


@pytest.mark.parametrize(
    "written",
    [None, "", "n/a", "17", "0306406153", "030640615X", "X306406152", f"99{EAN}", f"{EAN}A", "4.00638E+12", "٩٦٣٨٥٠٧٤"],
)
def test_what_is_no_code_is_refused(written):
    assert read_gtin(written) is None


@pytest.mark.parametrize("filler", ["0" * 8, "0" * 10, "0" * 13])
def test_a_filler_that_many_products_share_is_no_code(filler):
    assert read_gtin(filler) is None
