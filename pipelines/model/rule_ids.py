"""The id of every rule, as a type, so that mypy catches a misspelt one.

A test keeps this list equal to the catalogue in `pipelines/rules/declared/`. State files hold
these ids, so removing one needs a migration.
"""

from typing import Literal

RuleId = Literal[
    # access
    "canonical-broken", "canonical-elsewhere", "canonical-loop", "canonical-redirects",
    "canonical-unvisited", "canonical-without-video", "embedding-disabled", "expired",
    "media-blocked", "media-corrupt", "media-dead", "media-denied", "media-format", "media-is-html",
    "media-needs-login", "media-noindex", "media-not-video", "media-passed-over", "media-unknown",
    "noindex", "not-checked", "oembed-unknown", "only-on-closed-page", "page-blocked",
    "player-blocked", "private-url", "refused-by-host", "robots-unknown", "signed-url",
    "signed-url-avoided", "thumbnail-blocked", "thumbnail-dead", "thumbnail-denied",
    "thumbnail-format", "thumbnail-noindex", "thumbnail-not-image", "thumbnail-passed-over",
    "thumbnail-too-small", "thumbnail-transparent", "thumbnail-unknown", "url-too-long",
    "video-deleted", "video-private", "video-restricted",
    "media-needs-referer", "thumbnail-needs-referer",
    # coverage
    "eligibility-lost",
    "app-route-not-found",
    "language-left-out",
    "list-unmatched", "pattern-unmatched",
    "bot-challenge", "checks-not-sent", "crawl-trap", "listed-nowhere", "locked-video",
    "long-unreachable", "no-frame", "not-rendered", "override-column-ignored",
    "override-row-skipped", "override-unmatched", "page-fragment", "page-too-large",
    "page-unreachable", "private-address", "redirect-loop", "robots-disallowed",
    "selector-unmatched", "slow-erosion", "unreadable-page", "video-lost",
    # files
    "bad-gzip", "content-is-page", "date-zone", "deprecated-tag", "duplicate-url", "empty-sitemap",
    "file-too-large", "implausible-date", "invalid-date", "invalid-tag-value", "invalid-url",
    "leading-whitespace", "listed-expired", "listed-media-format", "listed-thumbnail-format",
    "malformed-xml", "missing-attribute", "missing-tag", "nested-index", "no-videos",
    "not-a-sitemap", "not-utf-8", "other-site", "outside-folder", "player-is-watch-page",
    "sitemap-not-checked", "sitemap-unreadable", "stray-text", "tag-order", "text-too-long",
    "too-many-tags", "too-many-urls", "unescaped-url", "unknown-attribute", "unknown-tag",
    "uploader-domain", "url-fragment", "video-is-page", "video-tag-order", "wrong-namespace",
    # markup
    "nosnippet-with-key-moments",
    "invalid-broadcast",
    "invalid-seek-action",
    "invalid-clip",
    "missing-description",
    "boilerplate-description", "broken-json-ld", "duplicate-thumbnail", "duplicate-title",
    "frame-used", "invalid-value", "markup-left-out", "markup-without-player", "markup-without-url",
    "missing-property", "missing-thumbnail", "missing-title", "not-injected",
    "player-without-markup", "upload-date-without-time", "upload-date-without-zone",
    "url-in-wrong-property",
    # reconciliation
    "google-rich-result-issue",
    "google-knows-other-video", "google-other-canonical", "google-page-not-indexed",
    "google-shows-video", "google-video-not-indexed", "listed-but-gone", "listed-differently",
    "listed-on-wrong-page", "listing-not-checked", "no-video-sitemap", "not-in-sitemap",
    "only-in-sitemap", "sitemap-not-announced",
    # visibility
    "player-placeholder",
    "click-to-load", "consent-gate", "not-a-watch-page", "not-measured", "past-fetch-limit",
    "player-hidden", "player-not-seen", "player-outside-viewport", "player-too-small",
    "player-too-tall", "script-built", "script-only", "watch-url-in-iframe", "wrapper-blocked",
    "player-file-dead",
]  # fmt: skip


# Why a page is not a video's watch page. The rule not-a-watch-page reports each of them.
PurposeId = Literal[
    "list", "several-videos", "other-video", "other-subject", "article", "player-far-down"
]
