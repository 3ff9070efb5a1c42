"""The report for a pull request or a build summary."""

import re
from collections.abc import Iterable, Sequence

from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.timezone import localtime
from django.utils.translation import gettext as _

from evaluation.comparison import sentences
from evaluation.comparison.reasons import VERDICTS, figure, p_value, reasons
from evaluation.reports.report import WORST_SHOWN, Report, worst
from evaluation.runs.labels import MEASURED, METRICS
from evaluation.scoring.paired import Difference

QUESTION_CHARACTERS = 300
TREND_SHOWN = 10

_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~&$\#]
    | (?<![^\W_])_ | _(?![^\W_])  # An underscore inside a word is plain text.
    | :(?!\s|\d\d\b(?!:)|$) | (?<=www)\.  # Links and emoji
    | ^[-+](?!\d) | ^/
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
# GitHub and GitLab notify whoever follows an @, also after a backslash. Recall@5 names nobody.
_MENTION = re.compile(r"@(?!\d+\b)")


def escape(text: object) -> str:
    """Any text as one line of Markdown that shows just that text."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))
    return _MENTION.sub("@\N{WORD JOINER}", _NUMBERED.sub(r"\1\\\2", line))


def render(report: Report) -> str:
    blocks = [*_verdict(report), *_scores(report), *_graders(report), *_worst(report), *_trend(report)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _verdict(report: Report) -> list[str]:
    run, comparison = report.run, report.comparison
    measured = [str(MEASURED[run.kind]), run.pipeline_slug, run.commit[:12]]
    caused, concluded = sentences.cause(comparison), sentences.conclusion(comparison)
    changes = sentences.changes(comparison.changed)
    return [
        f"# {escape(run.product.name)}: {VERDICTS[comparison.verdict]}",
        f"{escape(' · '.join(filter(None, measured)))} · [{_('Open the run')}]({report.url})",
        _list(map(report.mask, reasons(comparison))),
        f"**{escape(caused)}**" if caused else "",
        escape(concluded or ""),
        *([f"## {_('What changed')}", _list(changes)] if changes else []),
    ]


def _scores(report: Report) -> list[str]:
    run, comparison = report.run, report.comparison
    if not run.metrics:
        return []
    counts = {
        "scored": run.scored_count,
        "total": run.question_count,
        "compared": comparison.compared,
        "left_out": comparison.pairing.left_out,
    }
    own = [
        [label.name, figure(run.metrics[name]), _interval(run.intervals[name])]
        for name, label in METRICS.items()
    ]
    blocks = [
        f"## {_('Scores')}",
        _("%(scored)s of %(total)s questions scored.") % counts,
        _table([_("Metric"), _("This run"), _("Interval")], own),
    ]
    if comparison.metrics:
        paired = [[METRICS[name].name, *_cells(each)] for name, each in comparison.metrics.items()]
        blocks += [
            _("Questions compared with the baseline: %(compared)s. Left out: %(left_out)s.") % counts,
            _table([_("Metric"), *_paired_headings()], paired),
        ]
    return blocks


def _graders(report: Report) -> list[str]:
    rows = [
        [
            grader.name,
            _("%(failed)s of %(judged)s") % vars(grader),
            grader.errors,
            *(_cells(grader.difference) if grader.difference else ["–"] * 5),
        ]
        for grader in report.comparison.graders
    ]
    headings = [_("Grader"), _("Failed answers"), _("Not judged"), *_paired_headings()]
    return [f"## {_('Answers')}", _table(headings, rows)] if rows else []


def _worst(report: Report) -> list[str]:
    items = [
        f"{number}. **{escape(row.question_id)}**: "
        f"{escape(Truncator(row.question).chars(QUESTION_CHARACTERS))}"
        f"\n   - {escape(' '.join(row.reasons))}"
        for number, row in enumerate(worst(report.rows(WORST_SHOWN)), 1)
    ]
    return [f"## {_('Worst questions')}", "\n".join(items)] if items else []


def _trend(report: Report) -> list[str]:
    rows = [
        [
            date_format(localtime(run.published_at), "SHORT_DATETIME_FORMAT"),
            figure(run.metrics["recall_at_5"]),
            figure(run.metrics["mrr"]),
            run.get_alert_level_display(),
        ]
        for run in report.trend[-TREND_SHOWN:]
    ]
    return [f"## {_('Trend')}", _table([_("Live run"), "Recall@5", "MRR", _("Level")], rows)] if rows else []


def _paired_headings() -> list[str]:
    return [_("Baseline"), _("This run"), _("Difference"), _("Interval"), _("p-value")]


def _cells(difference: Difference) -> list[str]:
    return [
        figure(difference.baseline),
        figure(difference.candidate),
        figure(difference.change, signed=True),
        _interval(difference.interval),
        p_value(difference.p_value),
    ]


def _interval(bounds: Sequence[float]) -> str:
    return _("%(low)s to %(high)s") % {"low": figure(bounds[0]), "high": figure(bounds[1])}


def _list(items: Iterable[object]) -> str:
    return "\n".join(f"- {escape(item)}" for item in items)


def _table(headings: Sequence[object], rows: Sequence[Sequence[object]]) -> str:
    head, *body = (f"| {' | '.join(map(escape, row))} |" for row in (headings, *rows))
    return "\n".join([head, "|---" * len(headings) + "|", *body])
