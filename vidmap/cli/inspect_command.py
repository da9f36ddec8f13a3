"""`vidmap inspect`."""

from crawler.config.options import Options
from pipelines.values.numbers import counted
from vidmap.cli.result_lines import show_result
from vidmap.cli.terminal import print_json, say, show_findings
from vidmap.commands import inspecting
from vidmap.commands.inspecting import result_record


def run(options: Options, subject: str, saved_from: str | None) -> int:
    page, videos, ignored, findings, watch_page, caveat = inspecting.run(
        options, subject, saved_from
    )
    if caveat:
        say(caveat, error=True)
    if options.json:
        print_json(
            {
                "url": page.url,
                "watch_page": watch_page,
                "videos": [result_record(result) for result in videos],
                "ignored": [result_record(result) for result in ignored],
                "findings": findings,
            }
        )
        return 0
    moved = f" It redirects to {page.redirect}." if page.redirect else ""
    say(f"{page.url}: {counted(len(videos), 'video')}, {len(ignored):,} ignored.{moved}\n")
    for result in (*videos, *ignored):
        show_result(result)
    show_findings(findings, most_per_rule=20, here=page.url)
    return 0
