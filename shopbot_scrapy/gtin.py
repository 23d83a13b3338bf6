"""Barcodes: EAN, UPC and ISBN, brought to one spelling so that equal codes are equal texts."""

import re

_SHORT, _LONG = 8, 13
_NO_PART_OF_IT = re.compile(r"""^http.*/01/|[ '"=-]|[.,]0+$""")  # a GS1 Digital Link, or a spreadsheet's marks
_DIGITS = re.compile(r"0*([1-9][0-9]{5,13})")
_ISBN_10 = re.compile(r"(?!0{10})[0-9]{9}[0-9Xx]")  # zeros stand for no code, yet pass the check


def read_gtin(written: object) -> str | None:
    """With 8, 13 or 14 digits, whatever zeros a spreadsheet has dropped. None unless its check digit is right.

    >>> read_gtin("12345678905"), read_gtin("0-8044-2957-X"), read_gtin("4006381333932")
    ('0012345678905', '9780804429573', None)
    """
    code = _NO_PART_OF_IT.sub("", str(written or ""))
    if _is_isbn_10(code):
        return f"978{code[:9]}{_check_digit(f'978{code[:9]}')}"
    found = _DIGITS.fullmatch(code)
    if not found or _check_digit(found[1][:-1]) != found[1][-1]:
        return None
    return found[1].zfill(_SHORT if len(found[1]) <= _SHORT else _LONG)


def _check_digit(digits: str) -> str:
    return str(-sum(int(digit) * (1 if place % 2 else 3) for place, digit in enumerate(reversed(digits))) % 10)


def _is_isbn_10(code: str) -> bool:
    values = (int(digit) if digit.isdecimal() else 10 for digit in code)
    return bool(_ISBN_10.fullmatch(code)) and sum(place * value for place, value in enumerate(values, 1)) % 11 == 0
