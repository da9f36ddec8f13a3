"""Find the crawl that an export means, and the file that a submission means."""

import os

from click import format_filename

from crawler.config.options import Options
from exporters.formats import FORMATS
from exporters.publish.destination import place_names, without_settings
from exporters.publish.remote import open_folder
from pipelines.errors import RefusedError, RunError, UsageError
from pipelines.model.file_records import MERGED, FileRecord, Setup
from pipelines.store.state import SiteState


def crawl_to_export(
    state: SiteState, options: Options, records: list[FileRecord]
) -> tuple[FileRecord | None, Setup]:
    """Take that of `--from`, else the one that published to `-o`, else the only one.

    A state with no crawl gives its last audit, which has no record.
    """
    crawls = state.files.crawled()
    if options.from_:
        if not (named := _at(crawls, options.from_, state)):
            raise UsageError(f"No crawl has published to {options.from_}. {_choices(crawls)}")
    else:
        named = [each for each in crawls if each.id == records[0].id]
        named = named or _at(crawls, options.out or ".", state)
        if (earlier := records[0].setup) and not records[0].crawl:
            # A crawl that wrote another format into the folder since then settles nothing.
            own = [each for each in crawls if each.crawl and each.crawl.store == earlier.store]
            named = [each for each in named if each in own] if own else named
    # If several crawls wrote to this folder, prefer the one that wrote the sitemap.
    found = [each for each in named if each.format in (MERGED, "sitemap")] or named or crawls
    if any(_differ(each.crawl, found[0].crawl) for each in found):
        raise UsageError(f"This site has been crawled with different settings. {_choices(found)}")
    # A sitemap's crawl goes first, since a crawl to a new feed has no guard to refuse it.
    crawled = min(found, key=lambda each: each.format not in (MERGED, "sitemap"), default=None)
    if not (setup := crawled.crawl if crawled else state.last_audit()):
        raise RunError("The state file holds no crawl yet. Run `vidmap crawl` first.")
    _refuse_leak(setup, records[0], options, crawls, is_named=bool(named))
    if crawled and crawled.crawled_at > records[0].forced_at and not options.force:
        _refuse_unpublished(crawled)
    if forgotten := sorted(setup.access.intersection(options.forget)):
        raise UsageError(
            f"That crawl saw the site with --{forgotten[0]}, which an export cannot undo. Run"
            f" `vidmap crawl --forget {forgotten[0]}`."
        )
    return crawled, setup


def file_to_submit(state: SiteState, out: str | None) -> FileRecord:
    """Take the sitemap or feed that `-o` names. Without `-o` there must be no doubt about it."""
    published = [each for each in state.files.all() if each.hashes]
    found = _at(published, out or ".", state)
    if not (found or out):
        served = [each for each in published if each.url] or published
        found = [each for each in served if each.crawl] or served
    if not found:
        where = " to that folder" if out else ""
        raise RunError(f"Nothing has been published{where} yet. Run `vidmap crawl` first.")
    if len(places := sorted({_shown(each) for each in found})) > 1 and not out:
        raise UsageError(
            f"This site is published in several places. Name one with -o: {', '.join(places)}."
        )
    record = max(found, key=lambda x: (x.format in (MERGED, "sitemap"), bool(x.url), x.used_at))
    beside = _at(state.files.all(), record.out[0], state) if record.out else []
    if any(x.crawl and x.setup and not x.hashes and x.format != record.format for x in beside):
        raise RunError("The state does not say what the sitemap there lists. Run `vidmap crawl`.")
    if not record.url:
        raise RunError("No sitemap or feed was published there. Add --format sitemap.")
    return record


def _at(records: list[FileRecord], place: str, state: SiteState) -> list[FileRecord]:
    """Find the files that went to a folder, or the merged file that `place` names or holds."""
    names = set(place_names(place, state.path))
    return [each for each in records if names.intersection([*each.out, *each.names])] or [
        each
        for each in records
        if each.format == MERGED and names.intersection(map(os.path.dirname, each.names))
    ]


def _differ(one: Setup | None, other: Setup | None) -> bool:
    def shape(setup: Setup | None) -> object:
        return setup and (setup.store, without_settings(setup, {"gzip"}).settings)

    return shape(one) != shape(other)


def _refuse_unpublished(crawled: FileRecord) -> None:
    if crawled.refused or crawled.unfinished:
        what = "was refused" if crawled.refused else "did not finish"
        advice = "`vidmap history` says why. " if crawled.refused else ""
        raise RefusedError(
            f"The last crawl to {_shown(crawled)} {what}, so it cannot be exported. Nothing was"
            f" replaced.\n{advice}Crawl again, or use --force."
        )


def _refuse_leak(
    setup: Setup, record: FileRecord, options: Options, crawls: list[FileRecord], is_named: bool
) -> None:
    """Refuse an export that could publish, unasked, pages that are closed to the public."""
    if setup.access <= (record.setup.access if record.setup else set()):
        return
    if record.setup and is_named and not options.force:
        raise RefusedError(
            f"{_shown(record)} was last published without the credentials or --staging that this"
            " crawl had, so it may gain what is not public. Nothing was replaced.\nIf that is"
            " intended, run again with --force."
        )
    if not is_named and (record.setup or _may_leak(setup, options)):
        raise UsageError(
            "The only crawl had credentials or --staging, so it may have seen what is not public."
            f" {_choices(crawls)}"
        )


def _may_leak(setup: Setup, options: Options) -> bool:
    """Credentials for the public site always may. A staging site's may only by replacing a file."""
    if setup.source == "site" and setup.access != {"staging"}:
        return True
    folder = open_folder(options.out or ".")
    names = (FORMATS[name].entry_name(gzip) for name in options.format for gzip in (False, True))
    return bool(options.merge_into) or any(map(folder.exists, names))


def _shown(record: FileRecord) -> str:
    return format_filename(record.out[0]) if record.out else "its folder"


def _choices(crawls: list[FileRecord]) -> str:
    places = {x.names[0] if x.format == MERGED else x.out[0] for x in crawls if x.names}
    if not places:
        return "Run `vidmap crawl` again."
    return f"Name one with --from: {', '.join(map(format_filename, sorted(places)))}."
