"""A list that is sent as a request's body, just as its file has it."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query, Request, Response

from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.lists.files.product_list import MAX_MEGABYTES, read_product_list
from shopbot_scrapy.storage.lists import SavedList

FILE_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}
_MEDIA_TYPES = {"csv": "text/csv", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}


async def body_of(request: Request) -> bytes:
    if request.headers.get("content-type", "").startswith(("multipart/", "application/json")):
        raise WrongCallError("send the list itself as the request's body, not a form or JSON")
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > MAX_MEGABYTES * 2**20:
            raise WrongCallError(f"the list is larger than {MAX_MEGABYTES} MB")
    return bytes(content)


@dataclass
class _Upload:
    content: Annotated[bytes, Depends(body_of)]
    column: Annotated[list[str] | None, Query(description="FIELD=HEADER, for a header that is not known.")] = None
    sheet: Annotated[str, Query(description="The sheet of a workbook.")] = ""
    encoding: Annotated[str, Query(description="Of text that is neither Unicode nor Windows-1252.")] = ""
    shops: Annotated[str, Query(description="The shops to ask: names apart by commas.")] = ""
    currency: Annotated[str, Query(description="The ISO 4217 code in which prices are compared.")] = ""

    @property
    def columns(self) -> dict[str, str]:
        return {field: title for field, _, title in (each.partition("=") for each in self.column or ()) if title}

    async def read(self, detail: str, **options: float | None) -> SavedList:
        reading = {"detail": detail, "sheet": self.sheet, "encoding": self.encoding}
        try:
            listed = await asyncio.to_thread(read_product_list, self.content, columns=self.columns, **reading)
        except WrongCallError as error:
            raise WrongCallError(f"the list cannot be used: {error}") from None
        typed = options | {"shops": self.shops.strip(), "currency": self.currency.strip()}
        given = {name: str(value) for name, value in typed.items() if value}
        return SavedList(listed.products, given, [listed.summary, *listed.warnings])


Upload = Annotated[_Upload, Depends()]


def spreadsheet(content: bytes, stem: str, kind: str) -> Response:
    return Response(content, 200, {"Content-Disposition": f"attachment; filename={stem}.{kind}"}, _MEDIA_TYPES[kind])
