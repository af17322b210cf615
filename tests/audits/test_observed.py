"""Audits of observed groups, on simulated rows: of uploaded predictions, and of models on their gold sets."""

import html
import json
import random
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.actions.projects import set_standards
from accounts.errors import Refused
from annotation.actions.uploads import upload
from audits.actions import findings, observed
from audits.models import Audit, Finding, Kind, PredictionTable
from audits.queries import current_audits
from engine.formats import Entry, Sheet, Vote
from engine.mitigation.simulation import ORDER, planted
from monitoring.actions import triggers
from retraining.actions import mitigating, releases, training
from retraining.standing import Standing
from tests.cast import agreed, csv_file, feedback, finish_jobs, signed_in
from tests.program import Program

HEADER = ("id", "y_true", "y_pred", "Sex", "age")


def predictions(wrong_for_women, rows=4000):
    """Men get one answer in ten wrong. One row in fifty has no sex."""
    draw, made = random.Random(rows).random, []
    for at in range(rows):
        sex, truth = "" if at % 50 == 0 else "FM"[at % 2], at % 3
        said = abs(truth - 1) if draw() < (wrong_for_women if sex == "F" else 0.1) else truth
        made.append((at, ORDER[truth], ORDER[said], sex, 20 + at % 41))
    return csv_file(made, HEADER)


def audit_file(cast, data, name="Screener"):
    columns = {"truth": "y_true", "prediction": "y_pred", "sources": {"sex": "perceived"}, "cuts": {}}
    observed.upload_table(cast.project, data, name=name, **columns, actor=cast.manager)
    finish_jobs()
    return Audit.objects.latest("pk")


def read(client, url):
    page = client.get(url)
    assert page.status_code == 200, url
    return html.unescape(page.text)


def soon():
    return timezone.localdate() + timedelta(days=30)


def test_a_table_is_uploaded_with_guessed_columns_and_its_disparity_reaches_a_manager(cast):
    client, url = signed_in(cast.manager), f"/projects/{cast.project.pk}/prediction-tables/upload/"
    form = client.post(url, {"file": SimpleUploadedFile("Screener.csv", predictions(0.3))}).context["form"]
    guessed = {field.name: field.value() for field in form if field.value()}
    assert (guessed["truth"], guessed["prediction"]) == ("y_true", "y_pred")
    assert guessed["order"].split() == list(ORDER)
    ticked = [group for group in form.groups() if group["use"].value()]
    assert [group["column"] for group in ticked] == ["Sex", "age"] and ticked[1]["cuts"].value() == "40"
    assert "Say whether people gave this" in client.post(url, guessed).text
    sources = {ticked[0]["source"].name: "perceived", ticked[1]["source"].name: "self_reported"}
    assert client.post(url, guessed | sources).status_code == 302
    finish_jobs()

    audit, finding = Audit.objects.get(), Finding.objects.get()
    assert (audit.verdict, finding.group) == ("disparity", "F")
    assert audit.report["dimensions"].keys() == {"Sex", "age", "Sex and age"}
    page = read(client, audit.get_absolute_url())
    assert "<h1>By Sex, the model is right less often for" in page
    for said in ("Sex: perceived.", "Age: self-reported.", "unknown for 80 of 4,000", "Equalised odds"):
        assert said in page
    assert finding.get_absolute_url() in read(client, "/")
    assert "Dismiss it instead" in read(client, finding.get_absolute_url())
    assert audit.get_absolute_url() in read(client, audit.table.get_absolute_url())
    for report in (f"/audits/{audit.pk}/report", f"/projects/{cast.project.pk}/report"):
        assert "Impact ratio" in (text := read(client, f"{report}.html")) and "Cochran" not in text
        assert client.get(f"{report}.pdf").content.startswith(b"%PDF")
        assert json.loads(client.get(f"{report}.json").content)["observed_method"]
    for way, said in (("send", "has no mismatches"), ("ratings", "Only a finding of observed groups")):
        assert said in client.post(f"/findings/{finding.pk}/{way}/", follow=True).text
    findings.dismiss(finding, "The model is retired.", actor=cast.manager)
    assert "The model is retired." in read(client, f"/audits/{audit.pk}/report.html")


def test_only_a_later_table_of_the_same_model_resolves_its_finding(cast):
    audit_file(cast, predictions(0.3))
    assert audit_file(cast, predictions(0.1), "Another").verdict == "parity"
    assert audit_file(cast, predictions(0.1, 60)).verdict == "inconclusive"
    assert Finding.objects.get().state == "open"
    assert audit_file(cast, predictions(0.1)).report["look"] == 3
    assert Finding.objects.get().state == "resolved"


