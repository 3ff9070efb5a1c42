"""The report for a CI system's test view: one test for the gate, and one for each question."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from django.utils.translation import gettext as _

from evaluation.comparison import sentences
from evaluation.comparison.gate import Verdict
from evaluation.comparison.reasons import reasons
from evaluation.reports.report import Report, Row

COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
GATE_OUTCOMES = {Verdict.PASS: None, Verdict.FAIL: "failure", Verdict.INCONCLUSIVE: "error"}
NAME_CHARACTERS = 200
# No escape can put these into XML 1.0.
_ILLEGAL = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def render(report: Report) -> str:
    comparison, product = report.comparison, report.run.product.slug
    root = Element("testsuites", name="avs-eval")

    gate = SubElement(root, "testsuite", name=f"{product}.gate")
    said = [*map(report.mask, reasons(comparison)), str(sentences.cause(comparison) or ""), report.url]
    _add_case(gate, "gate", 0, GATE_OUTCOMES[comparison.verdict], said)

    questions = SubElement(root, "testsuite", name=f"{product}.questions")
    for row in report.rows():
        known = [_("The baseline missed this question too.")] if row.missed and row.missed_before else []
        name = f"{row.question_id}: {row.question[:NAME_CHARACTERS]}"
        _add_case(questions, name, row.seconds, _outcome(row), [*known, *row.reasons])

    for element in (root, gate, questions):
        element.attrib |= {count: str(len(element.findall(f".//{tag}"))) for count, tag in COUNTED.items()}
    indent(root)
    return _ILLEGAL.sub("\N{REPLACEMENT CHARACTER}", tostring(root, "unicode", xml_declaration=True)) + "\n"


def _outcome(row: Row) -> str | None:
    """Known misses are skipped, or no build of a good pipeline would ever show green."""
    if row.error:
        return "error"
    if row.failed_graders or (row.missed and not row.missed_before):
        return "failure"
    return "skipped" if row.missed or not row.scored else None


def _add_case(suite: Element, name: str, seconds: float, outcome: str | None, lines: list[str]) -> None:
    case = SubElement(suite, "testcase", classname=suite.attrib["name"], name=name, time=f"{seconds:.3f}")
    detail = SubElement(case, outcome, message=lines[0]) if outcome else SubElement(case, "system-out")
    detail.text = "\n".join(filter(None, lines))
