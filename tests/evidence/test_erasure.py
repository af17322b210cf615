import subprocess
from contextlib import contextmanager

import pytest
from django.apps import apps
from django.conf import settings as site
from django.db import connection, transaction

from accounts import seals
from accounts.actions.projects import create_project
from accounts.errors import Refused
from annotation import staging
from annotation.actions import organising
from annotation.actions.exports import export
from annotation.actions.rulings import rule
from annotation.models import Label
from annotation.queries.answers import disputed, settled
from annotation.queries.browsing import Search
from audits.actions.outside import export_training
from audits.models import Audit, Comment, Finding, Template
from catalog.models import Dataset, Item, ModelVersion, Release, Row
from evenhand.demo import legacy, texts
from evenhand.erasure import queries
from evenhand.erasure.actions import erase, erase_file
from evenhand.erasure.traces import Traces
from evenhand.verifying import verify
from jobs.actions import enqueue
from jobs.models import Job
from jobs.run import Superseded
from jobs.runner import claim
from monitoring.models import KeptText
from retraining import encodings
from retraining.actions import releases, training
from retraining.actions.words import set_words
from tests.cast import Cast, agreed, feedback, finish_jobs, signed_in, two_raters
from tests.desk import Desk, batch_of, mask_all, text_of
from tests.evidence.tampering import copy_last, sql

MARKER = "quillwort"


def tables_with(word):
    return {
        model._meta.label
        for model in apps.get_models()
        if word in str(list(model._base_manager.values_list())).lower()
    }


def files_with(word):
    files = [file for file in site.DATA_DIR.rglob("*") if file.is_file() and file.suffix != ".sqlite3-shm"]
    found = {file.name for file in files if word.encode() in read_apart(file).lower()}
    if connection.vendor == "postgresql":
        sql("CHECKPOINT")
        held = f"position('{word}' IN encode(pg_read_binary_file(pg_relation_filepath(oid)), 'escape')) > 0"
        found.update(
            sql(f"SELECT array_agg(relname) FILTER (WHERE {held}) FROM pg_class WHERE {OURS}")[0] or ()
        )
    return found


OURS = "relkind = 'r' AND relnamespace = 'public'::regnamespace"


def read_apart(file):
    """Closing a database's file in this process would drop SQLite's locks on it."""
    return subprocess.run(["cat", file], capture_output=True, check=True).stdout


def marked(sentences, every):
    return [
        (f"{text} It is all {MARKER} work." if n % every == 0 else text, answer)
        for n, (text, answer) in enumerate(sentences)
    ]


def retrain(cast):
    training.freeze(cast.question, actor=cast.admin)
    finish_jobs()
    training.train(Dataset.objects.filter(kind="training").latest("pk"), actor=cast.admin)
    finish_jobs()
    return ModelVersion.objects.latest("pk")


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def check_frozen_evidence(version):
    for model, name, whole in (
        (Row, "Dataset row", ("Dataset ", "Gold set ")),
        (Template, "Suite template", "Suite "),
    ):
        table, pk = model._meta.db_table, model.objects.latest("pk").pk
        with undone():
            sql(f"UPDATE {table} SET answer = 1 - answer WHERE id = {pk}")
            assert f"{name} {pk} has been changed." in verify().problems
        with undone():
            copy_last(model, family="'other'")
            seals.sweep()
            (problem,) = verify().problems
            assert problem.startswith(whole) and "no longer has the rows" in problem
    for model, changes in (
        (Audit, {"verdict": "'parity'"}),
        (Release, {}),
        (Release, {"kind": "'rollback'"}),
    ):
        with undone():
            pk = copy_last(model, **changes)
            assert verify().problems == [f"{model.__name__} {pk} was not added by Evenhand."]
    file = site.DATA_DIR / version.file
    content = file.read_bytes()
    file.write_bytes(content + b" ")
    assert verify().problems == [f"The file of model 2 of Personality, {version.file}, has been changed."]
    file.unlink()
    assert "is missing" in verify().problems[0]
    file.write_bytes(content)


