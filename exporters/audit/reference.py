"""The rule reference, docs/rules.md, made from the catalogue."""

from pipelines.rules import RULES, Rule

_HEAD = """\
# Rules

<!-- Made from pipelines/rules/declared/ by: python -m exporters.audit.reference -->

`audit`, `validate`, `inspect` and `crawl` share these rules. [Auditing a site](audit.md) says how
to ignore one.

| Severity | Meaning |
|---|---|
| error | Google cannot index the video, or rejects the file or the markup |
| warning | It goes against what Google or the sitemap protocol documents, or two sources disagree |
| note | Advice |
| note, not checked | vidmap could not tell. It is neither broken nor passed |

The Search Console wording is a prediction: Google changes it from time to time.
"""
_TABLE = "| Rule | Severity | Finding | Fix | Search Console |\n|---|---|---|---|---|\n"


def reference() -> str:
    topics = dict.fromkeys(rule.topic for rule in RULES.values())
    return _HEAD + "".join(
        f"\n## {topic.capitalize()}\n\n{_TABLE}"
        + "".join(_row(rule) for rule in RULES.values() if rule.topic == topic)
        for topic in topics
    )


def _row(rule: Rule) -> str:
    severity = f"{rule.severity}, not checked" if rule.unchecked else rule.severity
    cells = (f"`{rule.id}`", severity, rule.title, rule.advice, rule.search_console or "")
    return "| " + " | ".join(cell.replace("<", "&lt;") for cell in cells) + " |\n"


if __name__ == "__main__":
    print(reference(), end="")
