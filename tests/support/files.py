"""Zips, folders and workbooks as users hand them over."""

import io
import re
import zipfile

import openpyxl


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def saved(path, content):
    """Write text or bytes as a file, or a dict of them as a folder."""
    if isinstance(content, dict):
        for name, inner in content.items():
            saved(path / name, inner)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def xlsx(rows, formats=(), links=(), result="still"):
    """`formats` and `links` are by cell, such as B2. Each formula has the saved `result`."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell, code in dict(formats).items():
        book.active[cell].number_format = code
    for cell, url in dict(links).items():
        book.active[cell].hyperlink = url
    book.save(data := io.BytesIO())
    formula, with_result = rb"><f>(.*?)</f><v ?/?>(?:</v>)?", rb' t="str"><f>\1</f><v>%s</v>'
    with zipfile.ZipFile(data) as parts:
        return zipped(
            {
                name: re.sub(formula, with_result % result.encode(), parts.read(name))
                for name in parts.namelist()
            }
        )


def ods_cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def ods(rows):
    """A cell is plain text, or what `ods_cell` gives."""
    cells = ("".join(x if x.startswith("<") else ods_cell(x) for x in row) for row in rows)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    spaces = 'xmlns:xlink="http://www.w3.org/1999/xlink"' + "".join(
        f' xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f"<manifest:manifest {spaces}/>",
            "content.xml": content,
        }
    )
