import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipelines.urls.signatures import expires_at, is_signed, stable_url

SITE = "https://example.org"
END = 1800000000  # 2027-01-15 08:00:00 UTC


def encoded(text):
    return base64.b64encode(text.encode()).decode()


POLICY = encoded(f'{{"Statement":[{{"Condition":{{"DateLessThan":{{"AWS:EpochTime":{END}}}}}}}]}}')
CLAIMS = encoded(f'{{"sub":"knots","exp":{END}}}').rstrip("=")
SIGNED = {
    "cloudfront": f"/knots.mp4?Expires={END}&Signature=a~b&Key-Pair-Id=K",
    "policy": f"/knots.mp4?Policy={POLICY.replace('=', '_')}&Signature=a&Key-Pair-Id=K",
    "s3": "/knots.mp4?X-Amz-Date=20270115T070000Z&X-Amz-Expires=3600&X-Amz-Signature=a",
    "google": "/knots.mp4?X-Goog-Date=20270115T075000Z&X-Goog-Expires=600&X-Goog-Signature=a",
    "akamai": f"/knots.mp4?hdnts=st%3D1700000000~exp%3D{END}~acl%3D/*~hmac%3Da",
    "in the path": f"/exp={END}~acl=%2F*~hmac=a/knots.mp4",
    "tiktok": f"/knots.mp4?x-expires={END}&x-signature=a",
    "azure": "/knots.mp4?sv=2022-11-02&se=2027-01-15T08%3A00%3A00Z&sr=b&sp=r&sig=a",
    "facebook": f"/knots.mp4?_nc_ht=a&oh=00_a&oe={END:X}",
    "nginx": f"/knots.mp4?st=a&e={END}",
    "bunny": f"/knots.mp4?token=a&expires={END}",
    "jwt": f"/knots.mp4?token=eyJhbGciOiJIUzI1NiJ9.{CLAIMS}.a",
    "milliseconds": f"/knots.mp4?exp={END}000&sig=a",
}


@pytest.mark.parametrize("path", SIGNED.values(), ids=SIGNED)
def test_a_signature_is_read_and_left_out(path):
    assert is_signed(SITE + path)
    assert expires_at(SITE + path) == END
    assert stable_url(SITE + path) == f"{SITE}/knots.mp4"


@pytest.mark.parametrize(
    "path", ["/knots.mp4", "/knots.mp4?token=a", "/knots.mp4?e=1700000000", "/a.mp4?se=x&sig=a"]
)
def test_no_deadline_is_invented(path):
    assert expires_at(SITE + path) is None


@pytest.mark.parametrize(
    "path",
    [
        "/knots.mp4?t={}",
        "/knots.jpg?w=640&v=3.{}",
        "/knots.jpg?{}",
        "/knots.jpg?updatedAt={}",
        "/video.mp4?v={}",
        "/thumb.php?id=7&nocache={}",
        "/thumb.php?id=7&t={}",
        "/stream.mp4?id=7&token=a{}",
        "/stream.mp4?token=a{0}&expires={0}",
        "/f00d12/master.m3u8?token=a{}",
    ],
)
def test_one_file_keeps_its_stable_url(path):
    assert stable_url(SITE + path.format(END)) == stable_url(SITE + path.format(END + 1))


@pytest.mark.parametrize(
    "path",
    [
        "/stream.mp4?token=a{}",
        "/api/v1/get-video.mp4?access_token=a{0}&_={0}",
        "/play?token=a{0}&expires={0}&sig=b",
        "/library/getfile.mp4?token=a{}",
        "/knots.mp4?v=part{}",
        "/watch?v={}",
        "/video.mp4?v=a{}",
        "/knots.mp4?id={}",
        "/knots.mp4?part=1&part=a{}",
    ],
)
def test_files_that_only_the_query_tells_apart_stay_apart(path):
    assert stable_url(SITE + path.format(END)) != stable_url(SITE + path.format(END + 1))


NAMES = ["se", "sig", "oe", "oh", "Policy", "token", "X-Amz-Date", "X-Amz-Expires", "exp", "t"]


@settings(derandomize=True)
@given(st.dictionaries(st.sampled_from(NAMES), st.text("019aeyJ.%-_TZ", max_size=14)))
def test_any_query_is_read(values):
    url = f"{SITE}/knots.mp4?" + "&".join(f"{name}={value}" for name, value in values.items())
    assert expires_at(url) is None or is_signed(url)
    assert stable_url(url).startswith(f"{SITE}/knots.mp4")
