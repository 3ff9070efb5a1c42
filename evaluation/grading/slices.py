"""A few seconds of grading: write the missing answers, run the code checks, ask the judges."""

import time
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime

from django.db import transaction

from documents.texts import store_texts
from evaluation.grading.models import Grade, Grading
from evaluation.grading.plans import account_of, plan_of
from evaluation.grading.samples import samples_of
from evaluation.runs.models import Result, Run, Status
from graders.applying import apply, read_reply
from graders.masking import masker
from graders.models import GraderVersion
from graders.samples import Outcome, Sample, Verdict, not_applicable
from pipelines.generation import answer_request, prompt_of
from settings_app.claude.asking import ask_many
from settings_app.claude.requests import Reply, Request
from settings_app.claude.stored import stored_replies
from tenants.messages import Message, message

SECONDS = 5.0
WINDOW = 200

Graded = tuple[Result, GraderVersion, Verdict]


class Slice:
    def __init__(self, run: Run, grading: Grading) -> None:
        self.run, self.grading = run, grading
        self.plan = plan_of(grading)
        self.mask = masker(run.product)
        self.deadline = time.monotonic() + SECONDS
        self.resume_at: datetime | None = None
        self._being_graded = Run.objects.filter(pk=run.pk, status=Status.GRADING)

    def work(self) -> bool:
        """True once every result has its grades."""
        remaining = self.run.results.select_related("version").defer("candidates", "findings").order_by("pk")
        while results := list(remaining.filter(pk__gt=self.grading.done_through)[:WINDOW]):
            unanswered = self._write_answers(results)
            if unanswered is None or not self._grade(results, unanswered):
                return False
            self.grading.done_through = results[-1].pk
            Grading.objects.filter(pk=self.grading.pk).update(done_through=results[-1].pk)
        return True

    def _write_answers(self, results: Sequence[Result]) -> dict[int, Message] | None:
        """Why each result without an answer has none, or None while some are still being written."""
        missing = [result for result in results if result.answer is None]
        causes = {r.pk: Message.from_json(r.error) for r in missing if r.error}
        wanted = [result for result in missing if not result.error]
        if not self.grading.generator_model:
            return causes | {result.pk: message("The pipeline gave none.") for result in wanted}
        model, prompt = self.grading.generator_model, prompt_of(self.run.pipeline_config)
        replies = self._ask(
            [
                answer_request(model, prompt, sample.question, sample.passages, sample.sources)
                for sample in samples_of(wanted).values()
            ]
        )
        answered = [(r, reply) for r, reply in zip(wanted, replies, strict=True) if reply and not reply.error]
        with transaction.atomic():
            if not self._being_graded.select_for_update(no_key=True).exists():
                return None
            for (result, _), key in zip(answered, store_texts(r.content for _, r in answered), strict=True):
                result.answer = key
            Result.objects.bulk_update([result for result, _ in answered], ["answer"])
        if None in replies:
            return None
        return causes | {
            r.pk: reply.error for r, reply in zip(wanted, replies, strict=True) if reply and reply.error
        }

    def _grade(self, results: Sequence[Result], unanswered: dict[int, Message]) -> bool:
        done = set(Grade.objects.filter(result__in=results).values_list("result", "grader"))
        samples = samples_of(results)
        graded: list[Graded] = []
        asked: list[tuple[Result, GraderVersion, Request]] = []
        in_time = True
        for result in results:
            if graded and time.monotonic() > self.deadline:
                in_time = False
                break
            for planned in self.plan:
                version = planned.version
                if planned.applies_to(result.version) and (result.pk, version.slug) not in done:
                    step = self._step(version, result, samples[result.pk], unanswered.get(result.pk))
                    if isinstance(step, Verdict):
                        graded.append((result, version, step))
                    else:
                        asked.append((result, version, step))
        if not self._record(graded) or not in_time:
            return False
        replies = self._ask([request for _, _, request in asked])
        judged = [
            (result, version, read_reply(judge, samples[result.pk], reply))
            for (result, version, _), reply in zip(asked, replies, strict=True)
            if reply and (judge := version.judge)
        ]
        return self._record(judged) and None not in replies

    def _step(
        self, version: GraderVersion, result: Result, sample: Sample, unanswered: Message | None
    ) -> Verdict | Request:
        if version.model and not self.grading.judge_model:
            return not_applicable(message("Judges need an Anthropic API key."))
        if unanswered and (result.error or version.definition.needs_answer):
            return Verdict(Outcome.ERROR, message("There is no answer to grade. %(cause)s", cause=unanswered))
        return apply(version, sample)

    def _ask(self, requests: list[Request]) -> list[Reply | None]:
        """None for what a later slice must ask. Once Claude is out of reach, stored replies still serve."""
        if not self.grading.stopped:
            batch = ask_many(
                requests,
                account_of(self.run),
                seconds=max(self.deadline - time.monotonic(), SECONDS / 5),
                wanted=self._being_graded.exists,
            )
            if not batch.stopped:
                self.resume_at = batch.resume_at if None in batch.replies else None
                return batch.replies
            self.grading.stopped = batch.stopped.to_json()
            Grading.objects.filter(pk=self.grading.pk).update(stopped=self.grading.stopped)
        stored = stored_replies(request.digest for request in requests)
        lost = Reply(error=Message.from_json(self.grading.stopped))
        return [Reply(stored[request.digest]) if request.digest in stored else lost for request in requests]

    @transaction.atomic
    def _record(self, graded: list[Graded]) -> bool:
        """False if the run has ended meanwhile."""
        if not self._being_graded.select_for_update(no_key=True).exists():
            return False
        grades = [
            Grade(
                run=self.run,
                result=result,
                grader=version.slug,
                version=version,
                outcome=verdict.outcome,
                score=verdict.score,
                reason=self._masked(verdict.reason),
                marks=sorted(verdict.marks),
                details=[
                    asdict(detail) | {"text": self.mask(detail.text), "reason": self.mask(detail.reason)}
                    for detail in verdict.details
                ],
            )
            for result, version, verdict in graded
        ]
        Grade.objects.bulk_create(grades, ignore_conflicts=True)
        return True

    def _masked(self, reason: Message | str) -> object:
        if isinstance(reason, str):
            return self.mask(reason)
        params = {
            key: self.mask(value) if isinstance(value, str) else value for key, value in reason.params.items()
        }
        return Message(reason.text, params, reason.plural).to_json()
