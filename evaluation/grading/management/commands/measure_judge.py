import random
import time
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone
from django_tenants.utils import tenant_context

from documents.models import Product
from evaluation.grading.agreement import cohen_kappa
from evaluation.grading.ragtruth import Labelled, read_ragtruth
from evaluation.scoring.intervals import wilson
from graders.applying import apply, read_reply
from graders.editing import graders_of
from graders.models import GraderVersion
from graders.samples import Outcome, Verdict
from graders.versions import version_of
from settings_app.claude.asking import ask_many
from settings_app.claude.estimates import estimate
from settings_app.claude.ledger import usage_of
from settings_app.claude.requests import Reply, Request
from settings_app.models import TenantSettings
from tenants.context import served_tenants


class Command(BaseCommand):
    help = "Measures a grader against RAGTruth's human labels, with a tenant's key and within its budget."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", metavar="TENANT")
        parser.add_argument("path", type=Path, metavar="RAGTRUTH", help="RAGTruth's dataset folder")
        parser.add_argument("--grader", default="unsupported-claims")
        parser.add_argument("--product", help="whose grader; by default the first product's")
        parser.add_argument("--limit", type=int, help="a seeded random sample of this many answers")
        parser.add_argument("--estimate", action="store_true", help="print the probable cost and stop")

    def handle(self, *args: Any, slug: str, path: Path, limit: int | None, **options: Any) -> None:
        tenant = served_tenants().filter(slug=slug).first()
        if tenant is None:
            raise CommandError(f"There is no active tenant {slug}.")
        try:
            answers = read_ragtruth(path)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CommandError(f"{path} cannot be read as RAGTruth: {error!r}") from error
        if limit is not None:
            answers = random.Random(0).sample(answers, max(0, min(limit, len(answers))))
        with tenant_context(tenant):
            version = self._version(options["product"], options["grader"])
            steps = [apply(version, answer.sample) for answer in answers]
            requests = [step for step in steps if isinstance(step, Request)]
            self.stdout.write(f"{len(answers)} answers. Estimated cost: US${estimate(requests).cost:.2f}")
            if options["estimate"]:
                return
            account = f"ragtruth:{uuid4()}"
            replies, judge = iter(self._ask(requests, account)), version.judge
            verdicts = [
                read_reply(judge, answer.sample, next(replies))
                if judge and isinstance(step, Request)
                else step
                for answer, step in zip(answers, steps, strict=True)
            ]
            self._report(version, answers, [verdict for verdict in verdicts if isinstance(verdict, Verdict)])
            self.stdout.write(f"Cost: US${usage_of(account).cost:.2f}")

    def _version(self, product_slug: str | None, slug: str) -> GraderVersion:
        product = Product.objects.filter(**({"slug": product_slug} if product_slug else {})).first()
        if product is None:
            raise CommandError("The tenant has no such product.")
        graders = {grader.slug: grader for grader in graders_of(product)}
        if slug not in graders:
            raise CommandError(f"There is no grader {slug}. Choose one of: {', '.join(graders)}.")
        return version_of(graders[slug], TenantSettings.load())

    def _ask(self, requests: list[Request], account: str) -> list[Reply]:
        while True:
            batch = ask_many(requests, account, seconds=30)
            if batch.stopped:
                raise CommandError(str(batch.stopped))
            replies = [reply for reply in batch.replies if reply]
            if len(replies) == len(requests):
                return replies
            self.stderr.write(f"{len(replies)} of {len(requests)}")
            if batch.resume_at:
                time.sleep(max(0, (batch.resume_at - timezone.now()).total_seconds()))

    def _report(self, version: GraderVersion, answers: list[Labelled], verdicts: list[Verdict]) -> None:
        pairs = [
            (int(answer.hallucinated), int(verdict.outcome == Outcome.FAIL))
            for answer, verdict in zip(answers, verdicts, strict=True)
            if verdict.outcome in (Outcome.PASS, Outcome.FAIL)
        ]
        kappa = cohen_kappa(pairs)
        self.stdout.write(
            f"Grader: {version.slug}, version {version.digest}, {version.model or 'a code check'}"
        )
        self.stdout.write(f"Not judged: {len(answers) - len(pairs)}")
        self._share("Agreement", [human == judge for human, judge in pairs])
        self._share("Hallucinated answers failed", [bool(judge) for human, judge in pairs if human])
        self._share("Faithful answers passed", [not judge for human, judge in pairs if not human])
        self.stdout.write(f"Cohen's kappa: {'undefined' if kappa is None else f'{kappa:.3f}'}")

    def _share(self, name: str, hits: list[bool]) -> None:
        low, high = wilson(sum(hits), len(hits))
        self.stdout.write(f"{name}: {sum(hits)} of {len(hits)} (95% interval {low:.1%} to {high:.1%})")
