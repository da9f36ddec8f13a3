"""From a page's sightings to its distinct videos."""
