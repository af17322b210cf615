"""Setting a project up through the API. The route walk holds each endpoint's roles."""

from copy import copy

import pytest

from accounts.actions.projects import create_project
from accounts.models import Link
from annotation.models import Gate
from tests.cast import finish_jobs, person, signed_in, two_raters
from tests.endpoint import serving
from tests.program import Program


@pytest.fixture
def admin(cast):
    return Program(cast, cast.admin)


@pytest.fixture
def stranger(cast):
    """Makes programs in another project, whose admin holds every role."""
    other = copy(cast)
    other.admin = person("Other", is_owner=True)
    other.project = create_project("Elsewhere", actor=other.admin)
    return lambda purpose: Program(other, other.admin, purpose)


def test_only_a_people_token_gives_access_and_it_does_nothing_else(cast, admin, stranger):
    people, roles = Program(cast, cast.admin, "people"), f"members/{cast.ann.pk}/roles"
    admin.post("invitations", 403, roles=["admin"])
    admin.send("put", roles, 403, roles=["admin"])
    people.get("questions", 403)
    stranger("people").send("put", roles, 404, roles=[])
    people.send("put", roles, roles=["reviewer", "lead"])
    assert {"id": cast.ann.pk, "name": "Ann", "roles": ["lead", "reviewer"]} in people.all("members")
    people.send("put", f"members/{cast.admin.pk}/roles", 409, roles=[])


def test_an_invitation_works_once_and_can_be_withdrawn(cast, stranger):
    people, newcomer = Program(cast, cast.admin, "people"), person("New")
    used, spare = (people.post("invitations", 201, roles=["lead"], note=note) for note in ("New", "Spare"))
    signed_in(newcomer).post(used["url"])
    assert [each.role for each in newcomer.memberships.all()] == ["lead"]
    assert people.all("invitations") == [{key: spare[key] for key in spare.keys() - {"url"}}]
    stranger("people").send("delete", f"invitations/{spare['id']}", 404)
    people.send("delete", f"invitations/{spare['id']}", 204)
    assert not Link.objects.exists()


def test_a_linguist_is_paused_and_their_work_handed_on(cast, admin, stranger):
    batch, ann = cast.upload_texts(["One.", "Two."]).pk, f"linguists/{cast.ann.pk}"
    admin.post(f"batches/{batch}/assign", people=[cast.ann.pk, cast.ben.pk])
    stranger("work").send("put", ann, 404, active=False)
    assert admin.send("put", ann, active=False)["active"] is False
    assert [each["name"] for each in admin.all("linguists") if not each["active"]] == ["Ann"]
    admin.post(f"{ann}/hand-on", 400, successor=cast.manager.pk)
    admin.post(f"{ann}/hand-on", 204, successor=cast.cal.pk)
    assert set(admin.get(f"batches/{batch}")["assignees"]) == {cast.ben.pk, cast.cal.pk}


def test_a_rater_who_fails_calibration_can_be_admitted(cast, admin):
    # Asking a second question first makes the ids of batches and gates differ.
    admin.imports(cast.question.pk, [["First."]], ["text"], also=cast.ask("Tone").pk)
    Gate.objects.update(state="withdrawn")
    pilot = cast.upload(two_raters([[30, 1], [1, 30]])).pk
    batch = cast.upload_texts(["One.", "Two."]).pk
    admin.post(f"batches/{batch}/assign", masked=False)
    path, ann = f"batches/{batch}/calibration", Program(cast, cast.ann)
    assert admin.get(path)["references"] == [pilot]
    admin.send("put", path, 400, reference=batch)
    assert admin.send("put", path, reference=pilot, round_size=2, gold_every=0)["reference"] == pilot
    assert all(turn["practice"] for turn in ann.label_all(lambda text: "Yes"))
    [tested] = admin.get(path)["raters"]
    assert tested["failed"] and tested["rounds"] == [{"right": 1, "given": 2}] * 3
    admin.post(f"batches/{batch}/admit", rater=tested["rater"], reason="We talked it through.")
    assert {turn["text"] for turn in ann.label_all(lambda text: "Yes")} == {"One.", "Two."}
    assert admin.send("put", path, reference=None)["round_size"] == 0


def test_dimensions_are_added_from_a_list_or_a_file_and_removed(cast, admin, stranger):
    admin.post("dimensions", 400)
    [age] = admin.post("dimensions", 201, ready=["age"])["dimensions"]
    file = b"dimension,group,term\nshift,day,day-shift\nshift,night,night-shift\n"
    [shift] = admin.upload("dimensions", file)["dimensions"]
    assert shift["groups"] == {"day": ["day-shift"], "night": ["night-shift"]}
    stranger("work").send("delete", f"dimensions/{age['id']}", 404)
    Program(cast, cast.manager).send("delete", f"dimensions/{age['id']}", 204)
    assert admin.all("dimensions") == [shift]


def test_templates_are_previewed_and_drafted(cast, admin, settings):
    templates = f"questions/{cast.question.pk}/templates"
    good, bad = admin.post(f"{templates}/preview", text="<PRON_SUBJ> <is|are> shy.\n<PERSN> slips.")["lines"]
    assert good["renderings"]["neutral"] == "They are shy." and bad["fault"]
    admin.post(f"{templates}/draft", 409, count=2)
    with serving(None) as server:
        server.reply = lambda body: {"choices": [{"message": {"content": "<PERSON> juggles well."}}]}
        settings.MODEL_HOSTS = [server.host]
        shown = admin.send("put", "project/drafter", url=f"http://{server.host}/v1", model="m", secret="hush")
        assert shown["model"] == "m" and "hush" not in str(shown)
        job = admin.post(f"{templates}/draft", 202, count=2)["id"]
        finish_jobs()
    assert admin.get(f"batches/{admin.get(f'jobs/{job}')['result']['id']}")["purpose"] == "audit"
    assert admin.send("put", "project/drafter", url="") == {"url": None, "model": None}


def test_word_lists_are_not_overwritten_from_a_stale_copy(admin):
    read = admin.get("project/words")
    saved = admin.send("put", "project/words", **read | {"names": ["Zed", " Abe "]})
    assert (saved["names"], saved["keep"]) == (["Abe", "Zed"], [])
    admin.send("put", "project/words", 409, **read | {"keep": ["Jenkins"]})
    assert admin.send("put", "project/words", **saved | {"keep": ["Jenkins"]})["keep"] == ["Jenkins"]


def test_a_starter_question_waits_for_its_spot_checks(admin):
    assert "insulting" in [offer["name"] for offer in admin.all("starters/pack")]
    added = admin.post("starters/pack", 201, questions=["insulting"])
    assert [question["name"] for question in added["questions"]] == ["Insulting"]
    assert [batch["state"] for batch in added["batches"]] == ["shut"] * 3


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "said"),
    [
        ("get", "members/?role=admin", "", 400, "role: There is no such field"),
        ("get", "questions/?page=x", "", 400, "page: A valid integer"),
        ("get", "questions/?page_size=0", "", 400, "page_size: "),
        ("get", "questions/?page=2", "", 404, "There is no page 2"),
        ("get", "batches/?state=opne", "", 400, "labelling, open, shut"),
        ("post", "desk/?wanted=1", "", 400, "in the body"),
        ("post", "questions/", "name=x", 415, "application/json"),
        ("delete", "questions/", "", 405, "GET or POST"),
    ],
)
def test_a_usual_mistake_is_named_and_never_ignored(admin, method, path, body, status, said):
    response = admin.client.generic(method.upper(), f"/api/v1/{path}", body, "text/plain")
    assert response.status_code == status and said in response.json()["error"]["message"]
