"""A worker's part of a run, done in slices of a few seconds so that no tenant holds up another."""

import time
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.utils import timezone

from documents.corpus import ever_had_documents
from evaluation.runs import ending, leases
from evaluation.runs.held import HeldCorpus
from evaluation.runs.models import Phase, QuestionSource, Run, Status, Workload
from evaluation.runs.recording import record
from evaluation.runs.starting import awaits_upload, questions_to_score, wake_run
from evaluation.runs.submitted import submitted_retrieval
from pipelines.kinds import Kind
from pipelines.searching import Search, SearchError, open_search
from questions.models import QuestionVersion
from tenants.messages import Message, message

SLICE_SECONDS = 3.0
MOST_QUESTIONS_AT_ONCE = 2000
TOLERATED_ERROR_PERCENT = 5


def advance(run_id: str) -> None:
    run = leases.claim(run_id)
    if run is None:
        return
    with suppress(leases.LeaseLostError):
        if run.status == Status.QUEUED and not _begin(run):
            return
        try:
            _work(run)
        except SearchError as error:
            ending.fail(run, error.message)


@transaction.atomic
def give_up(run_id: str) -> None:
    if run := leases.claim(run_id):
        ending.fail(run, message("The run was interrupted several times. Start it again."))


@transaction.atomic
def _begin(run: Run) -> bool:
    """Fix the corpus version. While an earlier upload is being read, its end will wake the run again."""
    if run.holds_slot:
        leases.write(run, phase=Phase.UPLOAD)
        if awaits_upload(run.product, run.created_at):
            return False
        if run.kind == Kind.BUILTIN and not ever_had_documents(run.product):
            ending.fail(run, message("None of the uploaded files could be read."))
            return False
        run.product.refresh_from_db(fields=["corpus_version", "language"])
        if run.corpus_version != run.product.corpus_version:
            _catch_up(run)
    leases.write(
        run,
        status=Status.RUNNING,
        phase=Phase.QUESTIONS,
        corpus_version=run.corpus_version,
        pipeline_config=run.pipeline_config,
        started_at=timezone.now(),
    )
    return True


def _catch_up(run: Run) -> None:
    """Evidence may have been waiting for these documents: "preisliste" now means Preisliste.pdf."""
    run.corpus_version = run.product.corpus_version
    if run.kind == Kind.BUILTIN:
        run.pipeline_config["language"] = run.product.language  # Changing it raises the version.
    workload = Workload.objects.get(run=run)
    by_id = QuestionVersion.objects.in_bulk(workload.version_ids)
    asked = [by_id[pk] for pk in workload.version_ids]
    specs = [version.spec() for version in asked] if run.question_source == QuestionSource.FILE else None
    fresh = {version.key: version.pk for version in questions_to_score(run.product, specs)[1]}
    workload.version_ids = [fresh.get(version.key, version.pk) for version in asked]
    workload.save(update_fields=["version_ids"])


def _work(run: Run) -> None:
    deadline = time.monotonic() + SLICE_SECONDS
    workload = Workload.objects.filter(run=run).first()
    if workload is None:
        raise leases.LeaseLostError
    search = None
    if workload.submitted is None:
        search = open_search(
            run.pipeline_id,
            run.pipeline_config,
            run.product,
            run.corpus_version,
            answers=run.include_generation,
        )
        if not _prepare(run, search):
            wake_run(run)
            return
    corpus, submitted = HeldCorpus(run, search), workload.submitted or {}
    while run.progress_done < run.question_count and not _has_too_many_errors(run):
        ids = workload.version_ids[run.progress_done :][:MOST_QUESTIONS_AT_ONCE]
        by_id = QuestionVersion.objects.in_bulk(ids)
        versions = [by_id[pk] for pk in ids]
        if search is None:
            retrievals = [submitted_retrieval(submitted.get(version.key)) for version in versions]
        else:
            retrievals = search.retrieve_some([version.question for version in versions])
        record(run, versions[: len(retrievals)], retrievals, corpus)
        if time.monotonic() > deadline:
            break
    _conclude(run)


def _prepare(run: Run, search: Search) -> bool:
    progress = search.prepare(SLICE_SECONDS)
    if not progress.ready:
        percent = 100 * progress.done // max(progress.total, 1)
        leases.write(run, phase=Phase.INDEXING, indexing_percent=percent)
    elif run.phase == Phase.INDEXING or search.revisions != run.model_revisions:
        leases.write(run, phase=Phase.QUESTIONS, model_revisions=search.revisions)
    return progress.ready


def _conclude(run: Run) -> None:
    done = run.progress_done == run.question_count
    # A few errors may be all the questions that had evidence. Such a run must not pass for a sound one.
    in_vain = done and run.error_count and not (run.scored_count or run.include_generation)
    if in_vain or _has_too_many_errors(run):
        ending.fail(run, _error_summary(run))
    elif done:
        ending.publish(run)
    else:
        wake_run(run)


def _has_too_many_errors(run: Run) -> bool:
    return 100 * run.error_count > TOLERATED_ERROR_PERCENT * run.question_count


def _error_summary(run: Run) -> Message:
    first: Any = run.results.filter(error__isnull=False).earliest("pk").error
    return message(
        "Questions with an error: %(errors)s of %(questions)s. The first was: %(cause)s",
        errors=run.error_count,
        questions=run.question_count,
        cause=Message.from_json(first),
    )
