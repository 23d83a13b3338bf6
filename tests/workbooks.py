from io import BytesIO

from xlsxwriter import Workbook


def workbook(*sheets, values=None):
    """An XLSX file's content, from each sheet's rows. `values` has the results of formulas."""
    file = BytesIO()
    with Workbook(file) as book:
        for rows in sheets:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
                for column in (column for column, cell in enumerate(row) if cell in (values or {})):
                    sheet.write_formula(number, column, row[column], None, values[row[column]])
    return file.getvalue()
