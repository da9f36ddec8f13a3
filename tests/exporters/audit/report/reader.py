"""What a reader does with the report."""

import csv
import io

# This name stands for the loopback server, and unlike 127.0.0.1 it is no secure context.
PLAIN_HOST = "reports.test"
HOSTILE = "</script><img src=x onerror=\"document.title='owned'\"><!--<script>{{7*7}}"


def titles(page):
    return page.locator("#videos .opener")


def search(page, text):
    page.locator("#videos").get_by_label("Search videos").fill(text)
    return titles(page)


def saved(page, section):
    with page.expect_download() as download:
        page.locator(section).get_by_role("button", name="Save CSV").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def clipboard(page):
    return page.evaluate("navigator.clipboard.readText()")
