import csv
import io
import zipfile
from datetime import date

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exporters.engines.indexing_report import ReportedVideo, read_indexing_report
from pipelines.errors import UsageError

SITE = "https://knots.example/"
FILE, PLAYER = f"{SITE}v/a.mp4", "https://player.example/embed/1"
PAGES = [
    [f"{SITE}café", FILE, "2026-01-05"],
    [f"{SITE}b", PLAYER, "1970-01-01"],
    [f"{SITE}c", "N/A", ""],
]
EXPECTED = [
    (f"{SITE}caf%C3%A9", FILE, "2026-01-05"),
    (f"{SITE}b", PLAYER, None),
    (f"{SITE}c", None, None),
]
LANGUAGES = {
    "English": (
        ["Video page", "Video URL", "Last crawled"],
        [["Property", "Value"], ["Sitemap", "All known pages"], ["Issue", "Not on a watch page"]],
    ),
    "Japanese": (
        ["動画ページ", "動画の URL", "前回のクロール"],
        [
            ["プロパティ", "値"],
            ["サイトマップ", f"{SITE}s.xml"],
            ["問題", "再生ページにありません"],
        ],
    ),
    "Polish": (
        ["Strona", "Film", "Ostatnio"],
        [["Właściwość", "Wartość"], ["Mapa witryny", "Wszystkie"], ["Problem", "Brak miniatury"]],
    ),
}
CHART = [["Date", "Pages"], ["2026-01-04", "3"], ["2026-01-05", "3"]]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def zipped(path, *tables):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("__MACOSX/._0.csv", b"\0\x05\x16\x07\xff")
        for number, rows in enumerate(tables):
            archive.writestr(f"{number}.csv", as_csv(rows))
    return path


def workbook(path, *tables):
    book = openpyxl.Workbook()
    for rows in tables:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append([date.fromisoformat(c) if c.startswith("2026") else c for c in row])
    book.save(path)
    return path


@pytest.mark.parametrize("save", [zipped, workbook])
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_whole_download_gives_its_reason_in_any_language(tmp_path, save, language):
    headings, filters = LANGUAGES[language]
    path = save(tmp_path / "download", CHART, [headings, *PAGES], filters)
    assert read_indexing_report(path, SITE) == [(*row, filters[2][1], False) for row in EXPECTED]


@pytest.mark.parametrize(("name", "indexed"), [("x-Valid-2026.zip", True), ("x.zip", None)])
def test_a_download_without_a_reason_claims_none(tmp_path, name, indexed):
    headings, filters = LANGUAGES["Polish"]
    path = zipped(tmp_path / name, [headings, *PAGES], filters[:2])
    assert read_indexing_report(path) == [(*row, None, indexed) for row in EXPECTED]


@given(
    st.permutations(range(3)),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.booleans(),
)
def test_columns_are_found_by_their_content(tmp_path_factory, order, separator, encoding, titled):
    rows = [LANGUAGES["Japanese"][0]] * titled + PAGES
    path = tmp_path_factory.getbasetemp() / "table.csv"
    path.write_bytes(
        as_csv([[row[at] for at in order] for row in rows], delimiter=separator).encode(encoding)
    )
    assert read_indexing_report(path, SITE) == [ReportedVideo(*row) for row in EXPECTED]


def test_a_column_can_give_each_row_its_status(tmp_path):
    path = tmp_path / "joined.csv"
    path.write_text(f"Notes,Grund,URL\nfine,Video indexed,{SITE}a\nask,Kein Bild,{SITE}b\n")
    found = [(video.reason, video.indexed) for video in read_indexing_report(path)]
    assert found == [(None, True), ("Kein Bild", False)]


def test_other_files_are_refused_with_the_cause(tmp_path):
    overview = zipped(
        tmp_path / "overview.zip", CHART, [["Reason", "Videos"], ["No thumbnail", "3"]]
    )
    (tmp_path / "cut.zip").write_bytes(overview.read_bytes()[:100])
    (tmp_path / "empty.csv").touch()
    for name, cause in [
        ("overview.zip", "open one reason"),
        ("empty.csv", "lists no pages"),
        ("cut.zip", "cannot be"),
        ("absent.csv", "Cannot read"),
    ]:
        with pytest.raises(UsageError, match=cause):
            read_indexing_report(tmp_path / name)


@pytest.mark.parametrize(
    ("status", "indexed"),
    [
        ("Video indexiert", True),
        ("Vidéo indexée", True),
        ("Видео проиндексировано", True),
        ("インデックス登録済み", True),
        ("Video nicht indexiert", False),
        ("Vidéo non indexée", False),
    ],
)
def test_the_list_of_indexed_videos_in_other_languages(tmp_path, status, indexed):
    headings, filters = LANGUAGES["Polish"]
    path = zipped(tmp_path / "x.zip", [headings, *PAGES], [*filters[:2], ["Status", status]])
    assert {video.indexed for video in read_indexing_report(path)} == {indexed}
