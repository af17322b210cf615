"""A project whose models all run elsewhere."""

import csv
import io
import json
import re
from zlib import crc32

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import override_settings
from django.urls import reverse

from accounts.errors import Refused
from accounts.models import Event
from annotation.models import Batch, Label
from audits.actions import auditing, dimensions, findings, outside, templates
from audits.checks import suite_checks
from audits.models import Audit
from audits.queries import current_audit, current_suite
from catalog.models import Connection, Dataset, ModelVersion
from catalog.predict import predict
from catalog.queries import current_gold, current_score, live_version
from engine.errors import BadInput
from engine.language.names import first_names
from engine.parity.lists import READY_MADE
from jobs.inline import drain
from retraining.actions import releases, training
from retraining.standing import Standing
from tests.cast import Cast, agreed, csv_file, feedback, finish_jobs, signed_in
from tests.endpoint import serving


def fair(text):
    return float(text.endswith(" Alas."))


def harsh(text):
    return fair(text) or float(bool(re.search(r"\b(she|her)\b", text, re.I)))


def marked(part, stop=None):
    """Sentences that give their answer away, so that a model can be a line of code."""
    return [(text + " Alas." * (answer == "Yes"), answer) for text, answer in feedback(part, 0, stop)]


@pytest.fixture(scope="module")
def built(module_db):
    with (
        serving(harsh) as server,
        override_settings(MODEL_HOSTS=[server.host]),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setattr(auditing, "BUDGET", 3_600)
        patch.setattr(auditing, "BUDGET_A_GROUP", 520)
        cast = Cast()
        cast.upload(agreed(marked("training", 60)))
        cast.gold = cast.upload(agreed(marked("gold", 100), "g"), purpose="gold").batch
        cast.upload(agreed(marked("suite"), "s"), purpose="audit")
        form = {"description": "Old", "kind": "endpoint", "url": f"{server.url}?key=hush", "secret": "hush"}
        url = reverse("register-model", args=[cast.question.pk])
        signed_in(cast.admin).post(url, {**form, "threshold": 0.5, "in_production": "on"})
        training.freeze(cast.question, actor=cast.admin)
        finish_jobs()
        cast.server, cast.old = server, ModelVersion.objects.get()
        yield cast


@pytest.fixture
def cast(built, db):
    built.server.requests.clear()
    built.server.reply = lambda body: {"scores": list(map(harsh, body["texts"]))}
    return built


def rows(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def test_an_endpoint_in_production_is_scored_and_audited_and_its_secret_shows_nowhere(cast):
    audit, admin = current_audit(cast.old), signed_in(cast.admin)
    assert (live_version(cast.question), audit.verdict) == (cast.old, "disparity") and current_score(cast.old)
    urls = [cast.old.get_absolute_url(), audit.get_absolute_url(), f"{audit.get_absolute_url()}report.json"]
    pages = [admin.get(url).text for url in urls]
    assert "never approved" in pages[0] and pages[1].count("points more often for women") == 1
    assert "hush" not in "".join([*pages, *Event.objects.values_list("summary", flat=True)])


def test_a_token_is_stored_encrypted_and_is_asked_for_again_under_another_key(cast, settings):
    assert "hush" not in Connection.objects.values_list("secret", flat=True).get()
    predict(ModelVersion.objects.get(), ["Sam hums."])
    settings.SECRET_KEY = "another"
    with pytest.raises(Refused, match="must give it again"):
        predict(version := ModelVersion.objects.get(), ["Sam hums."])
    outside.change_secret(version, "new", actor=cast.admin)
    predict(ModelVersion.objects.get(), ["Sam hums."])
    assert [request[1] for request in cast.server.requests] == ["Bearer hush", "Bearer new"]


def test_an_inconclusive_audit_can_be_run_again_on_a_larger_budget_which_is_kept(cast):
    with pytest.raises(Refused, match="would not settle"):
        auditing.request_larger_audit(current_audit(cast.old), actor=cast.manager)
    cast.server.reply = lambda body: {
        "scores": [abs(fair(text) - (crc32(text.encode()) % 8 == 0)) for text in body["texts"]]
    }
    auditing.request_audit(cast.old, actor=cast.admin)
    finish_jobs()
    manager, first = signed_in(cast.manager), current_audit(cast.old)
    assert "Raise the budget to 7,200" in manager.get(first.get_absolute_url()).text
    manager.post(reverse("larger-audit", args=[first.pk]))
    finish_jobs()
    again = current_audit(cast.old).report
    assert again["scored"] > 3_600 and again["look"] == first.report["look"] + 1
    assert auditing.design(cast.old, first.suite)["budget"] == 7_200


def test_a_host_that_the_operator_has_not_allowed_is_never_called(cast, settings):
    settings.MODEL_HOSTS = []
    with pytest.raises(BadInput, match="EVENHAND_MODEL_HOSTS"):
        outside.register(cast.question, description="New", url=cast.server.url, actor=cast.admin)
    auditing.request_audit(cast.old, actor=cast.admin)
    assert ["EVENHAND_MODEL_HOSTS" in job.error for job in drain()] == [True] and not cast.server.requests


def test_a_short_reply_fails_the_audit_and_a_rerun_resumes_as_the_same_look(cast):
    first = current_audit(cast.old)
    cast.server.faults = [*[None] * 10, (200, {}, {"scores": []})]
    auditing.request_audit(cast.old, actor=cast.admin)
    assert [job.state for job in drain()] == ["failed"] and current_audit(cast.old) == first
    assert "0 scores for 100 texts" in signed_in(cast.manager).get(cast.old.get_absolute_url()).text
    cast.server.requests.clear()
    auditing.start_audit(cast.old, Audit.Trigger.ALERT, cause="Acceptance fell.")
    finish_jobs()
    again = current_audit(cast.old)
    assert len(cast.server.asked()) == again.report["scored"] - 1000 + 16
    assert (again.report, again.trigger, again.cause) == (first.report, "alert", "Acceptance fell.")


def test_a_model_goes_round_the_loop_by_files(cast):
    admin, dataset = signed_in(cast.admin), Dataset.objects.get(kind="training")
    exported = rows(admin.post(reverse("export-training", args=[dataset.pk])))
    assert len(exported) == dataset.rows.count() and {row["label"] for row in exported} == {"Yes", "No"}
    new = outside.register(cast.question, description="New", dataset=dataset, actor=cast.admin)
    finish_jobs()
    assert "waits for its scores" in admin.get(new.get_absolute_url()).text

    scored = [
        (row["id"], fair(row["text"])) for row in rows(admin.post(reverse("model-variants", args=[new.pk])))
    ]
    for faulty, cause in (
        (scored[1:], "no score for 1 of"),
        ([(scored[0][0], "high")], "Row 2: the score is not"),
    ):
        with pytest.raises(BadInput, match=cause):
            outside.upload_scores(new, csv_file(faulty, ["id", "score"]), actor=cast.admin)
    file = SimpleUploadedFile("scores.csv", csv_file(scored, ["id", "score"]))
    admin.post(reverse("model-scores", args=[new.pk]), {"file": file})
    finish_jobs()
    releases.approve(new, actor=cast.manager)
    releases.promote(new, actor=cast.admin)
    assert {finding.state for finding in cast.old.findings.all()} == {"resolved"}

    cast.ask("Tone")
    report = json.loads(admin.get(reverse("project-report-json", args=[cast.project.pk])).content)
    (audit,) = report["audits"]
    assert (audit["report"]["verdict"], audit["sign_offs"][0]["by"]) == ("parity", "Manager")
    assert audit["sources"][0]["attempts"][0]["kappa"] == 1 and "Tone" in report["not_audited"][0]


def test_imports_that_trained_an_outside_model_cannot_judge_any(cast):
    assert all(met for _, met, _ in suite_checks(current_suite(cast.question)))
    outside.register(cast.question, description="Other", imports=Batch.objects.all(), actor=cast.admin)
    standing = Standing(cast.old)
    assert "trained an outside model" in standing.gold.text and "sealed templates" in standing.fairness.text
    assert not suite_checks(current_suite(cast.question))[-1][1]


def test_an_import_that_trained_an_outside_model_leaves_the_gold_set(cast):
    assert current_gold(cast.question).rows.filter(item__batches=cast.gold).exists()
    outside.register(cast.question, description="Other", imports=[cast.gold], actor=cast.admin)
    finish_jobs()
    assert not current_gold(cast.question).rows.filter(item__batches=cast.gold).exists()


def test_a_new_dimension_voids_the_audit_and_the_next_is_a_second_look(cast):
    dimensions.add_dimensions(cast.project, [READY_MADE["age"]], actor=cast.admin)
    assert current_audit(cast.old) is None
    finish_jobs()
    report = current_audit(cast.old).report
    assert (report["look"], list(report["dimensions"]["age"]["groups"]).count("older")) == (2, 1)


def test_a_finding_is_assigned_and_discussed_by_those_who_read_evidence(cast):
    finding = cast.old.findings.first()
    with pytest.raises(Refused, match="linguists stay blind"):
        findings.assign(finding, cast.ann, actor=cast.manager)
    signed_in(cast.manager).post(f"{finding.get_absolute_url()}assign/", {"assignee": cast.reviewer.pk})
    page = signed_in(cast.reviewer).post(
        f"{finding.get_absolute_url()}comment/", {"text": "<b>So"}, follow=True
    )
    assert "Assigned to Reviewer" in page.text and "&lt;b&gt;So" in page.text


def test_written_templates_are_previewed_and_gather_in_one_blind_batch(cast):
    text = "Maria says she is late.\n<PERSN> is shy.\nIt rained.\n<PERSON> lost his way."
    shown = (
        signed_in(cast.lead).post(reverse("preview-templates", args=[cast.question.pk]), {"text": text}).text
    )
    assert f"{first_names('neutral')[0]} says they are late." in shown and shown.count("Not a template") == 2
    assert "“his” stays the same" in shown
    with pytest.raises(Refused, match="Line 2"):
        templates.write_templates(cast.question, text, actor=cast.lead)
    for lines in ("Maria says she is late.", "Maria says she is late.\n<PERSON> hums."):
        assert templates.write_templates(cast.question, lines, actor=cast.lead) == 1
    batch = Batch.objects.get(name=templates.WRITTEN)
    assert batch.slots.count() == 4 and not batch.items.filter(text__contains="<").exists()


def test_drafts_count_only_once_people_have_labelled_them(cast):
    def reply(body):
        lines = f"Sure!\n1. <PERSON> juggles {len(cast.server.requests) * 'very '}well.\n- <PERSN> slips."
        return {"choices": [{"message": {"content": f"{lines}\n<PERSON> is cut"}, "finish_reason": "length"}]}

    cast.server.reply, before = reply, current_suite(cast.question)
    templates.set_drafter(
        cast.project, url=f"http://{cast.server.host}/v1", model="m", secret="k", actor=cast.admin
    )
    templates.request_drafts(cast.question, 10, actor=cast.admin)
    finish_jobs()
    assert {request[:2] for request in cast.server.requests} == {("/v1/chat/completions", "Bearer k")}
    batch = Batch.objects.latest("pk")
    assert batch.items.count() == 2 and not Label.objects.filter(gate__batch=batch).exists()
    assert current_suite(cast.question) == before
