"""A comparison in words that a layperson can act on. They are messages, so they can be stored."""

from collections import Counter
from collections.abc import Sequence

from evaluation.comparison.attribution import Culprit, Harm
from evaluation.comparison.comparing import Comparison, WhatChanged
from evaluation.comparison.conclusion import Conclusion
from evaluation.comparison.gate import MIN_SHARED
from pipelines.kinds import Kind
from tenants.messages import Message, counted_message, message

NAMES_SHOWN = 5


def conclusion(comparison: Comparison) -> Message | None:
    count = comparison.compared
    match comparison.conclusion:
        case Conclusion.TOO_FEW if comparison.trimmed:
            return message("One of the runs is too old to compare: its details have been removed.")
        case Conclusion.BETTER:
            return message("This run is better than the baseline, by more than chance would explain.")
        case Conclusion.WORSE:
            return message(
                "This run is worse than the baseline, by more than chance would explain. "
                "Look at what changed, and undo it if you can."
            )
        case Conclusion.MIXED:
            return message(
                "Recall@5 and MRR moved in opposite directions. Prefer the higher Recall@5 if your "
                "chatbot reads five passages, and the higher MRR if it reads fewer."
            )
        case Conclusion.IDENTICAL:
            return message("No difference: the right passage has the same rank for every shared question.")
        case Conclusion.EQUIVALENT:
            return message("The two runs are equally good: any difference is too small to matter.")
        case Conclusion.TOO_FEW if count < MIN_SHARED:
            return counted_message(
                "Too few questions to tell: the runs share %(count)s question, and at least 10 are needed.",
                "Too few questions to tell: the runs share %(count)s questions, and at least 10 are needed.",
                count,
            )
        case Conclusion.TOO_FEW:
            return message(
                "Too few questions to tell: with %(count)s of them, a difference of this size can be "
                "chance. Add questions to find out.",
                count=count,
            )
    return None


def cause(comparison: Comparison) -> Message | None:
    """How many questions got worse, and the document that did most of it.

    None when nothing broke and the questions that rose make up for those that slipped.
    """
    lowered, broke = len(comparison.regressed), comparison.broke_count
    moves = [*(regression.move for regression in comparison.regressed), *comparison.improved]
    if not broke and sum(move.damage for move in moves) <= 0:
        return None
    # One question that slips a place does not explain several that broke.
    if (culprit := next(iter(comparison.culprits), None)) and culprit.broke:
        return _broken_by(culprit, broke)
    if culprit and culprit.lowered > broke:
        return _lowered_by(culprit, lowered)
    if comparison.changed.pipeline:
        return _after_pipeline_change(broke, lowered)
    return _overtaken(comparison) or _unexplained(broke, lowered)


def changes(changed: WhatChanged) -> list[Message]:
    documents, questions = changed.documents, changed.questions
    said = [
        (documents.added, message("Documents added: %(names)s", names=_some(documents.added))),
        (documents.replaced, message("Documents changed: %(names)s", names=_some(documents.replaced))),
        (
            documents.removed,
            message("Documents deleted or switched off: %(names)s", names=_some(documents.removed)),
        ),
        (changed.corpus and not documents.names, message("Your system reported a change of documents.")),
        (questions.added, message("Questions added: %(count)s", count=questions.added)),
        (questions.edited, message("Questions edited: %(count)s", count=questions.edited)),
        (questions.removed, message("Questions removed: %(count)s", count=questions.removed)),
        (changed.pipeline, message("The pipeline is different.")),
    ]
    return [sentence for applies, sentence in said if applies]


def _some(names: Sequence[str]) -> Message | str:
    shown, more = ", ".join(names[:NAMES_SHOWN]), len(names) - NAMES_SHOWN
    return message("%(names)s and %(count)s more", names=shown, count=more) if more > 0 else shown


def _broken_by(culprit: Culprit, count: int) -> Message:
    match culprit.harm:
        case Harm.NEW:
            return counted_message(
                "%(count)s question broke: the new %(document)s pushed the right passage out of the top 5.",
                "%(count)s questions broke; in %(blamed)s of them the new %(document)s pushed the right "
                "passage out of the top 5.",
                count,
                blamed=culprit.broke,
                document=culprit.document,
            )
        case Harm.GREW:
            return counted_message(
                "%(count)s question broke: the changed %(document)s pushed the right passage out of the "
                "top 5.",
                "%(count)s questions broke; in %(blamed)s of them the changed %(document)s pushed the right "
                "passage out of the top 5.",
                count,
                blamed=culprit.broke,
                document=culprit.document,
            )
        case Harm.REWRITTEN:
            return counted_message(
                "%(count)s question broke: its right passage was in %(document)s, which was rewritten.",
                "%(count)s questions broke; in %(blamed)s of them the right passage was in %(document)s, "
                "which was rewritten.",
                count,
                blamed=culprit.broke,
                document=culprit.document,
            )
        case Harm.REMOVED:
            return counted_message(
                "%(count)s question broke: its right passage was in %(document)s, which was deleted or "
                "switched off.",
                "%(count)s questions broke; in %(blamed)s of them the right passage was in %(document)s, "
                "which was deleted or switched off.",
                count,
                blamed=culprit.broke,
                document=culprit.document,
            )


def _lowered_by(culprit: Culprit, count: int) -> Message:
    return counted_message(
        "%(count)s question ranks lower because of the change to %(document)s.",
        "%(count)s questions rank lower, %(blamed)s of them because of the change to %(document)s.",
        count,
        blamed=culprit.lowered,
        document=culprit.document,
    )


def _after_pipeline_change(broke: int, lowered: int) -> Message:
    if broke:
        return counted_message(
            "%(count)s question broke with the different pipeline.",
            "%(count)s questions broke with the different pipeline.",
            broke,
        )
    return counted_message(
        "%(count)s question ranks lower with the different pipeline.",
        "%(count)s questions rank lower with the different pipeline.",
        lowered,
    )


def _overtaken(comparison: Comparison) -> Message | None:
    """An outside system need not report its changes, but its results can still point at a document."""
    broken = [regression for regression in comparison.regressed if regression.move.broke]
    ahead = Counter(name for regression in broken for name in regression.displaced_by).most_common(2)
    (document, times), *others = ahead or [("", 0)]
    stands_out = 2 * times > len(broken) > 1 and all(fewer < times for _, fewer in others)
    if comparison.candidate.kind == Kind.BUILTIN or not stands_out:
        return None
    return message(
        "%(count)s questions broke; in %(blamed)s of them %(document)s has moved into the top 5.",
        count=len(broken),
        blamed=times,
        document=document,
    )


def _unexplained(broke: int, lowered: int) -> Message:
    if broke:
        return counted_message("%(count)s question broke.", "%(count)s questions broke.", broke)
    return counted_message("%(count)s question ranks lower.", "%(count)s questions rank lower.", lowered)
