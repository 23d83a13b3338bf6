import io

import pytest
from xlsxwriter import Workbook

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.tables import sheets_of


@pytest.mark.parametrize("cell", ["Z1048576", "XFD5001"])
def test_a_stray_cell_is_named_before_the_memory_is_spent(cell):
    with Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Product", "Price"])
        sheet.write(cell, " ")
    with pytest.raises(WrongCallError, match=cell):
        sheets_of(content.getvalue())
