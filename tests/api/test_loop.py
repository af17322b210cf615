"""The whole loop, by a program that has only tokens."""

import csv
import io
import json
import re

from audits.actions import auditing
from audits.models import Template
from tests.cast import agreed, csv_file, feedback, finish_jobs
from tests.program import Program


def result(program, job, kind):
    finish_jobs()
    made = program.get(f"jobs/{job['id']}")["result"]
    assert made["kind"] == kind
    return made["id"]


def biased_scores(texts):
    """A legacy model, which flags whatever is said of a woman."""
    header, *rows = csv.reader(io.StringIO(texts.decode("utf-8-sig")))
    at = header.index("text")
    return csv_file(
        [[*row[:-1], int(bool(re.search(r"(?i)\b(she|her)\b", row[at])))] for row in rows], header
    )


def test_a_program_takes_a_question_from_import_to_a_live_model_and_back(cast, monkeypatch):
    # Fewer names for each template, which is most of an audit's time.
    monkeypatch.setattr(auditing, "BUDGET", 6_000)
    admin, manager, reviewer = (Program(cast, each) for each in (cast.admin, cast.manager, cast.reviewer))
    question = admin.post("questions", 201, name="Character", prompt="Is it about character?")["id"]
    assert "No batch" in admin.post(f"questions/{question}/freeze", 409)["error"]["message"]
    for purpose, part, stop in (
        ("training", "training", 400),
        ("gold", "gold", 150),
        ("audit", "suite", None),
    ):
        batch = admin.imports(question, agreed(feedback(part, 0, stop), purpose), purpose=purpose)
        assert (batch["state"], batch["purpose"]) == ("open", purpose)
    dataset = result(admin, admin.post(f"questions/{question}/freeze", 202), "dataset")
    assert admin.post(f"datasets/{dataset}/export").startswith(b"\xef\xbb\xbftext,label,split")

    # The model in production is audited from a file of its scores.
    old = admin.post(f"questions/{question}/models", 201, description="Legacy", in_production=True)["id"]
    assert admin.get(f"models/{old}")["awaits_scores"]
    admin.upload(f"models/{old}/scores", biased_scores(admin.post(f"models/{old}/texts")), 204)
    finish_jobs()
    assert [audit["verdict"] for audit in reviewer.all("audits", model=old)] == ["disparity"]
    finding = next(
        each["id"] for each in manager.all("findings", state="open") if each["dimension"] == "gender"
    )
    assert manager.get(f"findings/{finding}")["mismatches"]
    manager.post(f"findings/{finding}/assign", 409, assignee=cast.ann.pk)
    assert (
        manager.post(f"findings/{finding}/assign", assignee=cast.reviewer.pk)["assignee"] == cast.reviewer.pk
    )
    for text in ("It follows pronouns.", "Repair it."):
        reviewer.post(f"findings/{finding}/comments", 201, text=text)
    sent = manager.post(f"findings/{finding}/send")
    assert not sent["waiting"] and manager.get(f"batches/{sent['batch']}")["state"] == "labelling"
    manager.post(f"findings/{finding}/dismiss", 409, reason="It has been sent.")

    run = admin.post(f"datasets/{dataset}/train", 202)
    assert admin.post(f"jobs/{run['id']}/cancel")["state"] == "cancelled"
    assert admin.post(f"jobs/{run['id']}/retry")["state"] == "queued"
    new = result(admin, run, "model")
    assert [each["id"] for each in admin.all("runs", question=question)] == [run["id"]]
    standing = manager.get(f"models/{new}")["standing"]
    assert (standing["verdict"], standing["change"]["outcome"]) == ("parity", "better")
    assert standing["score"]["metrics"]["f1"] > 0.8 and standing["compared_with"] == old
    assert reviewer.get(f"models/{new}/card")["workings"]["base_rates"].keys() == {"No", "Yes"}
    assert reviewer.get(f"models/{old}/card")["workings"] is None

    assert "No manager has approved it" in admin.post(f"models/{new}/promote", 409)["error"]["message"]
    manager.post(f"models/{new}/sign-offs", 400, decision="approve")
    manager.post(f"models/{new}/sign-offs", 409, decision="approve", evidence="of another day")
    manager.post(f"models/{new}/sign-offs", 201, decision="send_back", reason="Not yet.")
    manager.post(f"models/{new}/sign-offs", 201, decision="approve", evidence=standing["evidence"])
    admin.post(f"models/{new}/promote", 201)
    assert admin.get(f"questions/{question}")["live_model"] == new
    assert manager.get(f"findings/{finding}")["state"] == "resolved"
    assert admin.post(f"models/{new}/roll-back", 201)["model"] == old
    assert [each["actor"] for each in reviewer.all("log", action="model.promoted")] == ["Admin"]

    audit, suite = standing["audit"], reviewer.all("suites")[0]["id"]
    assert reviewer.get(f"audits/{audit}/report", format="html").lower().startswith(b"<!doctype html")
    lists = [
        *(
            "questions",
            "batches",
            "datasets",
            "models",
            "releases",
            "audits",
            "jobs",
            "log",
            "members",
            "raters",
        ),
        *(f"suites/{suite}/templates", f"models/{new}/sign-offs", f"findings/{finding}/comments"),
        f"questions/{question}/items",
    ]
    assert [path for path in lists if not admin.lists_in_constant_queries(path)] == []

    # Not even an admin reads a sealed template, as written or with its placeholders.
    read = [admin.all(path) for path in lists]
    read += [admin.get(f"audits/{each['id']}") for each in admin.all("audits")]
    read += [admin.get(path) for path in (f"suites/{suite}", f"findings/{finding}", "project/report")]
    sealed = Template.objects.filter(part="sealed").select_related("item")
    read.append(admin.all(f"questions/{question}/items", items=[each.item_id for each in sealed[:400]]))
    everything = json.dumps(read, ensure_ascii=False)
    assert Template.objects.filter(part="open").first().text in everything
    assert [each.text for each in sealed if each.text in everything or each.item.text in everything] == []
    admin.get(f"items/{sealed[0].item_id}", 404)
