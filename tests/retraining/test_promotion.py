"""One project, with a legacy model that has a disparity and a retrained one that has parity."""

import json
from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.utils import timezone

from accounts.actions.projects import grant, set_roles, set_standards
from accounts.errors import Refused
from accounts.models import Project
from annotation.actions import queue
from annotation.queries.answers import settled
from audits.actions.findings import dismiss, open_findings
from audits.actions.mismatches import send_to_labelling
from audits.models import Finding
from audits.queries import current_audit, current_suite
from catalog import predict
from catalog.models import Dataset, Item, ModelVersion, Question, Release
from catalog.queries import current_score, live_version
from engine import starter
from evenhand.demo import legacy, texts
from retraining.actions import releases, training
from retraining.standing import Standing
from tests.cast import Cast, agreed, feedback, finish_jobs, signed_in

NEXT_MONTH = timezone.localdate() + timedelta(days=30)


def retrain(cast):
    training.freeze(cast.question, actor=cast.admin)
    finish_jobs()
    training.train(Dataset.objects.filter(kind="training").latest("pk"), actor=cast.admin)
    finish_jobs()
    return ModelVersion.objects.latest("pk")


@pytest.fixture(scope="module")
def built(module_db):
    cast = Cast()
    cast.upload(agreed(feedback("training", 0, 700)))
    cast.upload(agreed(feedback("gold"), "g"), purpose="gold")
    cast.upload(agreed(feedback("suite"), "s"), purpose="audit")
    releases.register_baseline(
        cast.question, legacy.train(texts.sentences("training")[:700]), "", actor=cast.admin
    )
    retrain(cast)
    return cast


@pytest.fixture
def cast(built, db):
    built.project, built.question = Project.objects.get(), Question.objects.get()
    built.old, built.new = ModelVersion.objects.order_by("pk")
    return built


def copied(row, **changes):
    """The same evidence again as a later row, with changes."""
    row.pk, row._state.adding = None, True
    for field, value in changes.items():
        setattr(row, field, value)
    row.save()
    return row


def reaudit(version, verdict, like, scale=1):
    """Give `version` a later audit with the gaps of `like`, scaled."""
    report = current_audit(like).report
    for gap in (gap for dimension in report["dimensions"].values() for gap in dimension["gaps"]):
        gap["estimate"] *= scale
        gap["se"] *= scale
    open_findings(copied(current_audit(version), verdict=verdict, report=report))


def go_live(cast, **exception):
    releases.approve(cast.new, actor=cast.manager, **exception)
    releases.promote(cast.new, actor=cast.admin)


def states(version):
    return set(version.findings.values_list("state", flat=True))


def test_every_model_is_scored_and_audited_unasked_and_a_disparity_reaches_the_manager(cast):
    assert (current_audit(cast.old).verdict, current_audit(cast.new).verdict) == ("disparity", "parity")
    assert current_score(cast.new).metrics["f1"] > 0.8
    assert signed_in(cast.manager).get("/").text.count("Review the finding") == cast.old.findings.count() > 0


def test_a_text_scores_the_same_alone_and_in_a_batch(cast):
    sentences = [text for text, _ in feedback("gold", 0, 20)]
    alone = [predict.predict(cast.new, [text]).scores[0] for text in sentences]
    assert predict.predict(cast.new, sentences).scores == alone


def test_the_command_audits_a_stored_model_by_id_question_or_file(cast, tmp_path, capsys):
    (suite := tmp_path / "suite.tsv").write_bytes(starter.part_file("personality", "suite"))
    results = []
    for model in (str(cast.old.pk), "personality", default_storage.path(cast.old.file)):
        with pytest.raises(SystemExit):
            call_command("audit", str(suite), f"--model={model}", "--budget=500", "--json")
        results.append(json.loads(capsys.readouterr().out))
    assert results[0] == results[1] == results[2] and results[0]["model"] == "Model 1 of Personality"


def test_promotion_needs_a_managers_approval_and_an_admin(cast):
    with pytest.raises(Refused, match="No manager has approved"):
        releases.promote(cast.new, actor=cast.admin)
    with pytest.raises(PermissionDenied):
        releases.approve(cast.new, actor=cast.admin)
    releases.approve(cast.new, actor=cast.manager)
    with pytest.raises(PermissionDenied):
        releases.promote(cast.new, actor=cast.manager)
    releases.promote(cast.new, actor=cast.admin)
    assert live_version(cast.question) == cast.new


