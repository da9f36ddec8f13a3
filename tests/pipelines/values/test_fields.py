import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipelines.model.sighting import Fields
from pipelines.model.video import Broadcast, Price, Restriction, Video
from pipelines.values.video_object import fields_of

PAGE = "https://example.com/w/a"
EVERYTHING = {
    "name": [{"@value": "Knots &amp; hitches", "@language": "en"}],
    "description": "<p>Tie a bowline.</p>",
    "thumbnailUrl": ["../t/a.jpg", "data:image/gif;base64,AAAA"],
    "thumbnail": {"@type": "ImageObject", "url": "/t/a.jpg", "width": "640", "height": 360},
    "image": "//cdn.example.com/b.jpg?w=1&amp;h=2",
    "uploadDate": "Tue, 05 Mar 2024 09:30:00 +0100",
    "expires": "2030-01-01 00:00:00",
    "duration": "PT1H2M3S",
    "interactionStatistic": [
        {"interactionType": "https://schema.org/LikeAction", "userInteractionCount": 7},
        {"interactionType": {"@type": "WatchAction"}, "userInteractionCount": "1,234"},
    ],
    "regionsAllowed": ["USA", {"@type": "Country", "name": "Canada"}, "MX"],
    "ineligibleRegion": "MEX",
    "isFamilyFriendly": "False",
    "isAccessibleForFree": False,
    "aggregateRating": {"ratingValue": "8,6", "bestRating": "10"},
    "keywords": "rope, sail,rope, ",
    "author": {"@id": "#nobody"},
    "publisher": {"name": "Sail Co", "url": "/about"},
    "publication": [{"isLiveBroadcast": True, "startDate": "2024-03-05T09:30:00Z"}],
    "offers": [{"price": "0"}, {"price": "2,99", "priceCurrency": "EUR", "category": "rental"}],
    "platform": "web tv",
    "encodingFormat": ["mp4", "video/mp4"],
    "contentSize": "2 MB",
    "width": {"@type": "QuantitativeValue", "value": 1280},
    "height": "720px",
}


def normalised(**raw):
    return fields_of(raw, PAGE)


def test_every_property_is_mapped():
    sighting = normalised(**EVERYTHING)
    assert sighting.values == Video(
        title="Knots & hitches",
        description="Tie a bowline.",
        duration=3723,
        expiration_date="2030-01-01",
        rating=4.3,
        view_count=1234,
        publication_date="2024-03-05T09:30:00+01:00",
        tag=("rope", "sail"),
        family_friendly=False,
        restriction=Restriction("allow", ["US", "CA"]),
        requires_subscription=True,
        uploader="Sail Co",
        uploader_info="https://example.com/about",
        platform=Restriction("allow", ["web", "tv"]),
        price=(Price("2.99", "EUR", "rent"),),
        mime_type="video/mp4",
        file_size=2_000_000,
        width=1280,
        height=720,
        thumbnail_width=640,
        thumbnail_height=360,
        broadcasts=(Broadcast("2024-03-05T09:30:00Z"),),
    )
    assert sighting.thumbnails == [
        "https://example.com/t/a.jpg",
        "https://cdn.example.com/b.jpg?w=1&h=2",
    ]
    assert [rejected.detail.split()[0] for rejected in sighting.rejected] == ["thumbnail_loc"]


@pytest.mark.parametrize(
    ("raw", "field", "why"),
    [
        ({"duration": 32400}, "duration", "32400"),
        ({"name": "{{ title }}"}, "name", "placeholder"),
        ({"name": "<no value>"}, "name", "placeholder"),
        ({"name": "[node:title]"}, "name", "placeholder"),
        ({"duration": "PT0S"}, "duration", "0 seconds"),
        ({"uploadDate": "01/02/2024"}, "publication_date", "unambiguous"),
        ({"aggregateRating": {"ratingValue": 8}}, "rating", "0 to 5"),
        ({"interactionCount": -1}, "view_count", "count"),
        ({"regionsAllowed": "Narnia"}, "restriction", "country"),
        ({"isFamilyFriendly": "mostly"}, "family_friendly", "yes or no"),
        ({"offers": {"price": 3}}, "price", "currency"),
    ],
)
def test_an_invalid_value_is_omitted_and_recorded(raw, field, why):
    sighting = normalised(**raw)
    assert sighting.values == Video()
    [rejected] = sighting.rejected
    assert rejected.detail.startswith(f"{field} ")
    assert why in rejected.detail


def test_limits():
    video = normalised(duration="PT8H", keywords=[f"tag {n}" for n in range(40)]).values
    assert (video.duration, len(video.tag)) == (28800, 32)


def test_a_length_that_only_a_sitemap_cannot_hold_is_omitted_but_no_fault():
    sighting = normalised(duration="PT9H")
    assert (sighting.values, sighting.rejected) == (Video(), [])


def test_what_says_nothing_is_no_fault():
    sighting = normalised(name=" ", duration="", expires=None, interactionCount="3 likes")
    assert (sighting.values, sighting.rejected) == (Video(), [])


KEYS = ["@value", "@type", "name", "url", "price", "ratingValue", "bestRating", "isLiveBroadcast"]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("0123456789PTM:.,-/ \ud800"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)


@given(ANY_JSON)
def test_any_shape_gives_values_that_can_be_stored(value):
    sighting = normalised(**dict.fromkeys(EVERYTHING, value))
    assert msgspec.json.decode(msgspec.json.encode(sighting), type=Fields) == sighting


@pytest.mark.parametrize(
    "day", ["1403-05-12", "2567-03-01T10:00:00+07:00", "5784-01-01", "0001-01-01"]
)
def test_a_year_of_another_calendar_is_omitted_and_reported(day):
    fields = fields_of({"uploadDate": day, "expires": day}, "https://example.com/")
    assert (fields.values.publication_date, fields.values.expiration_date) == (None, None)
    assert [f"has the year {day[:4]}," in each.detail for each in fields.rejected] == [True, True]
