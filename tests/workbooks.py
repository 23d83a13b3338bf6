from io import BytesIO

from xlsxwriter import Workbook


def workbook(*sheets):
    """An XLSX file's content, from each sheet's rows."""
    file = BytesIO()
    with Workbook(file) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()
