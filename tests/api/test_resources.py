"""Labelling through the API. The route walk holds each endpoint's roles, and ids in addresses."""

import json
from copy import copy

import pytest

from accounts.actions.projects import create_project
from annotation.models import Gate, Label, Masking
from catalog.models import Item, Question
from tests.cast import csv_file, finish_jobs, two_raters, with_a_careless_rater
from tests.program import Program

AGREED, SPLIT = [[30, 1], [1, 30]], [[15, 15], [15, 15]]


@pytest.fixture
def admin(cast):
    return Program(cast, cast.admin)


@pytest.fixture
def manager(cast):
    return Program(cast, cast.manager)


def by_number(text):
    return ["No", "Yes"][int(text.split()[-1]) % 2]


def unlabelled(admin, cast, count=6, **fields):
    batch = admin.imports(cast.question.pk, [[f"Sample {n}"] for n in range(count)], ["text"], **fields)["id"]
    admin.post(f"batches/{batch}/assign", masked=False)
    return batch


def test_a_read_token_writes_nothing_and_a_serving_token_reads_nothing(cast):
    reader = Program(cast, cast.admin, "read")
    assert reader.get("project")["you"]["roles"] == ["admin"]
    reader.post("questions", 403, name="Tone", prompt="Is it rude?")
    Program(cast, cast.admin, "serve").get("questions", 403)
    assert Question.objects.count() == 1


def test_standards_keep_the_pages_limits_and_only_a_manager_loosens_one(admin, manager):
    for wrong in ({"rate_margin": 2}, {"kappa_threshold": "nan"}, {"kappa": 0.8}):
        assert (
            manager.send("patch", "project/standards", 400, **wrong)["error"]["fields"].keys() == wrong.keys()
        )
    admin.send("patch", "project/standards", 409, min_items=10)
    assert manager.send("patch", "project/standards", min_items=10) == {
        "kappa_threshold": 0.7,
        "min_items": 10,
        "rate_margin": 0.02,
        "accuracy_margin": 0.05,
        "mae_margin": 0.1,
        "selection_margin": None,
        "error_margin": 0.04,
    }


def test_a_questions_answers_go_by_name(cast, admin):
    scale = {"name": "Tone", "prompt": "How harsh?", "answers": ["Low", "Mid", "High"]}
    admin.post("questions", 400, **scale)
    made = admin.post("questions", 201, **scale, kind="ordered", flagged=["high", "Mid"])
    path = f"questions/{made['id']}"
    assert admin.send("patch", path, answers=["Low", "Some", "High"])["flagged"] == ["Some", "High"]
    admin.send("patch", path, 409, answers=["High", "Some", "Low"])
    Program(cast, cast.lead).post(f"{path}/guidelines", text="Judge the words.")
    assert [each["author"] for each in admin.all(f"{path}/guidelines")] == ["Lead", "Admin"]


def test_one_bad_row_stops_a_whole_import(cast, admin):
    rows = [*two_raters(AGREED), ("last", "The last text", "a", "Perhaps")]
    error = admin.upload(f"questions/{cast.question.pk}/imports", csv_file(rows), 400)["error"]
    assert "Perhaps" in error["message"] and not Item.objects.exists()


def test_labels_under_an_unknown_heading_are_not_lost_and_can_be_mapped(cast, admin):
    path, file = (
        f"questions/{cast.question.pk}/imports",
        csv_file([["One", "p"], ["Two", "q"]], ["text", "zz"]),
    )
    assert "zz" in admin.upload(path, file, 400)["error"]["message"]
    assert (
        "mapping.columns.zz"
        in admin.upload(path, file, 400, mapping={"columns": {"zz": "x"}})["error"]["fields"]
    )
    mapping = {"columns": {"text": "text", "zz": "raters"}, "answers": {"p": "Yes", "q": "No"}}
    assert admin.upload(f"{path}/preview", file, 200, mapping=mapping)["answers"] == {"Yes": 1, "No": 1}
    misspelt = admin.upload(path, file, 400, mapping=mapping | {"models": ["z"]})
    assert "mapping.models" in misspelt["error"]["fields"] and not Item.objects.exists()
    assert admin.upload(path, file, mapping=mapping)["labels"] == 2


def test_items_are_paged_searched_and_exported(cast, admin):
    cast.upload(two_raters(AGREED))
    path = f"questions/{cast.question.pk}"
    first = admin.get(f"{path}/items")
    rest = admin.client.get(first["next"]).json()
    assert len({each["id"] for each in first["results"] + rest["results"]}) == 62 and rest["next"] is None
    (item,) = admin.all(f"{path}/items", disagreement=True, answer="yes", rater=admin.all("raters")[0]["id"])
    assert sorted(label["answer"] for label in item["labels"]) == ["No", "Yes"]
    assert [each["what"] for each in admin.get(f"items/{item['id']}")["history"]].count("answered") == 2
    rows = admin.post(f"{path}/export", format="jsonl", search={"items": [item["id"]]}).splitlines()
    assert [json.loads(row)["text"] for row in rows] == [item["text"]] * 2