def test_only_a_projects_only_manager_may_sign_their_own_run_and_the_record_says_so(cast, monkeypatch):
    grant(cast.project, cast.admin, ["manager"])
    with pytest.raises(Refused, match="another manager"):
        releases.approve(cast.new, actor=cast.admin)
    set_roles(cast.project, cast.manager, [], actor=cast.admin)
    with pytest.raises(Refused, match="another manager"):
        releases.approve(cast.new, actor=cast.admin)
    later = timezone.now() + timedelta(days=31)
    monkeypatch.setattr(timezone, "now", lambda: later)
    releases.approve(cast.new, actor=cast.admin)
    assert "their own run" in signed_in(cast.reviewer).get(cast.new.get_absolute_url()).text


def test_sending_back_needs_a_reason_and_withdraws_an_approval(cast):
    releases.approve(cast.new, actor=cast.manager)
    with pytest.raises(Refused, match="Give a reason"):
        releases.send_back(cast.new, "", actor=cast.manager)
    releases.send_back(cast.new, "Too many misses", actor=cast.manager)
    with pytest.raises(Refused, match="Too many misses"):
        releases.promote(cast.new, actor=cast.admin)


def test_an_approval_lapses_when_the_gold_set_changes(cast):
    releases.approve(cast.new, actor=cast.manager)
    cast.upload(agreed(feedback("training", 900, 960), "more"), purpose="gold")
    finish_jobs()
    assert current_score(cast.new).metrics["n"] == current_score(cast.old).metrics["n"] == 260
    with pytest.raises(Refused, match="lapsed"):
        releases.promote(cast.new, actor=cast.admin)


def test_a_manager_cannot_approve_evidence_other_than_what_they_saw(cast):
    with pytest.raises(Refused, match="changed while you were reading"):
        releases.approve(cast.new, seen="an older hash", actor=cast.manager)


