"""Google's rule that at least 80% of a thumbnail's pixels have an alpha above 250."""

import io
import re
import warnings

from pipelines.model.fault import Fault

# A larger image is not measured.
MAX_IMAGE_BYTES = 10 * 2**20
MAX_PIXELS = 4096 * 3072

_LEAST_OPAQUE_SHARE = 0.8
_LEAST_OPAQUE_ALPHA = 251
_HEADER_WITH_ALPHA = re.compile(
    # A PNG with an alpha channel or a transparent colour, and any GIF.
    rb"\x89PNG(?:.{21}[\x04\x06]|.*?tRNS)|GIF8"
    # A WebP that is lossless or has the alpha flag, and an AVIF with an alpha plane.
    rb"|RIFF....WEBPVP8(?:L|X....[\x10-\x1f\x30-\x3f])|....ftyp.*?auxiliary:alpha",
    re.DOTALL,
)


def may_be_transparent(start: bytes) -> bool:
    """Tell from its first bytes whether an image is worth downloading and measuring."""
    return _HEADER_WITH_ALPHA.match(start) is not None


def transparency_fault(url: str, image: bytes) -> Fault | None:
    share = _opaque_share(image)
    if share is None or share >= _LEAST_OPAQUE_SHARE:
        return None
    return Fault("thumbnail-transparent", url, f"is {1 - share:.0%} transparent")


def _opaque_share(data: bytes) -> float | None:
    from PIL import Image

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(data), formats=("PNG", "GIF", "WEBP", "AVIF")) as image,
        ):
            if image.width * image.height > MAX_PIXELS or not image.has_transparency_data:
                return None
            rgba = image if image.mode == "RGBA" else image.convert("RGBA")
            counts = rgba.getchannel("A").histogram()
    except Exception:  # Pillow's decoders raise many kinds of error for a damaged file.
        return None
    return sum(counts[_LEAST_OPAQUE_ALPHA:]) / sum(counts)