def test_selection_rates_decide_once_a_project_says_so_and_only_a_manager_undoes_that(cast):
    highs = {"F": 1, "M": 3}
    rows = [(n, label := int(n % 5 < highs[sex]), float(label), sex, 30) for n in range(300) for sex in "FM"]
    first = audit_file(cast, csv_file(rows, HEADER))
    assert first.verdict == "parity"
    assert first.report["dimensions"]["Sex"]["groups"]["F"]["impact_ratio"] == pytest.approx(1 / 3)
    set_standards(cast.project, selection_margin=0.1, actor=cast.admin)
    client = signed_in(cast.admin)
    assert "no longer counts" in read(client, first.get_absolute_url())
    client.post(f"/prediction-tables/{first.table_id}/audit/")
    finish_jobs()
    assert (Finding.objects.get().result["worst"]["metric"], Finding.objects.get().group) == (
        "selection_rate",
        "F",
    )
    with pytest.raises(Refused, match="Only a manager"):
        set_standards(cast.project, selection_margin=None, actor=cast.admin)


def test_what_is_undefined_says_so_on_the_page(cast):
    rows = [(n, ["low", "high"][sex == "M"], "low", sex, 30) for n in range(20) for sex in "FM"]
    page = read(signed_in(cast.reviewer), audit_file(cast, csv_file(rows, HEADER)).get_absolute_url())
    assert "the group has no positives" in page and "nobody in the reference group is selected" in page
    assert "0 of 20" in page


@pytest.mark.parametrize(
    ("rows", "fields", "said"),
    [
        ([(n, n % 2, n / 100, "F", 1) for n in range(100)], {}, "If they are scores"),
        ([(1, "cat", "dog", "F", 1)], {}, "Give the levels in order"),
        ([(1, "low", "", "F", 1), (2, "", "high", "F", 1)], {}, "No row has both"),
        ([(1, "low", "hgih", "F", 1)], {"order": list(ORDER)}, "Row 2"),
        ([(1, "low", "high", "F", 1)], {"perceived": ["race"]}, "no column"),
        ([(1, "low", "high", "F", 1)], {"perceived": []}, "columns of groups"),
        ([(1, "low", "high", "F", 1)], {"self_reported": ["SEX"]}, "once"),
        ([(1, "low", "high", "F", 1)], {"cuts": ["age=35"]}, "not a group column"),
        ([(1, "low", "high", "F", 1)], {"cuts": ["sex=old"]}, "Give numbers"),
        ([(1, "low", "high", "F", 1)], {"selected_from": "low"}, "Selection must start"),
    ],
)
def test_a_table_that_cannot_be_audited_is_refused_with_the_cause(cast, rows, fields, said):
    fields = {"name": "M", "truth": "y_true", "prediction": "y_pred", "perceived": ["sex"]} | fields
    file = SimpleUploadedFile("file.csv", csv_file(rows, HEADER))
    reply = Program(cast, cast.manager).client.post("/api/v1/prediction-tables/", {"file": file, **fields})
    assert reply.status_code in (400, 409) and said in reply.text
    assert not PredictionTable.objects.exists()


def test_the_api_audits_a_table_and_lists_it_with_the_rest(cast):
    api = Program(cast, cast.manager)
    columns = {"truth": "y_true", "prediction": "y_pred", "self_reported": ["sex", "age"], "cuts": ["age=35"]}
    job = api.upload("prediction-tables", predictions(0.3), 202, name="Screener", **columns)
    finish_jobs()
    result = api.get(f"jobs/{job['id']}")["result"]
    audit = api.get(f"audits/{result['id']}")
    assert (audit["kind"], audit["model"], audit["counts"]) == ("observed", None, True)
    assert audit["report"]["dimensions"]["age"]["groups"].keys() == {"under 35", "35 and over"}
    assert [each["id"] for each in api.all("audits", table=audit["table"])] == [audit["id"]]
    assert [each["id"] for each in api.all("prediction-tables")] == [audit["table"]]
    finding = api.all("findings", kind="observed")[0]
    assert api.get(f"findings/{finding['id']}")["mismatches"] == []
    api.post(f"audits/{audit['id']}/larger", 409)


def bring(cast, question, rows, seed, *, biased=True, groups=True, purpose="training"):
    columns, labels, group = planted(rows, seed, biased=biased)
    entries = [
        Entry(f"{seed}-{at}", "", "", {"accent": group[at]} if groups else {}, "", values)
        for at in range(rows)
        for values in [{name: float(columns[name][at]) for name in ("x1", "x2")}]
    ]
    votes = [Vote(at, rater, label, "") for at, label in enumerate(labels) for rater in "ab"]
    upload(question, Sheet(entries, votes, [], []), name="Rows", purpose=purpose, raters=2, actor=cast.admin)