def test_a_tighter_margin_or_a_new_masker_voids_an_audit(cast, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(predict, "masker_hash", lambda word_list: "another")
        assert current_audit(cast.new) is None
    set_standards(cast.project, rate_margin=0.01, actor=cast.manager)
    with pytest.raises(Refused, match="not been audited"):
        releases.approve(cast.new, actor=cast.manager)


def test_a_model_measurably_worse_than_the_live_one_cannot_be_approved(cast):
    score = current_score(cast.new)
    copied(score, answers=[answer ^ (row % 3 == 0) for row, answer in enumerate(score.answers)])
    with pytest.raises(Refused, match="measurably worse"):
        releases.approve(cast.new, reason="Anyway", review_on=NEXT_MONTH, actor=cast.manager)


def test_a_first_model_must_beat_the_majority_answer(cast):
    releases.roll_back(cast.old, actor=cast.admin)
    assert Standing(cast.new).gold.met
    copied(current_score(cast.new), answers=[1] * 200)
    with pytest.raises(Refused, match="commonest answer"):
        releases.approve(cast.new, actor=cast.manager)


def test_a_disparity_bars_approval_even_once_dismissed(cast):
    reaudit(cast.new, "disparity", like=cast.old)
    for finding in cast.new.findings.all():
        dismiss(finding, "Acceptable", actor=cast.manager)
    with pytest.raises(Refused, match="cannot be approved"):
        releases.approve(cast.new, reason="Anyway", review_on=NEXT_MONTH, actor=cast.manager)


@pytest.mark.parametrize(
    "exception",
    [
        {},
        {"reason": "Urgent"},
        {"review_on": NEXT_MONTH},
        {"reason": "Urgent", "review_on": timezone.localdate()},
    ],
)
def test_an_inconclusive_model_needs_a_reason_and_a_future_review_date(cast, exception):
    reaudit(cast.new, "inconclusive", like=cast.new)
    with pytest.raises(Refused, match="takes a reason"):
        releases.approve(cast.new, actor=cast.manager, **exception)


def test_an_exceptions_verdict_stays_on_show_and_its_review_falls_due(cast, monkeypatch):
    reaudit(cast.new, "inconclusive", like=cast.new)
    go_live(cast, reason="Urgent", review_on=NEXT_MONTH)
    home = signed_in(cast.manager).get("/").text
    assert "by exception" in home and "Inconclusive" in home and "review was due" not in home
    monkeypatch.setattr(timezone, "localdate", lambda *_: NEXT_MONTH)
    assert "review was due" in signed_in(cast.manager).get("/").text
    releases.approve(cast.new, reason="Still", review_on=NEXT_MONTH + timedelta(days=9), actor=cast.manager)
    assert "review was due" not in signed_in(cast.manager).get("/").text


def test_an_exception_cannot_be_promoted_after_its_review_date(cast, monkeypatch):
    reaudit(cast.new, "inconclusive", like=cast.new)
    releases.approve(cast.new, reason="Urgent", review_on=NEXT_MONTH, actor=cast.manager)
    monkeypatch.setattr(timezone, "localdate", lambda *_: NEXT_MONTH)
    with pytest.raises(Refused, match="lapsed on its review date"):
        releases.promote(cast.new, actor=cast.admin)


def test_whoever_can_read_the_models_answers_is_not_given_its_mismatches(cast):
    gate = send_to_labelling(Finding.objects.first(), actor=cast.manager)
    grant(cast.project, cast.manager, ["linguist"])
    assert queue.claim(cast.project, actor=cast.manager) is None
    with pytest.raises(Refused):
        queue.submit(gate, gate.batch.items.first().pk, 0, actor=cast.manager)
    assert queue.claim(cast.project, actor=cast.ann).batch == gate.batch


def test_a_measurably_fairer_model_may_go_live_and_its_findings_stay_open(cast):
    reaudit(cast.new, "disparity", like=cast.old, scale=0.1)
    dismiss(cast.new.findings.first(), "Small", actor=cast.manager)
    go_live(cast, reason="Better than today's", review_on=NEXT_MONTH)
    assert states(cast.new) == {"open"}
    with pytest.raises(Refused, match="stays open"):
        dismiss(cast.new.findings.first(), "Small", actor=cast.manager)


def test_a_model_whose_file_is_missing_cannot_go_live(cast):
    twin = copied(ModelVersion.objects.get(pk=cast.new.pk), number=3, file="models/missing.npz")
    copied(current_score(cast.new), version=twin)
    copied(current_audit(cast.new), version=twin)
    releases.approve(twin, actor=cast.manager)
    assert not default_storage.exists(twin.file)
    with pytest.raises(Refused, match="missing or has changed"):
        releases.promote(twin, actor=cast.admin)


def test_promotion_resolves_the_old_models_findings_and_one_click_of_rollback_opens_them_again(cast):
    assert states(cast.old) == {"open"}
    go_live(cast)
    assert states(cast.old) == {"resolved"}
    admin = signed_in(cast.admin)
    for _ in range(2):
        admin.post(f"/models/{cast.new.pk}/roll-back/")
    assert (live_version(cast.question), states(cast.old)) == (cast.old, {"open"})
    assert Release.objects.filter(kind="rollback").count() == 1


def test_an_outside_model_cannot_be_promoted_or_registered_over_a_live_one(cast):
    go_live(cast)
    with pytest.raises(Refused, match="passed no gate"):
        releases.approve(cast.old, reason="Anyway", review_on=NEXT_MONTH, actor=cast.manager)
    with pytest.raises(Refused, match="only go live by promotion"):
        releases.register_baseline(cast.question, None, "", actor=cast.admin)


def test_mismatches_are_labelled_blind_and_train_only_after_the_gate(cast):
    finding = Finding.objects.first()
    with pytest.raises(PermissionDenied):
        send_to_labelling(finding, actor=cast.admin)
    gate = send_to_labelling(finding, actor=cast.manager)
    with pytest.raises(Refused, match="already been decided"):
        send_to_labelling(finding, actor=cast.manager)
    sent = {mismatch.item_id: mismatch.template for mismatch in finding.sent.all()}
    assert {template.part for template in sent.values()} == {"open"}
    assert all(Item.objects.get(pk=item).family == template.item.family for item, template in sent.items())
    assert gate.batch.items.count() >= 60
    right = settled(cast.question).answers
    assert not right.keys() & sent.keys()

    right |= {item: template.answer for item, template in sent.items()}
    for rater in (cast.ann, cast.ben):
        cast.label_all(rater, lambda item: right[item.pk])
    version = retrain(cast)
    assert version.dataset.record["mismatches"] == len(sent) > 0
    suite = current_suite(cast.question)
    sealed = set(suite.templates.filter(part="sealed").values_list("family", flat=True))
    assert not sealed & set(version.dataset.rows.values_list("family", flat=True))
    shown = {case["key"] for case in current_audit(version).report["mismatches"]}
    assert not shown & {template.pk for template in sent.values()}
