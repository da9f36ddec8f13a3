from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from pipelines.model.video import Price
from pipelines.values import numbers
from pipelines.values.dates import has_passed, instant, w3c_date
from pipelines.values.durations import seconds
from pipelines.values.plain_text import plain
from pipelines.values.prices import price
from pipelines.values.restrictions import countries, platforms


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("Rope\x08 work\x00", "Rope work"),
        ("Ship&rsquo;s ropes &amp; knots", "Ship\u2019s ropes & knots"),
        ("Fish &amp;amp; chips &amp;#8211; hot", "Fish & chips \u2013 hot"),
        ("<p>One</p><p>Two<br>three</p>", "One Two three"),
        ("&lt;p&gt;Tie a &lt;b&gt;bow&lt;/b&gt;line&lt;/p&gt;", "Tie a bowline"),
        ('See <a href="/x" title="a > b">this</a><img src=x>', "See this"),
        ("Hi<script>alert(1)</script><!-- note --> there", "Hi there"),
        ("<![CDATA[Knots]]>", "Knots"),
        ('Read on <a href="https://exa', "Read on"),
        ("a < b and c > d", "a < b and c > d"),
        ("if a<b and c>d", "if a<b and c>d"),
        ("I <3 knots", "I <3 knots"),
        ("The <video> element and List<T>", "The <video> element and List<T>"),
        ("R&D at ?a=1&copy=2", "R&D at ?a=1&copy=2"),
        (" two\n\t lines\xa0here ", "two lines here"),
        ("bad \ud800half &#8;", "bad half"),
        (1984, "1984"),
        ("<p> </p>", None),
        (True, None),
    ],
)
def test_text_is_plain(written, text):
    assert plain(written, 100) == text


def test_text_is_cut_at_a_word_if_it_has_any():
    assert plain("one two three", 9) == "one two"
    assert plain("one two three", 7) == "one two"
    assert plain("a " + "結" * 20, 10) == "a " + "結" * 8


@given(st.lists(st.text() | st.sampled_from(["<", ">", "&", "&#1;", "&#xFFFF;", "<p", "</p>"])))
def test_any_text_fits_in_xml(pieces):
    text = plain("".join(pieces), 30)
    element = etree.Element("title")
    element.text = text
    assert etree.fromstring(etree.tostring(element)).text == text
    assert len(text or "") <= 30


@pytest.mark.parametrize(
    ("written", "w3c"),
    [
        ("2024-03-05", "2024-03-05"),
        ("2024-03-05T09:30:00+01:00", "2024-03-05T09:30:00+01:00"),
        ("2024-03-05T09:30:00.123Z", "2024-03-05T09:30:00Z"),
        ("2024-03-05T09:30+0100", "2024-03-05T09:30:00+01:00"),
        ("2024-03-05 09:30:00 -05", "2024-03-05T09:30:00-05:00"),
        ("2024-03-05 09:30:00 +0000 UTC", "2024-03-05T09:30:00+00:00"),
        ("2024-03-05T09:30:00+01:00[Europe/Paris]", "2024-03-05T09:30:00+01:00"),
        ("2024-03-05 14:30:00", "2024-03-05"),
        ("2024-03-05T14:30:00", "2024-03-05"),
        ("2024-03-05CET09:30", "2024-03-05"),
        ("2024-03-05CET09:30+01:00", "2024-03-05T09:30:00+01:00"),
        ("2024-03-05T09:30:00+25:00", "2024-03-05"),
        ("2024/3/5", "2024-03-05"),
        ("2024年3月5日", "2024-03-05"),
        ("20240305", "2024-03-05"),
        ("20240305T093000Z", "2024-03-05T09:30:00Z"),
        ("Tue, 05 Mar 2024 09:30:00 GMT", "2024-03-05T09:30:00Z"),
        ("Tue, 5 Mar 2024 09:30:00 -0800", "2024-03-05T09:30:00-08:00"),
        ("Tuesday, 05-Mar-24 09:30:00 PST", "2024-03-05T09:30:00-08:00"),
        ("Tue Mar 05 09:30:00 EST 2024", "2024-03-05T09:30:00-05:00"),
        ("Tue Mar 05 09:30:00 IST 2024", "2024-03-05"),
        ("Tue Mar 05 2024 09:30:00 GMT+0100 (Central Europe)", "2024-03-05T09:30:00+01:00"),
        ("March 5th, 2024 at 9:30 PM UTC", "2024-03-05T21:30:00Z"),
        ("March 5, 2024 9:30 PM", "2024-03-05"),
        ("5. März 2024", "2024-03-05"),
        ("martes, 5 de diciembre de 2024", "2024-12-05"),
        ("05.03.2024", "2024-03-05"),
        ("25/03/2024", "2024-03-25"),
        ("3/25/24 0:00", "2024-03-25"),
        (1709631000, "2024-03-05T09:30:00+00:00"),
        ("1709631000000", "2024-03-05T09:30:00+00:00"),
        ("01/02/2024", None),
        ("March 2024", None),
        ("March 5", None),
        ("2024", None),
        ("09:30", None),
        ("2 days ago", None),
        ("2024-02-30", None),
        ("0001-01-01T00:00:00Z", None),
        ("1970-01-01T00:00:00Z", None),
    ],
)
def test_dates(written, w3c):
    assert w3c_date(written) == w3c


