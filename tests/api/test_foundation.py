import re
import threading

import pytest
from django.core.management import call_command
from django.http import Http404
from django.test import Client
from rest_framework import serializers
from rest_framework.test import APIRequestFactory

from accounts.actions import links
from accounts.actions.projects import create_project, grant, set_roles
from accounts.permissions import Permission
from api import limits
from api.actions import revoke_token
from api.base import Endpoint
from api.models import Token
from catalog.models import Question
from monitoring.models import Tally
from tests.cast import signed_in
from tests.production import Caller, answers


@pytest.fixture
def api(cast):
    return Caller(cast, "events")


@pytest.fixture
def minute(monkeypatch):
    class Clock:
        now, monotonic = 6_000.0, limits.time.monotonic

        @classmethod
        def time(cls):
            return cls.now

    monkeypatch.setattr(limits, "time", Clock)
    return Clock


def code(response):
    assert response.json()["error"].keys() == {"code", "message", "fields"}
    return response.status_code, response.json()["error"]["code"]


def test_a_token_is_shown_once_and_works_until_it_is_revoked(cast):
    admin, page = signed_in(cast.admin), f"/projects/{cast.project.pk}/tokens/"
    made = admin.post(page, {"name": "Feed", "purpose": "events", "per_minute": 60})
    secret, token = re.search(r"evh_[\w-]+", made.text)[0], Token.objects.get()
    assert secret not in admin.get(page).text + str(vars(token))
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.post("/api/v1/events", {}, "application/json").status_code == 200
    assert signed_in(cast.ann).post(f"{page}revoke/", {"token": token.pk}).status_code == 403
    admin.post(f"{page}revoke/", {"token": token.pk})
    assert code(client.post("/api/v1/events/", {}, "application/json")) == (401, "not_authenticated")


def test_a_token_serves_one_purpose_and_ends_with_its_owners_role(cast, api):
    assert (
        code(api.post("highlight", text="Hi."))
        == code(Caller(cast, "work").post("events"))
        == (403, "forbidden")
    )
    assert code(signed_in(cast.admin).post("/api/v1/events/")) == (401, "not_authenticated")
    made = signed_in(cast.ann).post(f"/projects/{cast.project.pk}/tokens/", {"name": "x", "purpose": "serve"})
    assert "evh_" not in made.text
    create_project("Where they are still an admin", actor=cast.admin)
    grant(cast.project, cast.manager, ["admin"])
    set_roles(cast.project, cast.admin, ["reviewer"], actor=cast.admin)
    assert api.post("events").status_code == 401


class Named(serializers.Serializer):
    name = serializers.CharField()


class Questions(Endpoint):
    serializer_class = Named

    def get(self, request, pk=None):
        if pk:
            return self.paged([self.load(Question, pk, Permission.READ)])
        return self.paged(self.project.questions.order_by("pk"))

    def post(self, request):
        raise Http404


def test_a_resource_is_paged_and_confined_to_its_tokens_project_and_roles(cast):
    def call(caller, method="get", **path):
        request = getattr(APIRequestFactory(), method)(
            "/?page_size=1", HTTP_AUTHORIZATION=f"Bearer {caller.secret}"
        )
        return Questions.as_view()(request, **path)

    cast.ask("Tone")
    reader = Caller(cast, "read")
    page = call(reader).data
    assert (page["count"], page["results"]) == (2, [{"name": "Personality"}]) and "page=2" in page["next"]
    assert call(reader, "post").status_code == 403
    assert call(Caller(cast, "work", cast.ann), pk=cast.question.pk).status_code == 403
    cast.project = create_project("Elsewhere", actor=cast.admin)
    assert call(Caller(cast, "read"), pk=cast.question.pk).status_code == 404
    revoke_token(reader.token, actor=cast.admin)
    assert call(reader).status_code == 401