@pytest.mark.faults
def test_a_persons_words_leave_every_table_and_file_and_work_goes_on(transactional_db):
    cast = Cast()
    rows = agreed(marked(feedback("training", 0, 120), 10))
    rows[1] = (*rows[1][:3], "Yes" if rows[0][3] == "No" else "No")
    gate = cast.upload(rows)
    cast.upload(agreed(marked(feedback("gold", 0, 90), 30), "g"), purpose="gold")
    cast.upload(agreed(marked(feedback("suite", 0, 60), 2), "s"), purpose="audit")
    old = legacy.train(texts.sentences("training")[:200])
    baseline = releases.register_baseline(cast.question, old, "", actor=cast.admin)
    mask_all()
    rule(gate, Item.objects.get(source_id="0").pk, 1, example=True, actor=cast.lead)
    version = retrain(cast)
    audit = {"audit": baseline.audits.last()}
    finding, _ = Finding.objects.get_or_create(version=baseline, dimension="gender", defaults=audit)
    Comment.objects.create(finding=finding, author=cast.manager, text=f"Seen.\nAsk {MARKER.title()}.")
    cast.upload_texts([f"Such {MARKER} manners"])
    mask_all()
    desk = Desk(cast, cast.ann)
    card = desk.card
    desk.reply(card, notes={"flag": f"{MARKER}?"})
    desk.answer(card, 1, spans=[[5, 14]])
    KeptText.objects.create(question=cast.question, kind="report", family="f", text=f"A {MARKER} report")
    Job.objects.filter(key__startswith="freeze").update(
        error=f"KeyError: {MARKER}", arguments={"a": [MARKER]}
    )
    staging.keep(staging.Staged("next.csv", MARKER.encode()), cast.admin)
    finish_jobs()
    assert tables_with(MARKER) == {
        *("catalog.Item", "catalog.Row", "catalog.Guideline", "annotation.Note", "jobs.Job"),
        *("audits.Template", "audits.Audit", "audits.Comment", "monitoring.KeptText"),
    }
    assert len(files_with(MARKER)) > 2
    inputs = set(Row.objects.filter(text__contains=MARKER).values_list("text", flat=True))

    admin, url = signed_in(cast.admin), f"/projects/{cast.project.pk}/erase/"
    review = admin.post(url, {"words": "QUÍLLWORT"})
    assert review.context["versions"] == [version] and len(review.context["items"]) == 12 + 3 + 30 + 1
    readable = Item.objects.filter(text__contains=MARKER).exclude(purpose="audit")
    assert review.text.count(MARKER) == readable.count() > 10
    assert "catalog.Item" in tables_with(MARKER)
    ticked = [item.pk for item in review.context["items"]]
    after = admin.post(url, {"words": "QUÍLLWORT", "items": ticked, "confirm": ""}, follow=True)
    assert after.context["versions"] == [(version, False)]
    finish_jobs()
    assert tables_with(MARKER) == set() and encodings.erase(inputs) == 0
    assert files_with(MARKER) == {version.file.removeprefix("models/")}
    assert not Label.objects.exclude(spans=[]).exists() and Comment.objects.get().text == "Seen.\n[erased]"
    assert verify().problems == []
    check_frozen_evidence(version)

    admin.post(f"/models/{version.pk}/erase/")
    assert files_with(MARKER) == set() and verify().ok
    pages = [f"/models/{version.pk}/", f"/models/{version.pk}/card/", f"/questions/{cast.question.pk}/"]
    for row in (
        *Audit.objects.all(),
        *Dataset.objects.all(),
        *cast.question.suites.all(),
        finding,
        gate,
    ):
        pages.append(row.get_absolute_url())
    assert {page: admin.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)
    assert b"[erased]" not in export_training(version.dataset, actor=cast.admin)
    exported = b"".join(export(cast.question, Search(), format="csv", actor=cast.admin))
    assert b"[erased]" not in exported and exported.count(b"\n") > 400

    fresh = retrain(cast)
    assert not Row._base_manager.filter(dataset__in=[fresh.dataset, fresh.dataset.gold], item__family="")
    assert not Template._base_manager.filter(suite=fresh.audits.get().suite, item__family="")
    assert queries.trained_on_erased(cast.project) == [] and verify().ok
    with pytest.raises(Refused, match="is live"):
        erase_file(baseline, actor=cast.admin)
    with pytest.raises(Refused, match="no file here that trained"):
        erase_file(fresh, actor=cast.admin)


def test_one_item_goes_with_its_duplicates_its_example_and_its_dispute(cast):
    said = "Maria Lopez is rude to all of us"
    extra = [
        (n, said + end, r, a) for n, end in (("x", ""), ("y", "!")) for r, a in (("a", "No"), ("b", "Yes"))
    ]
    gate = cast.upload([*two_raters([[30, 0], [0, 30]]), *extra])
    mask_all()
    item = Item.objects.get(source_id="x")
    rule(gate, item.pk, 1, example=True, actor=cast.lead)
    assert "[Name] is rude" in cast.question.guideline.text and disputed(gate).count() == 1
    admin = signed_in(cast.admin)
    assert "1 duplicate" in admin.get(f"/texts/{item.pk}/erase/").text
    admin.post(f"/texts/{item.pk}/erase/", {"confirm": ""})
    assert tables_with("rude") == set() and cast.question.guideline.text.startswith("Character, not conduct.")
    assert len(settled(cast.question).answers) == 60 and not disputed(gate)
    assert cast.project.events.get(action="texts.erased").actor == cast.admin
    with pytest.raises(Refused, match="erased already"):
        erase(cast.project, [item.pk], actor=cast.admin)


def test_an_unticked_text_and_another_projects_stay(cast):
    cast.upload_texts(["Ann is late", "Ann Lee is early", "Planning is hard"])
    other = create_project("Other", actor=cast.admin).items.create(key="k", text="Ann is late", family="f")
    late = cast.project.items.get(text="Ann is late")
    assert len(queries.matching(cast.project, Traces(["ann"]))) == 2
    set_words(cast.project, names=["Ann Lee"], keep=[], actor=cast.admin)
    review = signed_in(cast.admin).post(f"/projects/{cast.project.pk}/erase/", {"words": "ann"})
    assert "lists of names to mask" in review.text
    form = {"words": "ann", "items": [late.pk, other.pk], "confirm": ""}
    signed_in(cast.admin).post(f"/projects/{cast.project.pk}/erase/", form)
    assert list(Item.objects.filter(family="")) == [late]


def test_no_rater_is_handed_an_erased_text_even_after_a_batch_is_resumed(cast):
    gate, desk = batch_of(cast, 4), Desk(cast, cast.ann)
    held = Item.objects.get(text=text_of(desk.card))
    erase(cast.project, [held.pk], actor=cast.admin)
    organising.close(gate.batch, "Time is up", actor=cast.lead)
    organising.resume(gate, actor=cast.lead)
    assert len(desk.work()) == 3


def test_a_job_that_may_have_read_the_text_starts_again(cast):
    batch_of(cast, 2)
    run = claim(enqueue("any", {}, project=cast.project, title="Test", key="test", actor=None).pk)
    erase(cast.project, [Item.objects.first().pk], actor=cast.admin)
    with pytest.raises(Superseded), run.finishing():
        pass
    assert Job.objects.get(key="test").state == "queued"