def test_a_batch_is_built_from_kept_texts_and_labelled_until_its_gate_opens(cast, admin):
    path = f"questions/{cast.question.pk}"
    assert not admin.upload(
        f"{path}/imports", csv_file([[f"Sample {n}"] for n in range(60)], ["text"]), later=True
    )["batches"]
    batch = admin.post(f"{path}/batches", 201, size=50)["id"]
    admin.post(f"batches/{batch}/assign", masked=False, people=[cast.ann.pk, cast.ben.pk])
    assert admin.post(f"batches/{batch}/assign", priority=1)["masked"] is False
    counts = [len(Program(cast, each).label_all(by_number)) for each in (cast.cal, cast.ann, cast.ben)]
    assert counts == [0, 50, 50]
    assert (admin.get(f"batches/{batch}")["state"], admin.get(f"batches/{batch}/agreement")["kappa"]) == (
        "open",
        1,
    )


def test_the_desk_hides_names_and_purpose_and_takes_each_answer_once(cast, admin):
    admin.imports(cast.question.pk, [["Maria Lopez is too shy."]], ["text"], purpose="gold")
    ann, ben = Program(cast, cast.ann), Program(cast, cast.ben)
    waiting = ann.post("desk")
    assert waiting["waiting"] and not waiting["turns"]
    finish_jobs()
    desk = ann.post("desk")
    (turn,) = desk["turns"]
    assert turn["text"] == "[Name] is too shy." and turn["hidden"] == [[0, 11]]
    assert not any(word in json.dumps(desk) for word in ("Maria", "gold", "file.csv"))
    answer = {"question": cast.question.pk, "answer": "Yes", "spans": [[19, 22]]}
    reply = {"turn": turn["turn"], "given": [answer], "flag": "Hard."}
    ann.post("desk", 400, replies=[reply, reply | {"given": [answer | {"answer": "Maybe"}]}])
    for unclear in (reply | {"skip": True}, {"turn": turn["turn"]}):
        ann.post("desk", 400, replies=[unclear])
    assert ben.post("desk", replies=[reply])["results"][0]["refused"] and not Label.objects.exists()
    for _ in range(2):
        assert ann.post("desk", replies=[reply])["results"][0]["refused"] is None
    assert list(Label.objects.values_list("answer", "spans")) == [(1, [[19, 22]])]


def test_a_reader_who_may_yet_label_sees_no_label_purpose_or_kappa(cast, admin):
    batch, path = unlabelled(admin, cast, purpose="gold"), f"questions/{cast.question.pk}"
    Program(cast, cast.ann).label_all(by_number)
    both = Program(cast, cast.member("Both", "manager", "linguist"))
    assert all(item["labels"] for item in admin.all(f"{path}/items"))
    items = both.all(f"{path}/items")
    assert len(items) == 6 and not any(item["labels"] or item["batch"] for item in items)
    assert both.all(f"{path}/items", answer="Yes") == []
    detail = both.get(f"items/{items[0]['id']}")
    assert (detail["veiled"], detail["purpose"], detail["history"]) == (True, None, None)
    both.post(f"{path}/export", 409)
    both.get(f"batches/{batch}/agreement", 409)
    assert both.get(f"batches/{batch}")["purpose"] is None
    (seen,) = Program(cast, cast.lead).all("batches")
    assert (seen["name"], seen["purpose"]) == (f"Batch {Gate.objects.get().batch_id}", None)


def test_a_look_at_kappa_is_recorded_and_a_closed_batch_can_resume(cast, admin):
    batch = unlabelled(admin, cast)
    Program(cast, cast.ann).label_all(by_number)
    Program(cast, cast.ben).label_all(by_number, most=4)
    assert admin.get(f"batches/{batch}")["judged"] is None and not Gate.objects.get().watched
    assert Program(cast, cast.reviewer, "read").get(f"batches/{batch}/agreement")["items"] == 4
    assert Gate.objects.get().watched
    closed = admin.post(f"batches/{batch}/close", reason="Out of time.")
    assert (closed["state"], closed["progress"]["unfilled"]) == ("shut", 2)
    assert admin.post(f"batches/{batch}/resume")["state"] == "labelling"


