"""An experiment's variants in order of quality, with their costs and the recommendation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.utils.formats import number_format
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from evaluation.comparison.conclusion import quality
from evaluation.comparison.gate import MIN_SHARED
from evaluation.comparison.graded import grader_name
from evaluation.experiments.models import Experiment, State, Variant
from evaluation.experiments.recommendation import Entry, Lead, leads, recommend
from evaluation.scoring.paired import Difference
from pipelines.describing import facts
from pipelines.kinds import Kind
from tenants.messages import show

LABEL_CHARACTERS = 60
# Text that grows by less than this is not worth a warning.
NOTABLY_MORE_TEXT = 1.25


@dataclass(frozen=True)
class Standing:
    variant: Variant
    label: str
    """The settings in which it differs from other variants."""
    quality: float | None
    leads: Mapping[str, Lead]
    efficient: bool
    """As good as the reference, and no other variant reaches its quality with less text."""
    recommended: bool

    @property
    def failing_graders(self) -> list[tuple[str, int, int]]:
        """Each one's name, and how many answers it failed and judged."""
        if (run := self.variant.run) is None:
            return []
        return [
            (grader_name(run, slug), figures["failed"], figures["judged"])
            for slug, figures in sorted(run.grader_metrics.items())
            if figures["failed"]
        ]

    @property
    def error(self) -> str | None:
        return show(self.variant.run.error if self.variant.run else self.variant.error)


@dataclass(frozen=True)
class Standings:
    experiment: Experiment
    rows: Sequence[Standing]

    @property
    def reference(self) -> Standing:
        return next(row for row in self.rows if row.variant.number == 0)

    @property
    def recommended(self) -> Standing | None:
        return next((row for row in self.rows if row.recommended), None)

    @property
    def advice(self) -> str:
        if self.experiment.status == State.RUNNING:
            return _("The recommendation comes when every variant has been tried.")
        if self.reference.quality is None:
            return _("The reference has no figures, so there is nothing to compare the variants with.")
        if best := self.recommended:
            return _recommendation(best, self.reference)
        found = [
            lead for row in self.rows if row.variant.compared >= MIN_SHARED for lead in row.leads.values()
        ]
        if not found:
            return _("Too few questions to tell: no variant shares 10 scored questions with the reference.")
        ahead = [lead for lead in found if lead.difference.change > 0]
        if any(lead.significant for lead in ahead):
            return _(
                "Keep the live pipeline: no variant wins on search or answers without losing on the other."
            )
        if ahead:
            return _(
                "Keep the live pipeline. Some variants are ahead, but for the number tried that can be "
                "chance. More questions would tell."
            )
        return _("Keep the live pipeline: no variant does better.")


def standings(experiment: Experiment) -> Standings:
    variants = list(experiment.variants.select_related("run", "pipeline"))
    entries = {
        variant.number: Entry(
            {respect: Difference(**stored) for respect, stored in variant.differences.items()},
            variant.compared,
            variant.characters or 0,
        )
        for variant in variants
    }
    tried = len(variants) - 1
    corrected = leads(entries, tried)
    best = recommend(entries, tried) if experiment.status != State.RUNNING else None
    qualities = {v.number: quality(v.run.metrics) for v in variants if v.run and v.run.metrics}
    # Both are better when larger.
    merits = {
        variant.number: (qualities[variant.number], -variant.characters)
        for variant in variants
        if variant.characters is not None and qualities[variant.number] >= qualities.get(0, 0)
    }
    rows = [
        Standing(
            variant=variant,
            label=label,
            quality=qualities.get(variant.number),
            leads=corrected[variant.number],
            efficient=variant.number in merits and _unbeaten(merits[variant.number], [*merits.values()]),
            recommended=variant.number == best,
        )
        for variant, label in zip(variants, _labels(variants), strict=True)
    ]
    rows.sort(key=lambda row: (row.quality is None, -(row.quality or 0), not row.recommended))
    return Standings(experiment, rows)


def _unbeaten(own: tuple[float, float], merits: Sequence[tuple[float, float]]) -> bool:
    return not any(other != own and other[0] >= own[0] and other[1] >= own[1] for other in merits)


def _labels(variants: Sequence[Variant]) -> list[str]:
    settings = {v.number: dict(facts(v.kind, v.config)) for v in variants if v.kind == Kind.BUILTIN}

    def label(own: dict[str, str]) -> str:
        return " · ".join(
            f"{name}: {Truncator(value).chars(LABEL_CHARACTERS)}"
            for name, value in own.items()
            if any(other.get(name, value) != value for other in settings.values())
        )

    return [label(settings.get(variant.number, {})) or variant.slug for variant in variants]


def _recommendation(best: Standing, reference: Standing) -> str:
    said = [_("Variant %(number)s is better than the reference, by more than chance would explain.")]
    times = (best.variant.characters or 0) / (reference.variant.characters or float("inf"))
    if times >= NOTABLY_MORE_TEXT:
        said.append(_("It hands the chatbot %(times)s times as much text, which makes answers cost more."))
    return " ".join(said) % {"number": best.variant.number, "times": number_format(f"{times:.1f}")}
