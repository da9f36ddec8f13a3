"""Rewrite a workbook's percentages and link formulas as the text that they show.

The library that reads workbooks gives 0.9 for a cell that shows 90%, and only a link's label.
"""

import io
import re
import zipfile

from lxml import etree

from pipelines.errors import UsageError
from pipelines.user_files import MAX_BYTES, is_zip

# Stands between a cell's label and the URL that it links to.
LINK_MARK = "\ue000"

_MAX_UNZIPPED_BYTES = 5 * MAX_BYTES
_BUILT_IN_PERCENTAGES = {"9", "10"}
_LINK_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]+)"', re.IGNORECASE)
_ODS_LINK = re.compile(rb'<text:a [^<>]*?xlink:href="([^"]*)"[^<>]*>(.*?)</text:a>', re.DOTALL)
_ODS_PERCENTAGE = re.compile(rb'office:value-type="percentage" office:value="[^"]*"')
_PARSER = etree.XMLParser(resolve_entities=False)


def as_shown(data: bytes, name: str) -> bytes:
    if not is_zip(data):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if sum(member.file_size for member in book.infolist()) > _MAX_UNZIPPED_BYTES:
            raise UsageError(f"{name} unzips to over {_MAX_UNZIPPED_BYTES >> 20} MB.")
        parts = {member: book.read(member) for member in book.namelist()}
    percent_styles = _percent_styles(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else set()
    shown = io.BytesIO()
    with zipfile.ZipFile(shown, "w") as book:
        for member, part in parts.items():
            if member == "content.xml":
                part = _ODS_PERCENTAGE.sub(b'office:value-type="string"', part)
                part = _ODS_LINK.sub(rb"\2" + LINK_MARK.encode() + rb"\1", part)
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                part = _excel_sheet(part, percent_styles)
            book.writestr(member, part)
    return shown.getvalue()


def _percent_styles(styles: bytes) -> set[str]:
    root = etree.fromstring(styles, _PARSER)
    formats = _BUILT_IN_PERCENTAGES | {
        each.get("numFmtId", "")
        for each in root.iter("{*}numFmt")
        # A quoted or escaped sign is only text.
        if "%" in re.sub(r'"[^"]*"|\\.', "", each.get("formatCode", ""))
    }
    cell_styles = enumerate(root.iterfind("{*}cellXfs/{*}xf"))
    return {str(number) for number, style in cell_styles if style.get("numFmtId") in formats}


def _excel_sheet(sheet: bytes, percent_styles: set[str]) -> bytes:
    if not (percent_styles or b"HYPERLINK" in sheet):
        return sheet
    root = etree.fromstring(sheet, _PARSER)
    for cell in root.iter("{*}c"):
        value = cell.find("{*}v")
        if value is None or cell.get("t") not in (None, "n", "str"):
            continue
        if link := _LINK_FORMULA.match(cell.findtext("{*}f") or ""):
            value.text = f"{value.text or link[1]}{LINK_MARK}{link[1]}"
        elif cell.get("s") in percent_styles and cell.get("t") != "str" and value.text:
            value.text = f"{float(value.text) * 100:.12g}%"
        else:
            continue
        cell.set("t", "str")
    return etree.tostring(root)