def test_listing_two_raters_answers_is_a_look_and_texts_not_yet_handed_out_can_go(cast, admin):
    batch, path = unlabelled(admin, cast), f"questions/{cast.question.pk}"
    admin.post(f"{path}/take-out", reason="Not a review.", search={"text": "5"})
    assert admin.get(f"batches/{batch}")["progress"]["needed"] == 10
    for rater, most, watched in ((cast.ann, None, False), (cast.ben, 1, True)):
        Program(cast, rater).label_all(by_number, most)
        admin.get(f"{path}/items")
        assert Gate.objects.get().watched == watched


def test_setting_the_suspect_aside_opens_the_gate(cast, manager):
    batch = cast.upload(with_a_careless_rater(two_raters(AGREED))).pk
    agreement = manager.get(f"batches/{batch}/agreement")
    (suspect,) = agreement["suspects"]
    assert (agreement["state"], agreement["raters"][str(suspect)]) == ("shut", "c")
    assert manager.post(f"batches/{batch}/set-aside", rater=suspect, reason="Careless.")["state"] == "open"


def test_a_shut_batch_gets_a_fresh_round_and_a_lone_import_a_spot_check(cast, manager):
    shut = cast.upload(two_raters(SPLIT)).pk
    fresh = manager.post(f"batches/{shut}/round", 201, guideline="Clearer now.")
    assert fresh["progress"]["needed"] == 120
    assert manager.get(f"batches/{shut}")["judged"]["next_round"] == fresh["id"]
    lone = cast.upload([row for row in two_raters([[100, 0], [0, 100]], "u") if row[2] == "a"]).pk
    size = manager.get(f"batches/{lone}")["judged"]["spot_check"]["size"]
    assert manager.post(f"batches/{lone}/spot-check")["progress"]["needed"] == size


def test_a_lead_rules_without_knowing_the_raters_and_a_reviewer_labels_a_sample(cast, manager):
    batch, lead = cast.upload(two_raters(AGREED)).pk, Program(cast, cast.lead)
    Masking.objects.bulk_create(Masking(item=item, names=[[0, 6]]) for item in Item.objects.all())
    assert lead.lists_in_constant_queries("disputes")
    dispute = lead.all("disputes")[0]
    assert dispute["text"].startswith("[Name] t")
    assert dispute["sides"] == [{"answer": each, "imported": False, "spans": []} for each in ("Yes", "No")]
    lead.post(f"batches/{batch}/rulings", item=dispute["item"], answer="Yes")
    assert lead.get("disputes")["count"] == 1
    manager.post(f"batches/{batch}/review", reviewer=cast.reviewer.pk, size=10)
    assert len(Program(cast, cast.reviewer).label_all(lambda text: "No")) == 10
    assert manager.get(f"batches/{batch}")["judged"]["reviews"][0]["answered"] == 10


def test_another_projects_rows_cannot_be_listed_or_named_even_by_a_member_of_both(cast, admin):
    here, other = cast.upload(two_raters(SPLIT)), copy(cast)
    other.project = create_project("Other", actor=cast.admin)
    other.question = other.ask("Elsewhere")
    there, path = Program(other, cast.admin), f"questions/{other.question.pk}"
    for name in ("batches", "raters"):
        assert admin.all(name) and there.all(name) == []
    assert there.all("batches", question=cast.question.pk) == []
    rater, item = cast.project.raters.first().pk, Item.objects.first().pk
    own, file = other.upload(two_raters(SPLIT)).pk, csv_file([["A text"]], ["text"])
    errors = [
        there.upload(f"{path}/imports", file, 400, into=here.pk),
        there.upload(f"{path}/imports", file, 400, also=[cast.question.pk]),
        there.post(f"{path}/batches", 400, size=5, search={"batch": here.pk}),
        there.post(f"{path}/models", 400, description="Mine", imports=[here.pk]),
        there.post(f"batches/{own}/set-aside", 400, rater=rater, reason="Careless."),
        there.post(f"batches/{own}/review", 400, reviewer=cast.reviewer.pk, size=10),
    ]
    fields = [field for each in errors for field in each["error"]["fields"]]
    assert fields == ["into", "also", "batch", "imports", "rater", "reviewer"]
    assert there.all(f"{path}/items", items=[item]) == []
    there.get(f"items/{item}", 404)


def test_an_outside_models_secret_is_never_given_back(cast, admin, settings):
    # With no suite, nothing calls it.
    settings.MODEL_HOSTS = ["models.example.test"]
    address = "https://models.example.test/score"
    made = admin.post(
        f"questions/{cast.question.pk}/models",
        201,
        description="Ours",
        url=f"{address}?key=hush",
        secret="hush",
    )
    admin.send("put", f"models/{made['id']}/secret", 204, secret="hush again")
    assert made["address"] == address
    assert "hush" not in str([made, admin.get(f"models/{made['id']}/card"), admin.all("log")])
