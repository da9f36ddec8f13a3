"""Rewrite a workbook's percentages, prices and links as the text that they show.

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
_PERCENTAGE = "%"
# In a number format. Brackets hold a currency and then a locale, or a locale alone.
_SIGN = re.compile(r"\[\$([^]-]+)|(?<!\[)[$€£¥%]")
_LINK_FORMULA = re.compile(r'(?:of:)?=?HYPERLINK\(\s*(?:"([^"]+)"\s*[,;)])?', re.IGNORECASE)
# No column takes this for a URL, so the label of such a link is never read as a path.
_COMPUTED = "a link that a formula computes"
_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_PARSER = etree.XMLParser(resolve_entities=False)


def as_shown(data: bytes, name: str) -> bytes:
    if not is_zip(data):
        return data
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        if sum(member.file_size for member in book.infolist()) > _MAX_UNZIPPED_BYTES:
            raise UsageError(f"{name} unzips to over {_MAX_UNZIPPED_BYTES >> 20} MB.")
        parts = {member: book.read(member) for member in book.namelist()}
    signs = _signs(parts["xl/styles.xml"]) if "xl/styles.xml" in parts else {}
    shown = io.BytesIO()
    with zipfile.ZipFile(shown, "w") as book:
        for member, part in parts.items():
            if member == "content.xml":
                part = _open_document(part)
            elif re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                part = _excel_sheet(part, signs)
            book.writestr(member, part)
    return shown.getvalue()


def link_of(formula: str) -> str | None:
    """Give the URL that a HYPERLINK formula links to."""
    found = _LINK_FORMULA.match(formula)
    return found and (found[1] or _COMPUTED)


def _signs(styles: bytes) -> dict[str, str]:
    """Give the percent or currency sign of each cell style that has one."""
    root = etree.fromstring(styles, _PARSER)
    formats = dict.fromkeys(_BUILT_IN_PERCENTAGES, _PERCENTAGE)
    for each in root.iter("{*}numFmt"):
        code = each.get("formatCode", "")
        # A quoted or escaped percent sign is only text.
        if "%" in re.sub(r'"[^"]*"|\\.', "", code):
            formats[each.get("numFmtId", "")] = _PERCENTAGE
        elif sign := _SIGN.search(code):
            formats[each.get("numFmtId", "")] = f" {sign[1] or sign[0]}"
    used = (style.get("numFmtId", "") for style in root.iterfind("{*}cellXfs/{*}xf"))
    return {str(number): formats[each] for number, each in enumerate(used) if each in formats}


def _excel_sheet(sheet: bytes, signs: dict[str, str]) -> bytes:
    if not (signs or b"HYPERLINK" in sheet):
        return sheet
    root = etree.fromstring(sheet, _PARSER)
    for cell in root.iter("{*}c"):
        value, sign = cell.find("{*}v"), signs.get(cell.get("s", ""))
        if value is None or cell.get("t") not in (None, "n", "str"):
            continue
        if link := link_of(cell.findtext("{*}f") or ""):
            value.text = f"{value.text or link}{LINK_MARK}{link}"
        elif sign and cell.get("t") != "str" and value.text:
            value.text = f"{float(value.text) * (100 if sign == _PERCENTAGE else 1):.12g}{sign}"
        else:
            continue
        cell.set("t", "str")
    return etree.tostring(root)


def _open_document(content: bytes) -> bytes:
    if not re.search(rb'"percentage"|"currency"|HYPERLINK|:href=', content):
        return content
    root = etree.fromstring(content, _PARSER)
    for cell in root.iter(f"{_TABLE}table-cell"):
        if cell.get(f"{_OFFICE}value-type") in ("percentage", "currency"):
            cell.set(f"{_OFFICE}value-type", "string")
            cell.attrib.pop(f"{_OFFICE}value", "")
        anchor = cell.find("{*}p//{*}a")
        formula = cell.get(f"{_TABLE}formula", "")
        link = link_of(formula) if anchor is None else anchor.get(_HREF)
        if link and (paragraphs := cell.findall("{*}p")):
            cell.attrib.pop(f"{_OFFICE}string-value", "")
            span = etree.SubElement(paragraphs[-1], f"{_TEXT}span")
            span.text = LINK_MARK + link
    return etree.tostring(root)
