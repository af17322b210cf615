"""New templates, written or drafted. They reach a suite only through blind labels and the gate."""

from collections.abc import Sequence
from math import ceil

from django.db import transaction

from accounts.errors import Refused
from accounts.events import record
from accounts.locks import locked
from accounts.models import Project, User
from accounts.permissions import Permission, require
from annotation.actions.batches import queue_items, start_batch
from annotation.actions.gate import reopen
from annotation.models import Gate
from annotation.queries.history import may_grow
from audits.models import Drafter
from audits.previews import preview
from catalog import registering
from catalog.items import draft_item, store_items
from catalog.models import Purpose, Question
from catalog.predict import caller
from catalog.words import current_words
from engine.formats import Entry
from engine.outside import drafting
from jobs.actions import enqueue
from jobs.models import Job
from jobs.run import Run

WRITTEN = "Written templates"
RATERS = 2
MOST_DRAFTS = 400
DRAFTING_TIMEOUT = 180


def write_templates(question: Question, text: str, *, actor: User) -> int:
    """Send each line, a template or a sentence about one person, to labelling. Returns how many were new."""
    require(actor, Permission.GUIDE, question.project)
    lines = preview(text, current_words(question.project_id))
    if faulty := [line for line in lines if line.fault]:
        raise Refused(f"Nothing was sent. Line {faulty[0].number}: {faulty[0].fault}")
    with transaction.atomic():
        return _queue(question, [line.template for line in lines], WRITTEN, actor)[1]


def _queue(question: Question, templates: Sequence[str], name: str, actor: User) -> tuple[Gate, int]:
    project = locked(question.project)
    drafts = [draft_item(Entry("", text, "A template", {}), Purpose.AUDIT) for text in templates]
    # Asking again about a text would be a second try at its gate, or would take it out of training.
    asked = project.items.filter(
        family__in=[draft.family for draft in drafts], batches__gates__question=question
    )
    known = set(asked.values_list("family", flat=True))
    new = {draft.family: draft for draft in drafts if draft.family not in known}
    if not new:
        raise Refused("Nothing was sent: this question already has every one of these sentences.")
    items = store_items(project, dict(enumerate(new.values())), adopt=range(len(new)))
    # A few templates at a time must be able to add up to the gate's smallest sample.
    gate = question.gates.filter(batch__name=name, batch__purpose=Purpose.AUDIT).order_by("pk").last()
    if gate and may_grow(gate := locked(gate)):
        reopen(gate)
    if gate is None or gate.state != Gate.State.LABELLING:
        gate = start_batch(question, name=name, purpose=Purpose.AUDIT, raters=RATERS, actor=actor)
    queue_items(gate.batch, list(items.values()))
    record(actor, "templates.sent", gate, f"Sent {len(items):,} templates of {question} to labelling.")
    return gate, len(items)


@transaction.atomic
def set_drafter(project: Project, *, url: str, model: str, secret: str, actor: User) -> None:
    """With no `url`, drafting is switched off. The earlier token is deleted either way."""
    require(actor, Permission.ADMINISTER, project)
    if earlier := Drafter.objects.filter(project=locked(project)).first():
        earlier.delete()
        earlier.connection.delete()
    summary = "Switched drafting off."
    if url:
        if not model.strip():
            raise Refused("Name the model that the endpoint should use.")
        connection = registering.connect(drafting.chat_address(url.strip()), secret)
        Drafter.objects.create(project=project, connection=connection, model=model.strip())
        summary = f"Set {model} at {connection} to draft templates."
    record(actor, "drafter.set", project, summary)


def _drafter(project: Project) -> Drafter:
    if drafter := Drafter.objects.filter(project=project).first():
        return drafter
    raise Refused("No endpoint is set for drafting. An admin can set one from the suite's page.")


def request_drafts(question: Question, count: int, *, actor: User) -> Job:
    require(actor, Permission.ADMINISTER, question.project)
    _drafter(question.project)
    if not 1 <= count <= MOST_DRAFTS:
        raise Refused(f"Ask for 1 to {MOST_DRAFTS} drafts at a time.")
    return enqueue(
        "audits.actions.templates.draft",
        {"question_id": question.pk, "count": count},
        project=question.project,
        title=f"Draft templates for {question}",
        key=f"draft:{question.pk}",
        topic=question.topic,
        actor=actor,
    )


def draft(run: Run, question_id: int, count: int) -> None:
    """Each answer is asked for equally, for balance. What was asked for is not kept: it is no label."""
    question, actor = Question.objects.get(pk=question_id), run.job.created_by
    assert actor is not None
    drafter, drafts = _drafter(question.project), list[str]()
    each = ceil(count / len(question.answers))
    for answer in question.answers:
        for start in range(0, each, drafting.PER_CALL):
            drafts += drafting.draft(
                caller(drafter.connection, DRAFTING_TIMEOUT),
                drafter.model,
                prompt=question.prompt,
                guideline=question.guideline.text,
                answer=answer,
                count=min(drafting.PER_CALL, each - start),
                avoid=drafts,
            )
            run.report(min(len(drafts) / count, 0.95), f"{len(drafts):,} usable drafts so far.")
    if not drafts:
        raise Refused(f"{drafter.model} wrote no usable template: each needs <PERSON>. Try another model.")
    with run.finishing():
        gate, _ = _queue(question, drafts[:count], f"Templates drafted by a model, {drafter.model}", actor)
        run.leads_to(gate.get_absolute_url())