def trained(cast, rows, **options):
    question = cast.ask("Confidence", "ordered", ORDER, [2])
    bring(cast, question, rows, 1, **options)
    training.freeze(question, actor=cast.admin)
    finish_jobs()
    training.train(question.datasets.get(kind="training"), actor=cast.admin)
    finish_jobs()
    return question.versions.get()


def test_a_table_models_disparity_bars_promotion_and_its_finding_asks_for_ratings(cast):
    version = trained(cast, 2500)
    audit, finding = version.audits.get(), version.findings.get()
    assert (audit.kind, audit.verdict, finding.group) == ("observed", "disparity", "minority")
    assert audit.report["scored"] == audit.gold.rows.count()
    with pytest.raises(Refused, match="By accent"):
        releases.approve(version, reason="Please.", review_on=soon(), actor=cast.manager)
    client = signed_in(cast.manager)
    assert "Compare mitigation methods" in read(client, finding.get_absolute_url())
    for page in (audit, version, version.question):
        assert "By accent" in read(client, page.get_absolute_url())
    assert "Gold set" in read(client, f"/projects/{cast.project.pk}/report.html")

    client.post(f"/findings/{finding.pk}/ratings/")
    batch = Finding.objects.get().gate.batch
    assert [(item.groups["accent"], item.purpose) for item in batch.items.all()] == [
        ("minority", "training")
    ] * 50
    assert "minority" not in batch.name and batch.on_show


def test_a_sign_off_lapses_with_the_margins_and_the_annual_audit_runs(cast, monkeypatch):
    version = trained(cast, 300, biased=False)
    assert version.audits.get().verdict == "inconclusive"
    with pytest.raises(Refused, match="takes a reason"):
        releases.approve(version, actor=cast.manager)
    releases.approve(version, reason="Too few rows yet.", review_on=soon(), actor=cast.manager)
    set_standards(cast.project, mae_margin=0.08, actor=cast.admin)
    with pytest.raises(Refused, match="not been audited by groups"):
        releases.promote(version, actor=cast.admin)
    finish_jobs()
    with pytest.raises(Refused, match="lapsed"):
        releases.promote(version, actor=cast.admin)
    releases.approve(version, reason="Too few rows yet.", review_on=soon(), actor=cast.manager)
    releases.promote(version, actor=cast.admin)
    monkeypatch.setattr(triggers, "annual_due", lambda live: timezone.localdate() - timedelta(days=1))
    cast.project.jobs.update(created_at=timezone.now() - timedelta(days=366))
    finish_jobs()
    assert [(a.trigger, a.report["look"]) for a in version.audits.order_by("pk")][1:] == [
        ("change", 1),
        ("annual", 1),
    ]


def test_a_table_model_with_no_groups_is_inconclusive(cast):
    audit = trained(cast, 200, groups=False).audits.get()
    assert audit.verdict == "inconclusive"
    client = signed_in(cast.manager)
    for url in (audit.get_absolute_url(), f"/audits/{audit.pk}/report.html"):
        assert "No row has a known group" in read(client, url)


def test_a_text_model_with_groups_needs_both_audits_whether_or_not_it_is_mitigated(cast):
    set_standards(cast.project, min_items=6, actor=cast.manager)
    for part, purpose, stop in (("training", "training", 60), ("gold", "gold", 24), ("suite", "audit", 6)):
        rows = [(*row, "FM"[n // 2 % 2]) for n, row in enumerate(agreed(feedback(part, 0, stop), part))]
        cast.upload(rows, ("item", "text", "rater", "label", "gender"), purpose=purpose)
    training.freeze(cast.question, actor=cast.admin)
    finish_jobs()
    dataset = cast.question.datasets.get(kind="training")
    training.train(dataset, actor=cast.admin)
    mitigating.start_training(dataset, mitigating.Choice("ordinal_logit", "", ["gender"]), actor=cast.admin)
    finish_jobs()
    client = signed_in(cast.manager)
    assert cast.question.versions.count() == 2
    for version in cast.question.versions.all():
        audits = current_audits(version)
        assert {kind: audit.kind for kind, audit in audits.items()} == {kind: kind for kind in Kind}
        assert "also needs an audit of observed" in read(client, audits[Kind.SWAPPED].get_absolute_url())
    report = read(client, f"/projects/{cast.project.pk}/report.html")
    assert "Cochran" in report and "Method for observed groups" in report

    # Neither kind's verdict can stand in for the other's.
    for kind in Kind:
        Audit._base_manager.update(verdict="parity")
        assert Standing(version).fairness.met
        Audit._base_manager.update(verdict="inconclusive")
        Audit._base_manager.filter(kind=kind).update(verdict="disparity")
        assert Standing(version).audit.kind == kind and not Standing(version).exception