def test_the_rate_is_one_limit_for_all_processes_and_starts_again_each_minute(cast, minute, monkeypatch):
    api, processes, statuses = Caller(cast, "events", per_minute=100), [{}, {}], []
    for number in range(110):
        monkeypatch.setattr(limits.TokenRate, "allowances", processes[number % 2])
        statuses.append(api.post("events").status_code)
    assert statuses == [200] * 100 + [429] * 10
    assert api.post("events").headers["Retry-After"] == "60"
    minute.now += 60
    assert api.post("events").status_code == 200


def test_with_every_seat_taken_the_api_is_refused_and_pages_are_not(cast, api, monkeypatch):
    monkeypatch.setattr(limits, "seats", threading.BoundedSemaphore(1))
    assert [api.post("events", usage=0).status_code for _ in range(2)] == [400, 400]
    limits.take_seat()
    assert code(api.post("events")) == (429, "too_many_requests")
    assert signed_in(cast.ann).get("/").status_code == 200


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("{", 400),
        ("[]", 400),
        ("null", 400),
        ("[" * 100_000, 400),
        (b"\xff", 400),
        ('{"text": "\\ud83d"}', 400),
        ('{"\\ud83d": 1}', 400),
        ({}, 400),
        ({"text": "a", "texts": ["b"]}, 400),
        ({"text": "a", "compny": "acme"}, 400),
        ({"text": "a"}, 409),
        ({"text": "a" * 200_001}, 413),
        ({"text": "a\n" * 2_001}, 413),
        ({"texts": ["a"] * 1_001}, 413),
        (" " * (limits.MOST_BYTES + 1), 413),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_bad_requests_get_the_one_error_shape(cast, body, status):
    assert code(Caller(cast).post("highlight", body))[0] == status


def test_so_do_bad_addresses_methods_and_types(api):
    assert code(api.post("nothing")) == code(api.client.get("/api/v1/no/such")) == (404, "not_found")
    for method in (api.client.get, api.client.options):
        assert code(method("/api/v1/events/")) == (405, "method_not_allowed")
    assert code(api.client.post("/api/v1/events/", {"a": 1})) == (415, "unsupported_media_type")


def test_events_count_once_and_one_bad_event_stops_them_all(api):
    usage = [{"id": "u1", "question": "Personality", "model_version": "v7", "sentences": 40, "flagged": 3}]
    feedback = answers(0.5, 4, name="f", model_version="v7")
    bad = api.post("events", usage=usage, feedback=[*feedback, {**feedback[0], "question": "Tone"}])
    assert list(bad.json()["error"]["fields"]) == ["feedback.4.question"] and not Tally.objects.exists()
    assert api.post("events", usage=usage * 2, feedback=feedback).json() == {"counted": 5, "repeated": 1}
    assert api.post("events", usage=usage, feedback=feedback).json() == {"counted": 0, "repeated": 5}
    assert Tally.objects.values_list("model", "sentences", "flagged", "accepted").get() == ("v7", 40, 3, 2)


@pytest.mark.parametrize(
    "fault", [{"flagged": 11}, {"scores": [1.5]}, {"scores": ["nan"]}, {"at": "2999-01-01T00:00:00Z"}]
)
def test_impossible_usage_is_refused(api, fault):
    event = {"id": "u", "question": "Personality", "sentences": 10, "flagged": 1}
    assert code(api.post("events", usage=[event | fault])) == (400, "bad_input")


def test_the_schema_is_valid_and_the_docs_load_nothing_from_elsewhere(db, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "/api/v1/highlight/" in Client().get("/api/v1/schema/").json()["paths"]
    files = re.findall(r'(?:src|href)="([^"]+)"', Client().get("/api/v1/docs/").text)
    assert any("swagger" in file for file in files) and all(re.match(r"/\w|/$|#", file) for file in files)


def test_a_new_password_ends_a_work_token_but_not_one_that_production_runs_on(cast, api):
    work = Caller(cast, "work")
    assert work.client.get("/api/v1/questions/").status_code == 200
    links.save_password(cast.admin, "password.reset", "Set a new password.")
    assert work.client.get("/api/v1/questions/").status_code == 401
    assert Caller(cast, "work").client.get("/api/v1/questions/").status_code == 200
    assert api.post("events", feedback=answers(1, 1, name="one")).status_code == 200
