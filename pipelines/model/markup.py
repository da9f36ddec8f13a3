"""The mark on the VideoObjects that vidmap writes.

It is a property of the object, so it survives any template that prints the object. A crawl never
takes a video or a value from a marked object, or a stale title would live for ever.
"""

from collections.abc import Mapping

# schema.org's property for whoever generated the structured data.
MARK = {"sdPublisher": {"@type": "Organization", "name": "vidmap"}}


def is_marked(video_object: Mapping[str, object]) -> bool:
    publisher = video_object.get("sdPublisher")
    return isinstance(publisher, dict) and publisher.get("name") == MARK["sdPublisher"]["name"]
