"""Freezing graders for a run."""

import json
from collections.abc import Sequence
from hashlib import sha256

from django.db import transaction
from django.db.models import Max

from graders.models import Grader, GraderVersion
from settings_app.models import TenantSettings


def version_of(grader: Grader, settings: TenantSettings) -> GraderVersion:
    """The grader as it would grade now. It is unsaved and has no number."""
    kind = grader.definition
    asks_claude = kind.judge and (settings.anthropic_api_key or not kind.check)
    version = GraderVersion(
        product=grader.product,
        slug=grader.slug,
        name=grader.name,
        kind=grader.kind,
        options=grader.options,
        model=settings.eval_judge_model if asks_claude else "",
        language=grader.product.language,
    )
    asked = [version.model, judge.instructions(version.language)] if (judge := version.judge) else []
    content = json.dumps([grader.product_id, grader.slug, grader.kind, grader.options, asked], sort_keys=True)
    version.digest = sha256(content.encode()).hexdigest()[:16]
    return version


@transaction.atomic
def freeze(graders: Sequence[Grader], settings: TenantSettings) -> list[GraderVersion]:
    """The stored version of each grader. One that is new gets its grader's next number."""
    # Locked, so that two runs do not give out one number.
    list(Grader.objects.select_for_update().filter(pk__in=[grader.pk for grader in graders]).values("pk"))
    wanted = [version_of(grader, settings) for grader in graders]
    stored = GraderVersion.objects.in_bulk([version.digest for version in wanted])
    for version in wanted:
        if version.digest not in stored:
            earlier = GraderVersion.objects.filter(product=version.product, slug=version.slug)
            version.number = earlier.aggregate(last=Max("number", default=0))["last"] + 1
            version.save(force_insert=True)
        elif (known := stored[version.digest]).name != version.name:
            known.name = version.name
            known.save(update_fields=["name"])
    return [stored.get(version.digest, version) for version in wanted]
