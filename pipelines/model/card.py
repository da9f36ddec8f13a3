"""What a page shows around one of its players."""

from pipelines.model.record import Record
from pipelines.model.video import Video


class Card(Record):
    """The words and picture beside a player. Selection passes over those that are template."""

    # Headings, captions and label lines that could be the video's title, the likeliest first.
    titles: list[str] = []
    # Runs of paragraphs that could be its description, the likeliest first.
    passages: list[list[str]] = []
    # Its caption, which is closer to the video than any description of the page.
    caption: str | None = None
    picture: str | None = None
    # The other page of the site that the card advertises.
    link: str | None = None
    # The page that the last linked heading before the player leads to, however far back it is.
    # On a list of whole posts, that is the post.
    post: str | None = None
    # The values that the user's selectors found.
    selected: Video | None = None
