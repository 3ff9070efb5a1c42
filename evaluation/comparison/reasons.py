"""The gate's findings as sentences, in the reader's language."""

from django.utils.formats import number_format
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from evaluation.comparison.comparing import Comparison
from evaluation.comparison.gate import Finding, GraderFigures, Rule, Verdict
from evaluation.runs.labels import METRICS
from evaluation.runs.models import Run, Status
from evaluation.scoring.levels import CRITICAL, metric_level
from evaluation.scoring.paired import Difference
from tenants.messages import show

SMALLEST_P = 0.001
VERDICTS = {
    Verdict.PASS: gettext_lazy("Passes the gate"),
    Verdict.FAIL: gettext_lazy("Fails the gate"),
    Verdict.INCONCLUSIVE: gettext_lazy("No verdict"),
}


def reasons(comparison: Comparison) -> list[str]:
    return [reason(comparison, finding) for finding in comparison.findings]


def reason(comparison: Comparison, finding: Finding) -> str:
    match finding.rule:
        case Rule.RUN_UNSCORED:
            return _unscored(comparison.candidate)
        case Rule.ANSWERS_ONLY:
            return _("No question has evidence, so the thresholds of the graders alone decide.")
        case Rule.BASELINE_UNSCORED:
            return _("The baseline has no figures to compare with.")
        case Rule.NO_BASELINE:
            return _("There is no baseline, so the thresholds alone decide.")
        case Rule.TOO_FEW if comparison.trimmed:
            return _("One of the runs is too old to compare: its details have been removed.")
        case Rule.TOO_FEW:
            return _("Too few questions to tell: %(count)s shared with the baseline, and 10 are needed.") % {
                "count": comparison.compared
            }
        case Rule.CRITICAL:
            return _critical(comparison.candidate)
        case Rule.GRADING_INCOMPLETE if error := show(comparison.candidate.grading_error):
            return _("The answers were not all graded: %(error)s") % {"error": error}
        case Rule.GRADING_INCOMPLETE:
            return _("The answers are still being graded.")
        case Rule.MOSTLY_DECLINED:
            return _("The chatbot declined most of the questions that have an answer.")
        case Rule.DROP | Rule.UNCERTAIN_DROP | Rule.TOLERATED_DROP | Rule.HELD:
            return _of_metric(finding, comparison.metrics[finding.subject], comparison.policy.ratio)
    return _of_grader(finding, next(each for each in comparison.graders if each.slug == finding.subject))


def figure(value: float, *, signed: bool = False) -> str:
    """Three decimals, since two can make a figure look equal to the limit that it missed."""
    return ("+" if signed and round(value, 3) > 0 else "") + number_format(f"{round(value, 3) + 0.0:.3f}")


def p_value(value: float) -> str:
    return f"p < {figure(SMALLEST_P)}" if value < SMALLEST_P else f"p = {figure(value)}"


def _unscored(run: Run) -> str:
    if run.status == Status.FAILED:
        return _("The run failed: %(error)s") % {"error": show(run.error)}
    if run.status == Status.CANCELLED:
        return _("The run was cancelled.")
    return _("The run scored no question.") if run.has_ended else _("The run has not finished yet.")


def _critical(run: Run) -> str:
    return " ".join(
        _("%(metric)s is %(value)s, below the critical threshold of %(limit)s.")
        % {"metric": METRICS[name].name, "value": figure(value), "limit": figure(limits[CRITICAL])}
        for name, limits in run.thresholds.items()
        if metric_level(value := run.metrics[name], limits) == CRITICAL
    )


def _of_metric(finding: Finding, difference: Difference, ratio: float) -> str:
    values = {
        "metric": METRICS[finding.subject].name,
        "old": figure(difference.baseline),
        "new": figure(difference.candidate),
        "limit": figure(ratio * difference.baseline),
        "p": p_value(difference.p_value),
    }
    if finding.rule == Rule.HELD:
        said = [_("%(metric)s is %(new)s against %(old)s in the baseline; the limit is %(limit)s.")]
    else:
        said = [_("%(metric)s fell from %(old)s to %(new)s, below the limit of %(limit)s.")]
    if difference.change < 0 and difference.significant:
        said.append(_("The drop is significant (%(p)s)."))
    elif difference.change < 0:
        said.append(_("The drop is not significant (%(p)s): it can be chance."))
    if finding.rule == Rule.TOLERATED_DROP:
        said.append(_("The gate is set to fail on significant drops only."))
    return " ".join(said) % values


def _of_grader(finding: Finding, grader: GraderFigures) -> str:
    values = vars(grader) | {"limit": figure(grader.threshold or 0)}
    if finding.rule == Rule.GRADER_CHANGED:
        return _("%(name)s has changed since the baseline, so its results are not compared.") % values
    if finding.rule == Rule.GRADER_UNJUDGED:
        return _("%(name)s could not judge %(errors)s of the answers.") % values
    if finding.rule == Rule.GRADER_ROSE and (rates := grader.difference):
        values |= {"old": figure(rates.baseline), "new": figure(rates.candidate), "p": p_value(rates.p_value)}
        return _("The share of answers that fail %(name)s rose from %(old)s to %(new)s (%(p)s).") % values
    return _("%(name)s failed %(failed)s of %(judged)s answers; the allowed share is %(limit)s.") % values