@given(st.datetimes(datetime(1971, 1, 1), datetime(2199, 12, 31), timezones=st.just(UTC)))
def test_a_moment_survives_each_spelling(moment):
    moment = moment.replace(microsecond=0)
    for form in ("%Y-%m-%dT%H:%M:%S%z", "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S UTC %Y"):
        assert instant(w3c_date(moment.strftime(form))) == moment


def test_a_bare_day_lasts_to_its_end():
    noon = datetime(2024, 3, 5, 12, tzinfo=UTC)
    assert not has_passed("2024-03-05", noon)
    assert not has_passed("9999-12-31", noon)
    assert has_passed("2024-03-04", noon)
    assert has_passed("2024-03-05T12:30:00+01:00", noon)


@pytest.mark.parametrize(
    ("written", "length"),
    [
        *{"PT1H2M3S": 3723, "T1M02S": 62, "PTH3M7S": 187, "P5M9.49S": 309}.items(),
        *{"PT0M3542S": 3542, "P0Y0M0DT0H3M7S": 187, "P1DT1S": 86401, "pt1,5m": 90}.items(),
        *{"PT1HM7S": 3607, "PT3MS": 180, "PT245": 245, "PT00:03:20": 200, "PT0S": 0}.items(),
        *{"04:05": 245, "1:02:03": 3723, "4:05 min": 245, 61.5: 62, "90": 90}.items(),
        *{"3 min 20 sec": 200, "1 hour and 2 minutes": 3720, "1h30": 5400, "5 min": 300}.items(),
        *dict.fromkeys(["PT", "-5", "PT-5S", "P1Y", "soon", "3 apples", "nan", True]).items(),
    ],
)
def test_durations(written, length):
    assert seconds(written) == length


@pytest.mark.parametrize(
    ("reader", "cases"),
    [
        (numbers.count, {"1,234": 1234, "1.234.567": 1234567, "1\u202f234 views": 1234, 0: 0}),
        (numbers.count, {"1.2K": 1200, "UserPlays:12": 12, "12,34,567": 1234567, 12.0: 12}),
        (numbers.count, {"-1": None, "1.5": None, "many": None, "9" * 24: None}),
        (numbers.rating, {"4,5": 4.5, "9/10": 4.5, "90%": 4.5, "8 out of 10": 4, 8: None}),
        (numbers.flag, {"False": False, "https://schema.org/True": True, 0: False, "eh": None}),
        (numbers.pixels, {"640px": 640, 360: 360, "100%": None, "0": None}),
        (numbers.byte_size, {"1,5 MB": 1_500_000, "2048": 2048, "12": None, "big": None}),
    ],
)
def test_numbers(reader, cases):
    assert {written: reader(written) for written in cases} == cases


def test_prices():
    assert price("1.234,50", "eur") == Price("1234.50", "EUR")
    assert price("£3.99", terms="Rental") == Price("3.99", "GBP", "rent")
    assert price("$3.99") is None


def test_countries_and_platforms():
    written = ["usa, CAN; uk", "de fr", "Korea, Republic of, Côte d'Ivoire", "US", "Narnia"]
    assert countries(written) == (["US", "CA", "GB", "DE", "FR", "KR", "CI"], ["Narnia"])
    assert countries(["Worldwide"]) == ([], [])
    assert platforms(["Web, TV radio"]) == (["web", "tv"], ["radio"])
