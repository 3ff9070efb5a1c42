"""The report for programs."""

import json

from evaluation.comparison.describing import describe_comparison
from evaluation.reports.report import Report, worst
from evaluation.runs.describing import describe_run

TREND_FIELDS = ("run_id", "published_at", "metrics", "intervals", "alert_level")


def render(report: Report) -> str:
    run, comparison = describe_run(report.run), describe_comparison(report.comparison)
    # A run's error, which the gate's reasons repeat, can quote what an outside system replied.
    run |= {name: report.mask(run[name]) for name in ("error", "grading_error") if run[name]}
    comparison["reasons"] = [report.mask(reason) for reason in comparison["reasons"]]
    rows = report.rows()
    content = {
        "verdict": report.comparison.verdict,
        "url": report.url,
        "run": run,
        "comparison": comparison,
        "trend": [{name: each[name] for name in TREND_FIELDS} for each in map(describe_run, report.trend)],
        "worst": [row.question_id for row in worst(rows)],
        "results": [vars(row) for row in rows],
    }
    # Not indented, as that would give up the encoder written in C.
    return json.dumps(content, ensure_ascii=False, allow_nan=False) + "\n"
